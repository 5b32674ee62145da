// Renaming, merging and removing classes, and choosing a class that has no key.

import { classKey } from "../classes.js";
import { button, element, field } from "../dom.js";
import { state } from "../state.js";
import { edit } from "../sync.js";
import { action, closeDialog, form, openDialog } from "./dialog.js";

function classSelect() {
  return element(
    "select",
    state.project.classes.map((name) => element("option", { value: name }, name)),
  );
}

async function change(kind, parameters) {
  await edit(kind, parameters);
  editClasses();
}

function renamingForm(name) {
  const input = element("input.spacer", {
    value: name,
    ariaLabel: `Name of ${name}`,
    required: true,
  });
  const remove = button(
    "Remove",
    action(() => change("delete_class", { name })),
    "button.quiet",
  );
  const rename = () => change("rename_class", { name, to: input.value });
  return form("form.row", rename, classKey(name), input, element("button", "Rename"), remove);
}

function mergingForm() {
  const [from, to] = [classSelect(), classSelect()];
  to.selectedIndex = 1;
  const merge = () => change("merge_classes", { name: from.value, to: to.value });
  const fields = element("div.columns", field("Give all bouts of", from), field("to", to));
  return form("form.stack.card", merge, fields, element("div", element("button", "Merge")));
}

export function editClasses() {
  const { classes } = state.project;
  const note =
    "A new class counts as absent from the time that you have reviewed already. If it occurs there, go back and mark it.";
  openDialog("Classes", [
    element("div.stack.tight", classes.map(renamingForm)),
    classes.length > 1 && mergingForm(),
    element(
      "p.muted",
      classes.length ? note : "There are no classes yet. Close this, and press C.",
    ),
  ]);
}

export function chooseClass(giveLabel) {
  if (!state.project.classes.length) throw new Error("There are no classes yet. C adds one.");
  const select = classSelect();
  const give = () => {
    closeDialog();
    return giveLabel(select.value);
  };
  const confirming = element("div", element("button.primary", "Give this class"));
  openDialog("Give a class", form("form.stack", give, field("Class", select), confirming));
}
