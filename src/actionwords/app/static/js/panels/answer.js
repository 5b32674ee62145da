// The bar under the picture that shows the model's guess for a piece, and the possible answers.

import { classKey } from "../classes.js";
import { COMMANDS, run } from "../commands.js";
import { button, byId, element, fill } from "../dom.js";
import { state, watch } from "../state.js";
import { duration } from "../wording.js";

/** Name the classes of some bouts, with their lengths unless one bout fills the piece. */
function boutsInWords(bouts) {
  const { start, end } = state.piece;
  if (!bouts.length) return element("strong", "background");
  return bouts.map(([label, from, to]) => {
    const length = to - from < 0.95 * (end - start) && element("span.muted", duration(to - from));
    return element("span.row", classKey(label), element("strong", label), length);
  });
}

function question() {
  const { piece, draft, waitingFor, mode } = state;
  if (waitingFor) return [waitingFor];
  if (!piece)
    return ["There are no more pieces here. Press Q for the queue, or T for the timeline."];
  if (draft.length) return [element("span.muted", "Not saved yet:"), ...boutsInWords(draft)];
  if (piece.guess) return [element("span.muted", "The model guesses"), boutsInWords(piece.guess)];
  const hint = state.project.classes.length ? "Press the key of its class." : "Add a class with C.";
  const note = mode === "blind" ? hint : `No guess yet. ${hint}`;
  return [element("strong", "What does this show?"), element("span.muted", note)];
}

function choice(text, name, kind = "button") {
  const command = COMMANDS[name];
  return button([text, element("kbd", command.keys[0])], () => run(command), kind);
}

function showAnswer() {
  const { piece, draft, waitingFor, mode } = state;
  byId("answer").hidden = mode === "timeline" && !waitingFor;
  const canConfirm = draft.length > 0 || piece?.guess;
  const confirming =
    canConfirm && choice(draft.length ? "Save" : "Accept", "accept", "button.primary");
  const choices = piece &&
    !waitingFor && [confirming, choice("Background", "background"), choice("Skip", "next")];
  fill(byId("answer"), element("div.guess.row", question()), choices);
}

export function setUpAnswer() {
  watch(["project", "mode", "piece", "draft", "waitingFor"], showAnswer);
}
