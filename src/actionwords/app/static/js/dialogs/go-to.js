// Going to a time or to a frame that the user types.

import { element, field } from "../dom.js";
import { seek } from "../player/player.js";
import { state } from "../state.js";
import { closeDialog, form, openDialog } from "./dialog.js";

function frameOf(text) {
  if (/^\d+$/.test(text)) return Number(text);
  if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(text)) {
    throw new Error("Type a frame's number, such as 250, or a time, such as 1:23.5 or 83.5.");
  }
  const parts = text.replace(",", ".").split(":");
  return state.video.frameAt(parts.reduce((total, part) => 60 * total + Number(part), 0) + 1e-6);
}

export function goTo() {
  const input = element("input", { required: true, placeholder: "250 or 1:23.5" });
  const go = () => {
    seek(frameOf(input.value.trim()));
    closeDialog();
  };
  const about = "A whole number is a frame, counted from 0. With a colon or a point it is a time.";
  openDialog("Go to", form("form.stack", go, field(about, input)));
}
