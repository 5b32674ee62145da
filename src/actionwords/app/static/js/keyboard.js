// Running commands from keys and from buttons, and showing the keys that matter at the moment.

import { KEYS_PER_ROW } from "./classes.js";
import { COMMANDS, giveLabel, run } from "./commands.js";
import { button, byId, element, fill } from "./dom.js";
import { state, watch } from "./state.js";

const KEY_NAMES = {
  " ": "Space",
  Escape: "Esc",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** Name a key as the list of commands does. Shift is not named if it only helps to type a sign. */
function nameOf({ key, shiftKey, ctrlKey, metaKey }) {
  const isSign = key.length === 1 && key.toLowerCase() === key.toUpperCase();
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey && !isSign ? "Shift+" : ""}${name}`;
}

/** Find the command of a key. Digits go by their place, as keyboards put other signs on them. */
function commandOf(event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const named = Object.values(COMMANDS).find(({ keys }) => keys.includes(nameOf(event)));
  if (!digit || event.ctrlKey || event.metaKey) return named;
  const label = state.project.classes[digit - 1 + (event.shiftKey ? KEYS_PER_ROW : 0)];
  if (digit === "0") return event.shiftKey ? named : COMMANDS.background;
  if (label) return { run: () => giveLabel(label) };
  return (
    named ?? { run: () => Promise.reject(new Error("No class has this key. C adds a class.")) }
  );
}

function onKey(event) {
  const { key } = event;
  // For a moment after the dialog has closed, its fields still get the keys.
  const target = event.target.closest("dialog") ? document.body : event.target;
  if (!state.project || byId("dialog").open || event.altKey) return;
  if (target.matches("input")) {
    if (key === "Escape") target.blur();
    return;
  }
  if (target.matches("button") && (key === "Enter" || key === " ")) return;
  const command = commandOf(event);
  if (!command) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) run(command);
}

/** List pairs of some keys and what they do, for what is on screen now. */
function hints() {
  const playing = [
    ["Space", "play"],
    ["← →", "frame"],
    ["↑ ↓", "speed"],
  ];
  if (state.marks) {
    const clearing =
      state.mode === "timeline"
        ? [
            ["0", "background"],
            ["Enter", "accept the model"],
            ["Delete", "clear"],
          ]
        : [];
    return [
      ["O", "last frame"],
      ["1…9", "give a class"],
      ...clearing,
      ["Esc", "cancel"],
      ...playing,
    ];
  }
  if (state.mode !== "timeline") {
    const accepting = state.mode === "blind" ? [] : [["Enter", "accept"]];
    const answers = [
      ["1…9", "whole piece is this class"],
      ["0", "background"],
      ["I O", "mark a part"],
      ["W", "watch around"],
    ];
    return [...accepting, ...answers, ["N", "skip"], ["Ctrl+Z", "undo"], ...playing];
  }
  if (state.selected) {
    const changes = [
      ["S E", "start or end here"],
      [", .", "move"],
      ["X", "split"],
      ["Delete", "delete"],
    ];
    return [
      ...changes,
      ["1…9", "change class"],
      ["J K", "other bout"],
      ["Esc", "deselect"],
      ...playing,
    ];
  }
  const marking = [
    ["I O", "first and last frame"],
    ["1…9", "give a class"],
    ["0", "background"],
  ];
  return [...playing, ...marking, ["J K", "select a bout"], ["+ -", "zoom"], ["P N", "recording"]];
}

function showHints() {
  const hint = ([keys, about]) =>
    element(
      "span",
      keys.split(" ").map((key) => element("kbd", key)),
      about,
    );
  const help = button([element("kbd", "?"), "All keys"], () => run(COMMANDS.help), "button.quiet");
  fill(byId("keys"), element("div", hints().map(hint)), help);
}

export function setUpKeyboard() {
  addEventListener("keydown", onKey);
  for (const control of document.querySelectorAll("[data-command]")) {
    const command = COMMANDS[control.dataset.command];
    control.onclick = () => run(command);
    control.title = `${command.about} (${command.keys[0]})`;
    if (!("bare" in control.dataset)) control.append(element("kbd", command.keys[0]));
  }
  // A clicked button must not keep the focus, or Space and Enter would press it again.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("button") && !event.target.closest("dialog")) {
      event.preventDefault();
      document.activeElement.blur();
    }
  });
  watch(["project", "mode", "marks", "selected"], showHints);
}
