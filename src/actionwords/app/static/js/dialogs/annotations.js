// Copying labels from files that the user has made in another program.

import { call } from "../api.js";
import { button, element, field } from "../dom.js";
import { save } from "../sync.js";
import { choice, closeDialog, form, openDialog } from "./dialog.js";

const list = (text) => text.split(",").map((item) => item.trim());
const pairs = (text) => Object.fromEntries(list(text).map((pair) => pair.split("=")));
/** The options of `train` that say how a file is read: their names, labels, examples and readers. */
const READING = [
  ["point_events", "Seconds for each point event (--point-events)", "1", Number],
  ["time_offset", "BORIS: time offset (--time-offset)", "0", Number],
  ["observations", "BORIS: observations (--observations)", "*_anna", list],
  ["tiers", "ELAN: tiers (--tiers)", "behaviour, posture", list],
  ["columns", "Tables: columns (--column)", "start=Anfang, end=Ende", pairs],
  ["ignore_columns", "Tables: columns to ignore (--ignore-column)", "cage", list],
];
const ABOUT =
  "Tables of events and the files of BORIS, ELAN and DeepEthogram can be opened if they lie in the folder. Their labels are copied, and the files are never changed.";

export async function openAnnotations() {
  const names = await call("annotations");
  if (!names.length)
    return openDialog("Open annotations", element("p", `${ABOUT} The folder has none.`));
  const files = names.map((name) => choice("checkbox", name, { checked: names.length === 1 }));
  const unknown = choice("radio", "Unknown: take only the bouts", { name: "rest", checked: true });
  const complete = choice("radio", "Background: every bout was marked", { name: "rest" });
  const options = READING.map(([, , placeholder]) => element("input", { placeholder }));

  async function open() {
    const chosen = names.filter((_, position) => files[position].input.checked);
    if (!chosen.length) throw new Error("Choose at least one file.");
    const reading = {};
    for (const [position, [name, , , read]] of READING.entries()) {
      if (options[position].value.trim()) reading[name] = read(options[position].value);
    }
    const { done, remarks } = await save("open", {
      files: chosen,
      complete: complete.input.checked,
      reading,
    });
    if (!remarks.length) return closeDialog();
    openDialog(done, [
      remarks.map((remark) => element("p", remark)),
      element("div", button("OK", closeDialog)),
    ]);
  }

  const fields = READING.map(([, text], position) => field(text, options[position]));
  const contents = form(
    "form.stack",
    open,
    element("p", ABOUT),
    element(
      "div.stack.tight.card",
      files.map(({ label }) => label),
    ),
    element(
      "div.stack.tight",
      element("h3", "Time without a label is"),
      unknown.label,
      complete.label,
    ),
    element(
      "details",
      element("summary", "How the files are read"),
      element("div.stack.tight", fields),
    ),
    element("div", element("button.primary", "Open")),
  );
  openDialog("Open annotations", contents);
}
