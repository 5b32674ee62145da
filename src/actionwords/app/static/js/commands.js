// Everything that the user can do, with its keys. The keyboard, buttons and help all use this list.

import { chooseClass, editClasses } from "./dialogs/classes.js";
import { goTo } from "./dialogs/go-to.js";
import { showHelp } from "./dialogs/help.js";
import { showRecordings } from "./dialogs/recordings.js";
import { drawRegion } from "./dialogs/regions.js";
import { showTraining } from "./dialogs/training.js";
import { byId } from "./dom.js";
import * as editing from "./editing.js";
import { goBack, moreLikeThis, showNeighbour, showTimeline } from "./navigation.js";
import { changeSpeed, jump, playWithContext, seek, step, togglePlaying } from "./player/player.js";
import * as queue from "./queue.js";
import { state, update } from "./state.js";
import { zoom } from "./timeline/view.js";

const onTimeline = () => state.mode === "timeline";

/** Give a class, or "" for background, to the piece or to what is marked or selected. */
export function giveLabel(label) {
  if (!state.video) return;
  return onTimeline() ? editing.applyLabel(label) : queue.answerWith(label);
}

/**
 * Describe a command. `needs` is "video" if a recording must be playing, and "timeline" if it must
 * also be outside the queue. A key that is held down runs the command again only if it `repeats`.
 */
function command(keys, about, run, needs = "", repeats = false) {
  return { keys: keys.split(" "), about, run, needs, repeats };
}

export const GROUPS = {
  Playing: {
    play: command("Space", "Play or pause", togglePlaying, "video"),
    back: command("←", "One frame back", () => step(-1), "video", true),
    forward: command("→", "One frame on", () => step(1), "video", true),
    secondBack: command("Shift+←", "One second back", () => jump(-1), "video", true),
    secondOn: command("Shift+→", "One second on", () => jump(1), "video", true),
    farBack: command("PageUp", "30 seconds back", () => jump(-30), "video", true),
    farOn: command("PageDown", "30 seconds on", () => jump(30), "video", true),
    first: command("Home", "First frame", () => seek(0), "video"),
    last: command("End", "Last frame", () => seek(Infinity), "video"),
    context: command("W", "Watch what happens around the piece", playWithContext, "video"),
    go: command("G", "Go to a time or a frame", goTo, "video"),
    faster: command("↑", "Faster", () => changeSpeed(1)),
    slower: command("↓", "Slower", () => changeSpeed(-1)),
    zoomIn: command("+ =", "Zoom in", () => zoom(2), "video", true),
    zoomOut: command("-", "Zoom out", () => zoom(0.5), "video", true),
  },
  Labelling: {
    markStart: command("I", "Mark the first frame of a stretch", editing.markStart, "video"),
    markEnd: command("O", "Mark its last frame", editing.markEnd, "video"),
    classes: command("1…9", "Give a class (with Shift: 10 to 18)", () => {}),
    chooseClass: command("L", "Give a class from a list", () => chooseClass(giveLabel), "video"),
    background: command("0 R", "Background, except for marked bouts", () => giveLabel("")),
    accept: command(
      "Enter",
      "Accept the model's guess",
      () => (onTimeline() ? editing.acceptModel() : queue.confirm()),
      "video",
    ),
    cancel: command("Esc", "Drop the marks and the selection", () =>
      update({ marks: null, selected: null, draft: [] }),
    ),
    undo: command("Ctrl+Z", "Undo", () => goBack(false)),
    redo: command("Ctrl+Shift+Z Ctrl+Y", "Redo", () => goBack(true)),
    addClass: command("C", "Add a class", () => byId("new-class").elements.name.focus()),
    editClasses: command("Shift+C", "Rename, merge or remove classes", editClasses),
  },
  "Correcting, on the timeline": {
    previousBout: command(
      "J",
      "Select your previous bout",
      () => editing.selectNeighbour(-1),
      "timeline",
      true,
    ),
    nextBout: command(
      "K",
      "Select your next bout",
      () => editing.selectNeighbour(1),
      "timeline",
      true,
    ),
    previousGuess: command(
      "Shift+J",
      "Go to the model's previous bout",
      () => editing.goToModelBout(-1),
      "timeline",
      true,
    ),
    nextGuess: command(
      "Shift+K",
      "Go to the model's next bout",
      () => editing.goToModelBout(1),
      "timeline",
      true,
    ),
    start: command("S", "Start the selected bout at this frame", editing.moveStartHere, "timeline"),
    end: command("E", "End it at this frame", editing.moveEndHere, "timeline"),
    earlier: command(
      ",",
      "Move it one frame back",
      () => editing.shiftSelected(-1),
      "timeline",
      true,
    ),
    later: command(".", "Move it one frame on", () => editing.shiftSelected(1), "timeline", true),
    split: command("X", "Split it before this frame", editing.splitHere, "timeline"),
    delete: command(
      "Delete Backspace",
      "Delete it, or clear the marked stretch",
      editing.deleteSelection,
      "timeline",
    ),
  },
  "Getting around": {
    timeline: command("T", "Timeline", () => showTimeline()),
    queue: command("Q", "Queue of suggested pieces", () => queue.startQueue("suggested")),
    blind: command("B", "Blind check", () => queue.startQueue("blind")),
    next: command("N", "Next recording, or skip the piece", () =>
      onTimeline() ? showNeighbour(1) : queue.skip(),
    ),
    previous: command("P", "Previous recording", () => onTimeline() && showNeighbour(-1)),
    like: command("M", "More like this", moreLikeThis, "video"),
    words: command("/", "Search by words", () => byId("words").elements.text.select()),
    recordings: command("V", "Recordings, subjects and annotations", showRecordings),
    region: command("A", "Draw a region, such as one arena", drawRegion, "video"),
    train: command("F", "Finish: train, detect and summarise", showTraining),
    help: command("?", "All keys", () => showHelp(GROUPS)),
  },
};

export const COMMANDS = Object.assign({}, ...Object.values(GROUPS));

export async function run({ needs, run: action }) {
  if (!state.project || (needs && !state.video)) return;
  if (needs === "timeline" && !onTimeline()) throw new Error("Press T to edit on the timeline.");
  await action();
}
