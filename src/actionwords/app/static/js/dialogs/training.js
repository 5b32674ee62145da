// Training through the ordinary commands: the choices, the progress, and links to the results.

import { call } from "../api.js";
import { button, element, field, fill, progressBar } from "../dom.js";
import { state, watch } from "../state.js";
import { counted } from "../wording.js";
import { action, choice, form, isInOpenDialog, openDialog } from "./dialog.js";
import { showRecordings } from "./recordings.js";

const METHODS = {
  fast: "fast: like the model that you see here",
  motion: "motion: more detailed, and several times slower",
  best: "best: adds a pretrained video network, and is slower",
};
const STEPS = {
  train: "Step 1 of 2: testing on held-out subjects, and training the model",
  detect: "Step 2 of 2: detecting bouts in all recordings, and summarising them by subject",
};
const OUTCOMES = {
  done: ["p.good", "✓ Finished."],
  stopped: ["p.warning", "Stopped. Finished work is kept, so the next run goes on from there."],
  failed: [
    "p.bad",
    "This did not work. The end of the output below says why. If it suggests --ignore, untick that class.",
  ],
};
const DESCRIPTIONS = {
  "model.npz": "the detector, for new recordings",
  "bouts.csv": "every detected bout",
  "budget.csv": "the time budget of each recording",
  "session_bouts.csv": "the bouts, by subject and session",
  "stretches.csv": "unobserved and unfamiliar time",
  "summary.csv": "by subject and class, for R or pandas",
  "transitions.csv": "which class follows which",
  "commands.txt": "builds all this again without the app",
};
const REPORT_NOTE =
  "It scores the time that you reviewed. Pieces that the model chose, and guesses that you accepted, are no unbiased test.";

let shown = null; // the parts of the dialog that change while it is open

function link(path, text, properties = {}) {
  const href = `results/${path.split("/").map(encodeURIComponent).join("/")}`;
  return element("a", { href, target: "_blank", ...properties }, text);
}

function results({ folder, report, files, outdated }) {
  const nameOf = (path) => path.split("/").at(-1);
  const line = (path) => {
    const name = nameOf(path);
    const about = DESCRIPTIONS[name] && element("span.muted", ` ${DESCRIPTIONS[name]}`);
    return element("div", link(path, name, name.endsWith(".txt") ? {} : { download: name }), about);
  };
  const plots = files.filter((path) => path.endsWith(".png"));
  const plotLinks = plots.map((path) => link(path, nameOf(path).replace(".png", "")));
  return element(
    "section.stack.tight.card",
    outdated && element("p.warning", "Your labels have changed since. Train again to use them."),
    report && element("div", link(report, element("strong", "Open the report"))),
    report && element("p.muted", REPORT_NOTE),
    files.filter((path) => !plots.includes(path)).map(line),
    plots.length > 0 && element("div.row.wrapping", element("span.muted", "Plots:"), plotLinks),
    element("p.muted.path", `They are in ${folder}`),
  );
}

async function showProgress() {
  if (!shown || !isInOpenDialog(shown.progress)) return;
  const { progress, log, latest, start } = shown;
  const { state: phase, step, share, doing } = state.status.training;
  start.disabled = phase === "running";
  if (phase === "running") {
    const stop = button(
      "Stop",
      action(() => call("stop-training")),
    );
    const heading = element("div.row", element("strong.spacer", STEPS[step] ?? STEPS.train));
    fill(
      progress.firstChild,
      heading,
      progressBar(share ?? 0),
      element("span.muted.clipped", doing || "Working…"),
    );
    fill(
      progress.lastChild,
      stop,
      element("span.muted", "You can close this and go on labelling."),
    );
  } else {
    fill(progress.firstChild, OUTCOMES[phase] && element(...OUTCOMES[phase]));
    fill(progress.lastChild);
  }
  const details = await call("training");
  const text = details.log.join("\n");
  if (log.textContent !== text) {
    log.textContent = text;
    requestAnimationFrame(() => log.scrollTo(0, log.scrollHeight));
  }
  const none = element("p.muted.card", "The report, the model and the tables will appear here.");
  fill(latest, details.latest ? results(details.latest) : none);
}

export function showTraining() {
  const { recordings, classes, hasNetwork } = state.project;
  const labelled = recordings.filter(({ rows }) => rows.length);
  const unnamed = labelled.length > 1 ? labelled.filter(({ subject }) => !subject).length : 0;
  const marked = classes.filter((name) =>
    labelled.some(({ rows }) => rows.some(([label]) => label === name)),
  );
  const included = marked.map((name) => choice("checkbox", name, { checked: true }));
  const methods = Object.entries(METHODS).filter(([name]) => hasNetwork || name !== "best");
  const method = element(
    "select",
    methods.map(([value, text]) => element("option", { value }, text)),
  );
  const train = () => {
    const ignored = marked.filter((_, position) => !included[position].input.checked);
    return call("train", { method: method.value, ignored });
  };
  shown = {
    start: element("button.primary", "Train, detect and summarise"),
    progress: element("div.stack.tight", element("div.stack.tight"), element("div.row")),
    log: element("pre"),
    latest: element("div"),
  };
  const subjects = element(
    "div.row",
    element(
      "span.warning.spacer",
      `The subject is unknown in ${counted(unnamed, "labelled recording")}.`,
    ),
    button("Name subjects…", showRecordings),
  );
  const choices = form(
    "form.stack",
    train,
    element(
      "p",
      "This tests a detector on subjects that it has not seen, trains it on all your labels, and applies it to every recording.",
    ),
    unnamed > 0 && subjects,
    field("Method", method),
    marked.length > 0 &&
      element(
        "div.stack.tight",
        element("span.muted", "Classes to detect"),
        element(
          "div.row.wrapping",
          included.map(({ label }) => label),
        ),
      ),
    element("div", shown.start),
  );
  openDialog(
    "Train",
    [
      element("div.columns", element("div.stack", choices, shown.progress), shown.latest),
      shown.log,
    ],
    {
      wide: true,
    },
  );
  if (!unnamed) shown.start.focus();
  return showProgress();
}

export function setUpTraining() {
  watch(["status"], showProgress);
}
