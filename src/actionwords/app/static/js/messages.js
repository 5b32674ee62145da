// Telling the user what has happened: briefly over the picture, or in a banner that stays.

import { call } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { state, update, watch } from "./state.js";

let toastTimer;

/** Show a message for about as long as it takes to read. */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 1500 + 50 * text.length);
}

/** Show an error in the open dialog, or else over the picture. */
export function showError(error) {
  if (byId("dialog").open) byId("dialog-error").textContent = error.message;
  else if (error.message !== state.unsaved) toast(error.message);
}

function banner(text, kind, action, onclick) {
  return text && element(kind, element("span", text), action && button(action, onclick));
}

function showBanners() {
  const { problem, notice } = state.status ?? {};
  const unreadable = problem && `Nothing can be saved until this is put right. ${problem}`;
  fill(
    byId("banners"),
    banner(state.offline, "div.error"),
    banner(unreadable, "div.error", "Restore the last readable labels", () => call("restore")),
    !(problem || state.offline) &&
      banner(state.unsaved, "div.error", "Dismiss", () => update({ unsaved: "" })),
    banner(notice, "div", "Dismiss", () => call("dismiss")),
  );
  const [kind, text] = savedState();
  fill(byId("saved"), element(`span.${kind}`, text));
}

function savedState() {
  if (state.saving) return ["muted", "Saving…"];
  if (state.unsaved) return ["bad", "Last edit not saved"];
  if (state.offline || state.status?.problem) return ["bad", "Cannot save"];
  const hasLabels = state.project.recordings.some((recording) => recording.rows.length);
  return hasLabels ? ["good", `✓ Saved in ${state.project.file}`] : ["muted", "No labels yet"];
}

export function setUpMessages() {
  watch(["project", "status", "saving", "unsaved", "offline"], showBanners);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    showError(event.reason);
  });
}
