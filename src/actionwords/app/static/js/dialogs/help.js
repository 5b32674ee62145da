// The list of all keys.

import { element } from "../dom.js";
import { openDialog } from "./dialog.js";

const MOUSE =
  "With the mouse: drag in a class's lane to draw a bout, drag a bout or its ends to move it, and turn the wheel to zoom. On a Mac, ⌘ stands for Ctrl.";

export function showHelp(groups) {
  const line = ({ keys, about }) => [
    element("span", element("kbd", keys[0])),
    element("span", about),
  ];
  const group = ([title, commands]) =>
    element(
      "section",
      element("h3", title),
      element("div.key-list", Object.values(commands).map(line)),
    );
  const contents = [
    element("div.columns", Object.entries(groups).map(group)),
    element("p.muted", MOUSE),
  ];
  openDialog("Keys", contents, { wide: true });
}
