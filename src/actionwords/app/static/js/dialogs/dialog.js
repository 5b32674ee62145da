// The one dialog of the page, which the other modules of this folder fill.

import { button, byId, element } from "../dom.js";
import { update } from "../state.js";

export function closeDialog() {
  byId("dialog").close();
}

/** Open the dialog in place of any other, and pause the player. */
export function openDialog(title, contents, { wide = false } = {}) {
  const dialog = byId("dialog");
  const body = element("div.dialog-body.stack", contents);
  const close = button(["Close", element("kbd", "Esc")], closeDialog, "button.quiet");
  dialog.className = wide ? "wide" : "";
  dialog.replaceChildren(
    element("div.heading", element("h2", { id: "dialog-title" }, title), close),
    element("p", { id: "dialog-error", role: "alert" }),
    body,
  );
  update({ playing: false });
  if (!dialog.open) dialog.showModal();
  body.querySelector("input, select, button")?.focus();
}

/** Tell whether an element is part of the dialog that is open now. */
export function isInOpenDialog(node) {
  return node.isConnected && byId("dialog").open;
}

/** Wrap an action of a dialog, so that it first clears the error of the action before it. */
export function action(work) {
  return async (event) => {
    if (event.type === "submit") event.preventDefault();
    byId("dialog-error").replaceChildren();
    await work();
  };
}

export function form(description, submit, ...contents) {
  return element(description, { onsubmit: action(submit) }, contents);
}

export function choice(type, text, properties) {
  const input = element("input", { type, ...properties });
  return { input, label: element("label.row", input, text) };
}
