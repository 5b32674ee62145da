// Moving between recordings, between the timeline and the queue, and back through the edits.

import { byId } from "./dom.js";
import { toast } from "./messages.js";
import { openRecording, seek } from "./player/player.js";
import { enterMode, revisit, startSearch } from "./queue.js";
import { markedSpan, recordingOf, state, watch } from "./state.js";
import { save } from "./sync.js";
import * as view from "./timeline/view.js";
import { clock } from "./wording.js";

const EXAMPLE_SECONDS = 2;
const lastPlaces = new Map(); // where the user has left each recording, in seconds

/** Show a recording on the timeline, at a time or else where the user has left it. */
export async function showTimeline(id = state.recordingId, seconds = undefined) {
  const { video, frame, recordingId } = state;
  if (video) lastPlaces.set(recordingId, video.edges[frame]);
  const keepsView = video && id === recordingId;
  enterMode("timeline");
  if ((await openRecording(id, seconds ?? lastPlaces.get(id))) && !keepsView)
    view.show(0, Infinity);
}

/** Show the next (1) or the previous (-1) recording. */
export function showNeighbour(direction) {
  const { recordings } = state.project;
  const neighbour = recordings[recordings.indexOf(recordingOf()) + direction];
  return neighbour && showTimeline(neighbour.id);
}

/** Undo or redo an edit, and show the place that it concerns. */
export async function goBack(redo) {
  if (!state.saving && !state.project[redo ? "redo" : "undo"]) {
    return toast(`There is nothing to ${redo ? "redo" : "undo"}.`);
  }
  const { place } = await save("go-back", { redo });
  if (!place) return;
  const [recording, start, end] = place;
  if (state.mode !== "timeline") revisit(place, redo);
  else if (recording !== state.recordingId) await showTimeline(recording, start);
  else if (end < state.view.start || start > state.view.end) seek(state.video?.frameAt(start));
}

/** Search for the marked stretch, the selected bout, the piece, or the seconds around the frame. */
export function moreLikeThis() {
  const { video, piece, selected, frame } = state;
  const around = [-0.5, 0.5].map((side) =>
    Math.max(video.edges[frame] + side * EXAMPLE_SECONDS, 0),
  );
  const span = markedSpan() ?? selected?.slice(1, 3) ?? (piece ? [piece.start, piece.end] : around);
  const query = `${recordingOf().name} at ${clock(span[0], 1)}`;
  return startSearch("like", query, { example: [state.recordingId, ...span] }, "Searching…");
}

function searchWords(event) {
  event.preventDefault();
  const input = event.target.elements.text;
  input.blur();
  const wait =
    "Searching. The first search by words takes about 15 minutes for each hour of video.";
  return startSearch("words", input.value, { text: input.value }, wait);
}

/** Show another recording if the one on screen has gone, as when a region has replaced it. */
function keepRecording(lastPath) {
  const { recordings } = state.project;
  const isPlayable = ({ missing, path }) => !missing && !state.status?.unusable[path];
  const next = recordings.find(({ path }) => path === lastPath) ?? recordings.find(isPlayable);
  showTimeline((next ?? recordings[0]).id);
}

export function setUpNavigation() {
  let lastPath;
  byId("words").onsubmit = searchWords;
  watch(["project", "recordingId"], () => {
    if (recordingOf()) lastPath = recordingOf().path;
    else keepRecording(lastPath);
  });
}
