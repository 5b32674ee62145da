// The header: the folder's name, the present mode, undo and redo, and the train button.

import { byId } from "../dom.js";
import { state, watch } from "../state.js";

const TRAINING = { running: "Training…", failed: "Training failed", done: "Results" };

function showHeader() {
  const { folder } = state.project;
  const name = folder.split("/").at(-1);
  Object.assign(byId("folder"), { textContent: name, title: folder });
  document.title = `${name} · actionwords`;
  for (const tab of document.querySelectorAll("[data-modes]")) {
    tab.ariaCurrent = tab.dataset.modes.split(" ").includes(state.mode);
  }
  for (const [direction, key] of [
    ["undo", "Ctrl+Z"],
    ["redo", "Ctrl+Shift+Z"],
  ]) {
    const step = state.project[direction];
    Object.assign(byId(direction), { disabled: !step, title: `${step} (${key})` });
  }
  byId("train-label").textContent = TRAINING[state.status?.training.state] ?? "Train";
}

export function setUpHeader() {
  watch(["project", "mode", "status"], showHeader);
}
