// The table of recordings, in which the user names subjects and sees why a file cannot be used.

import { button, element, fill } from "../dom.js";
import { reviewedSeconds, troubleOf } from "../panels/sidebar.js";
import { state } from "../state.js";
import { edit } from "../sync.js";
import { clock, duration } from "../wording.js";
import { openAnnotations } from "./annotations.js";
import { action, form, openDialog } from "./dialog.js";
import { drawRegion } from "./regions.js";

const WHY =
  "Name the animal or person in each recording. Training tests the detector on subjects that it has not learned from, so it must know which recordings share one.";

function subjectInput({ id, name, subject }) {
  const input = element("input", { value: subject, ariaLabel: `Subject of ${name}` });
  input.onchange = action(() =>
    edit("set_subjects", { subjects: { [id]: input.value } }).catch((error) => {
      input.value = state.project.recordings.find((recording) => recording.id === id).subject;
      throw error;
    }),
  );
  return input;
}

function tableRow(recording, change) {
  const { id, name, path, region } = recording;
  const seconds = state.status.videos[path]?.seconds;
  const indexing = state.status.model.indexing[id];
  const trouble = troubleOf(recording);
  const notes = trouble
    ? element("p.bad", trouble)
    : element("p.warning", indexing?.notes.join(" "));
  const remove = action(() => change("remove_region", { recording: id }));
  const cells = [
    [name, notes],
    subjectInput(recording),
    seconds ? clock(seconds) : "",
    duration(reviewedSeconds(recording)),
    region && button("Remove region", remove, "button.quiet"),
  ];
  return element(
    "tr",
    cells.map((cell) => element("td", cell)),
  );
}

export function showRecordings() {
  const table = element("table");
  const showTable = () => {
    const { recordings } = state.project;
    const headings = ["Recording", "Subject", "Length", "Reviewed", ""].map((text) =>
      element("th", text),
    );
    table.replaceChildren();
    fill(
      table,
      element("tr", headings),
      recordings.map((recording) => tableRow(recording, change)),
    );
  };
  const change = async (kind, parameters) => {
    await edit(kind, parameters);
    showTable();
  };
  const allDifferent = () => {
    const subjects = state.project.recordings.map(({ id, name }) => [id, name.slice(-80)]);
    return change("set_subjects", { subjects: Object.fromEntries(subjects) });
  };
  const pattern = element("input", {
    placeholder: "^(mouse\\d+)",
    ariaLabel: "Pattern that finds the subject in a name",
    title: "A regular expression. This example finds mouse3 in mouse3-day2.mp4.",
    required: true,
    size: 14,
  });
  const fromNames = () => change("subjects_from_names", { pattern: pattern.value });
  const listed = new Set(state.project.recordings.map(({ path }) => path));
  const leftOut = Object.entries(state.status.unusable).filter(([path]) => !listed.has(path));
  showTable();
  const contents = [
    element(
      "div.row",
      button("Open existing annotations…", action(openAnnotations)),
      state.video && button("Draw a region…", action(drawRegion)),
    ),
    element("p", WHY),
    element(
      "div.row.wrapping",
      button("Every recording shows a different subject", action(allDifferent)),
      element("span.muted", "or"),
      form("form.row", fromNames, pattern, element("button", "Find subjects in the names")),
    ),
    table,
    leftOut.map(([, reason]) => element("p.bad", reason)),
    element(
      "p.muted",
      "To compare conditions, add a column such as “condition” to actionwords-sheet.csv in a spreadsheet.",
    ),
  ];
  openDialog("Recordings", contents, { wide: true });
}
