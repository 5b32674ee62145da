// What the page knows. A module changes it through `update`, and redraws itself through `watch`.

export const state = {
  /** The classes, recordings and labels, exactly as the server has last confirmed them. */
  project: null,
  /** The progress of indexing and training, and any trouble with the files. */
  status: null,
  report: null,
  /** "timeline", or where the queue's pieces come from: "suggested", "blind", "like" or "words". */
  mode: "timeline",
  recordingId: null,
  /** The frames of the recording on screen, once their times are known. */
  video: null,
  prediction: null,
  /** The player's frame, counted from 0. */
  frame: 0,
  playing: false,
  speed: 1,
  /** The marked stretch, as {first, last} frames. While `last` is null it ends at the player. */
  marks: null,
  /** The selected row of the labels, as [label, start, end, how]. */
  selected: null,
  /** A row that is being dragged, as {row, to}. */
  dragged: null,
  /** The part of the recording that the timeline shows, in seconds. */
  view: { start: 0, end: 1 },
  /** The queue's piece on screen, the pieces after it, and the bouts marked in it but not saved. */
  piece: null,
  upcoming: [],
  draft: [],
  /** What is searched for, what the queue is waiting for, and how many answers it has had. */
  query: "",
  waitingFor: "",
  answers: 0,
  saving: false,
  /** Why the latest edit was not saved, and why the server cannot be reached. */
  unsaved: "",
  offline: "",
};

const watchers = [];

/** Call a function whenever one of some fields of the state is updated. */
export function watch(fields, watcher) {
  watchers.push({ fields, watcher });
}

/** Change some fields of the state, and call their watchers. */
export function update(changes) {
  const changed = Object.keys(changes).filter((field) => state[field] !== changes[field]);
  Object.assign(state, changes);
  for (const { fields, watcher } of watchers) {
    if (state.project && fields.some((field) => changed.includes(field))) watcher();
  }
}

/** Look up a recording by its id, by default the one on screen. */
export function recordingOf(id = state.recordingId) {
  return state.project.recordings.find((recording) => recording.id === id);
}

/** List the rows of the recording on screen. A row with the label "" is reviewed time. */
export function shownRows() {
  return recordingOf()?.rows ?? [];
}

/** Tell whether two rows have the same label, start and end. */
export function isSameRow(first, second) {
  return Boolean(first && second) && [0, 1, 2].every((field) => first[field] === second[field]);
}

/** Give the first and the last frame of the marked stretch, or null if none is marked. */
export function markedFrames() {
  if (!state.marks) return null;
  const { first, last } = state.marks;
  return [first, last ?? state.frame].sort((a, b) => a - b);
}

/** Give the marked stretch in seconds, from the start of its first frame to the end of its last. */
export function markedSpan() {
  const frames = markedFrames();
  return frames && state.video && [state.video.edges[frames[0]], state.video.edges[frames[1] + 1]];
}
