// The colour and the key of each class, which follow from its place in the list of classes.

import { element } from "./dom.js";
import { state } from "./state.js";

const COLOURS = [
  ...["#4c9df0", "#f2994a", "#3fbf8f", "#ec7096", "#a68af2", "#dcb32e"],
  ...["#3dbfd1", "#c4906c", "#94bf45", "#d683d9", "#f07a68", "#8aa2cf"],
];
export const KEYS_PER_ROW = 9;

export function colourOf(name) {
  return COLOURS[state.project.classes.indexOf(name) % COLOURS.length] ?? "#9aa6b8";
}

/** Name a class's key: 1 to 9, and then the same with Shift. Further classes have none. */
export function keyOf(name) {
  const position = state.project.classes.indexOf(name);
  if (position < 0 || position >= 2 * KEYS_PER_ROW) return "";
  return `${position < KEYS_PER_ROW ? "" : "⇧"}${(position % KEYS_PER_ROW) + 1}`;
}

/** Make a chip in a class's colour that shows its key. */
export function classKey(name) {
  return element("kbd.class-key", { "--colour": colourOf(name) }, keyOf(name));
}
