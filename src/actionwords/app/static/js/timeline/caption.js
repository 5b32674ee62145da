// The line above the timeline, which describes what is marked or selected, or why no model shows.

import { byId } from "../dom.js";
import { markedSpan, state, watch } from "../state.js";
import { clock } from "../wording.js";

function described(name, start, end) {
  const [first, last] = state.video.framesOf(start, end);
  return `${name}: ${clock(start, 3)} to ${clock(end, 3)}, frames ${first} to ${last}`;
}

function caption() {
  const { video, selected, dragged, status } = state;
  if (!video) return "";
  if (state.marks) return described("Marked", ...markedSpan());
  const row = dragged?.to ?? selected;
  if (row) return described(row[0] || "Reviewed", row[1], row[2]);
  if (!video.complete) return `Converted for playing up to ${clock(video.edges.at(-1))}`;
  if (state.mode === "blind") return "The model is hidden during the blind check";
  const indexing = status?.model.indexing[state.recordingId];
  if (indexing?.state === "failed") return "This recording could not be indexed";
  return indexing?.state === "indexed"
    ? status.model.no_model
    : "Not indexed yet. You can label it.";
}

export function setUpCaption() {
  const fields = ["video", "frame", "view", "marks", "selected", "dragged", "status", "mode"];
  watch(fields, () => {
    byId("selection").textContent = caption();
    byId("selection").className = state.marks || state.selected ? "" : "muted";
  });
}
