// Editing the labels of the recording on screen, on the timeline.

import { seek, step } from "./player/player.js";
import { isSameRow, markedSpan, shownRows, state, update, watch } from "./state.js";
import { edit } from "./sync.js";

function editHere(kind, parameters) {
  return edit(kind, { recording: state.recordingId, ...parameters });
}

function requireSelected() {
  if (!state.selected) throw new Error("Select a bout first: click it, or press J or K.");
  return state.selected.slice(0, 3);
}

function requireMarked() {
  if (!state.marks) throw new Error("Mark a stretch first: I at its first frame, O at its last.");
  return markedSpan();
}

/** Save an edit of the marked stretch. The marks go at once, and come back if it is refused. */
async function editMarked(kind, parameters) {
  const { marks, video } = state;
  update({ marks: null });
  await editHere(kind, parameters).catch((error) => {
    if (!state.marks && video === state.video) update({ marks });
    throw error;
  });
}

export function markStart() {
  const last = state.marks?.last >= state.frame ? state.marks.last : null;
  update({ marks: { first: state.frame, last }, selected: null });
}

export function markEnd() {
  const pieceStart = state.piece && state.video.framesOf(state.piece.start, state.piece.end)[0];
  const first = state.marks?.first ?? pieceStart ?? null;
  if (first === null) throw new Error("Press I at the first frame, and then O at the last.");
  update({ marks: { first, last: state.frame }, selected: null });
}

export function markSpan(label, [start, end]) {
  return editMarked("mark", { label, start, end });
}

/** Give a class to the marked stretch or to the selected bout. "" marks a stretch as reviewed. */
export function applyLabel(label) {
  if (!state.marks && label && state.selected?.[0]) {
    return changeRow(state.selected, [label, ...state.selected.slice(1, 3)]);
  }
  return markSpan(label, requireMarked());
}

export async function changeRow(row, to) {
  const { place } = await editHere("change", { row: row.slice(0, 3), to });
  selectAt(to[0], place);
}

/** Select the row of a class that an edit has left at a place, if that is still on screen. */
function selectAt(label, [recording, time]) {
  const found = shownRows().find(
    ([name, start, end]) => name === label && start <= time && time < end,
  );
  if (recording === state.recordingId && !state.marks) update({ selected: found ?? null });
}

export function moveStartHere() {
  const row = requireSelected();
  return changeRow(row, [row[0], state.video.edges[state.frame], row[2]]);
}

export function moveEndHere() {
  const row = requireSelected();
  return changeRow(row, [row[0], row[1], state.video.edges[state.frame + 1]]);
}

/** Move the selected bout by some frames, without changing its length. */
export async function shiftSelected(frames) {
  const row = requireSelected();
  const { video } = state;
  const [first, last] = video.framesOf(row[1], row[2]).map((frame) => frame + frames);
  if (first < 0 || last >= video.frames || state.saving) return;
  await changeRow(row, [row[0], video.edges[first], video.edges[last + 1]]);
  step(first - state.frame);
}

export async function splitHere() {
  const row = requireSelected();
  const { place } = await editHere("split", { row, at: state.video.edges[state.frame] });
  selectAt(row[0], place);
}

/** Delete the selected row, or else all that is known about the marked stretch. */
export function deleteSelection() {
  if (!state.marks) return editHere("delete", { row: requireSelected() });
  const [start, end] = markedSpan();
  return editMarked("clear", { start, end });
}

/** List the model's bouts in a span, cut to it and moved to the edges of frames. */
export function boutsWithin(bouts, start, end) {
  const { video } = state;
  const snap = (time) => video.edges[video.edgeNear(Math.min(Math.max(time, start), end))];
  const cut = bouts.map(([label, from, to]) => [label, snap(from), snap(to)]);
  return cut.filter(([, from, to]) => from < to);
}

/** Accept the model's bouts in the marked stretch, or else its bout at the player's frame. */
export function acceptModel() {
  const { prediction, video, frame } = state;
  if (!prediction?.classes.length) throw new Error("There is no guess for this recording yet.");
  const time = (video.edges[frame] + video.edges[frame + 1]) / 2;
  const here = prediction.bouts.find(([, from, to]) => from <= time && time < to);
  const [start, end] = !state.marks && here ? video.snapped(here[1], here[2]) : requireMarked();
  const bouts = boutsWithin(prediction.bouts, start, end);
  return editMarked("answer", { start, end, bouts, how: "accepted" });
}

/** Select the next (1) or the previous (-1) row, and go to its first frame. */
export function selectNeighbour(direction) {
  const rows = direction > 0 ? shownRows() : shownRows().toReversed();
  const time = state.video.edges[state.frame];
  const current = rows.findIndex((row) => isSameRow(row, state.selected));
  const isAhead = ([, start, end]) => (direction > 0 ? end > time : start <= time);
  const row = current < 0 ? rows.find(isAhead) : rows[current + 1];
  if (!row) return;
  update({ selected: row, marks: null });
  seek(state.video.framesOf(row[1], row[2])[0]);
}

/** Go to the first frame of the model's next (1) or previous (-1) bout. */
export function goToModelBout(direction) {
  const firstFrames = (state.prediction?.bouts ?? []).map(([, start]) =>
    state.video.edgeNear(start),
  );
  const ahead = firstFrames.filter((frame) => direction * (frame - state.frame) > 0);
  if (ahead.length) seek(ahead.at(direction > 0 ? 0 : -1));
}

export function setUpEditing() {
  watch(["project"], () => {
    if (!shownRows().some((row) => isSameRow(row, state.selected))) update({ selected: null });
  });
}
