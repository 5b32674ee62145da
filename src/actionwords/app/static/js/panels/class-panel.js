// The right panel: for each class, how much is labelled, how well it is found, and what to do next.

import { classKey } from "../classes.js";
import { giveLabel } from "../commands.js";
import { button, byId, element, fill } from "../dom.js";
import { state, watch } from "../state.js";
import { edit } from "../sync.js";
import { counted, duration } from "../wording.js";

const FIRST_STEPS =
  "Start by adding a class for each behaviour, below. Then mark a bout of each on the timeline, or press Q to answer short pieces.";
const SCORE_NOTE =
  "Scores are F1, up to 100. Only “Blind” is a fair test, as its pieces are drawn at random.";

function score(name, value, interval, title) {
  const figure = value === null ? element("span.muted", "–") : element("strong", Math.round(value));
  const range = interval && element("span.muted", ` (${interval.map(Math.round).join("–")})`);
  return element("span", { title }, element("span.muted", `${name} `), figure, range);
}

function classCard(name) {
  const report = state.report?.classes.find((entry) => entry.name === name);
  const amount = report
    ? `${duration(report.seconds)} · ${counted(report.examples, "example")}`
    : "no examples";
  const origin = report
    ? `In ${counted(report.recordings, "recording")}. Accepted guesses: ${duration(report.accepted_seconds)}.`
    : "";
  const heading = element(
    "div.row",
    button([classKey(name), element("span.clipped", { title: name }, name)], async () =>
      giveLabel(name),
    ),
    element("span.muted.amount.clipped", { title: origin }, amount),
  );
  if (!report) return element("div.class-card", heading);
  const pieces = `${counted(report.blind_examples, "blind piece")} with this class; 95% interval`;
  const scores = [
    score("Rough", report.rough_f1, null, "From cross-validation on your labels. No fair test."),
    score("Blind", report.blind_f1, report.blind_interval, pieces),
  ];
  return element(
    "div.class-card",
    heading,
    element("div.row.scores", scores),
    element("p.muted", report.advice),
  );
}

function showClasses() {
  const { project, report } = state;
  const hasLabels = Boolean(report?.classes.length);
  byId("advice").textContent = project.classes.length ? (report?.advice ?? "") : FIRST_STEPS;
  fill(byId("class-list"), project.classes.map(classCard));
  const totals =
    hasLabels &&
    `${duration(report.reviewed_seconds)} reviewed, with ${counted(report.blind_pieces, "blind piece")}.`;
  byId("score-note").textContent = hasLabels ? `${totals} ${SCORE_NOTE}` : "";
}

async function addClass(event) {
  event.preventDefault();
  const input = event.target.elements.name;
  const name = input.value;
  input.value = "";
  input.blur();
  await edit("add_class", { name }).catch((error) => {
    input.value ||= name;
    throw error;
  });
}

export function setUpClassPanel() {
  watch(["project", "report"], showClasses);
  byId("new-class").onsubmit = addClass;
}
