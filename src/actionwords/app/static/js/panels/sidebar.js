// The left panel: the recordings or the queue's pieces, and the progress of indexing.

import { byId, element, fill, progressBar } from "../dom.js";
import { showTimeline } from "../navigation.js";
import { jumpTo } from "../queue.js";
import { recordingOf, state, watch } from "../state.js";
import { clock, counted, duration } from "../wording.js";

const INTRODUCTIONS = {
  suggested: ["Queue", "Say what each piece shows. The model learns from every answer."],
  blind: [
    "Blind check",
    "These pieces are drawn at random, and you see no guess. The model here does not learn from them, so they test it fairly. Skip only what you cannot judge.",
  ],
  like: ["More like this", "Pieces that move like"],
  words: [
    "Search by words",
    "Words suit everyday actions. For lab behaviour, an example (M) works better. Hits for:",
  ],
};

/** Add up the time in a recording's rows, which are in the order of their starts. */
export function reviewedSeconds({ rows }) {
  let [total, reached] = [0, 0];
  for (const [, start, end] of rows) {
    total += Math.max(end - Math.max(start, reached), 0);
    reached = Math.max(reached, end);
  }
  return total;
}

/** Say what is wrong with a recording, or return "". */
export function troubleOf({ id, path, missing }) {
  if (missing) return "The video is not in this folder.";
  const indexing = state.status.model.indexing[id];
  return (
    state.status.unusable[path] ?? (indexing?.state === "failed" ? indexing.notes.join(" ") : "")
  );
}

function entry(name, isCurrent, onclick, ...details) {
  const properties = { type: "button", onclick, title: name, ariaCurrent: isCurrent, tabIndex: -1 };
  return element("button.entry", properties, element("span.clipped", name), details);
}

function recordingEntry(recording) {
  const seconds = state.status.videos[recording.path]?.seconds;
  const reviewed = reviewedSeconds(recording);
  const facts = [
    seconds && clock(seconds),
    reviewed ? `${duration(reviewed)} reviewed` : "no labels",
  ];
  const detail = troubleOf(recording)
    ? element("small", element("span.bad", recording.missing ? "missing" : "cannot be used"))
    : element("small", facts.filter(Boolean).join(" · "));
  return entry(
    recording.name,
    recording.id === state.recordingId,
    () => showTimeline(recording.id),
    detail,
  );
}

function pieceEntry(piece) {
  const isCurrent = piece === state.piece;
  const times = element("small", `${clock(piece.start, 1)} to ${clock(piece.end, 1)}`);
  const reason = isCurrent && state.mode === "suggested" && element("small", piece.reason);
  const name = recordingOf(piece.recording)?.name ?? "";
  return entry(name, isCurrent, () => isCurrent || jumpTo(piece), times, reason);
}

function showList() {
  if (!state.status) return;
  const { recordings } = state.project;
  const [title, introduction] = INTRODUCTIONS[state.mode] ?? ["Recordings"];
  byId("sidebar-title").textContent = title;
  byId("sidebar-count").textContent = introduction
    ? counted(state.answers, "answer")
    : recordings.length;
  if (!introduction) return fill(byId("sidebar-list"), recordings.map(recordingEntry));
  // Equal entries may stand for new pieces, so these are always replaced.
  const pieces = [state.piece, ...state.upcoming].filter(Boolean).map(pieceEntry);
  byId("sidebar-list").replaceChildren(element("p", `${introduction} ${state.query}`), ...pieces);
}

function showIndexing() {
  const { indexing, fitting } = state.status.model;
  const all = Object.entries(indexing);
  const withState = (wanted) => all.filter(([, progress]) => progress.state === wanted);
  const [done, failed, [working]] = [
    withState("indexed").length,
    withState("failed").length,
    withState("working"),
  ];
  const lines = [];
  if (done + failed < all.length) {
    const [id, { task, share }] = working ?? [null, { task: "starting", share: 0 }];
    const doing = `${task}${share ? ` ${Math.round(100 * share)}%` : ""}`;
    lines.push(
      `Indexed ${done} of ${all.length}`,
      progressBar((done + failed + 0.9 * share) / all.length),
    );
    lines.push(element("span.clipped", [doing, recordingOf(id)?.name].filter(Boolean).join(" · ")));
  } else {
    lines.push(
      element("span", `${counted(done, "recording")} indexed${fitting ? " · learning…" : ""}`),
    );
  }
  const unusable = new Set(Object.keys(state.status.unusable));
  for (const recording of state.project.recordings.filter(troubleOf)) unusable.add(recording.path);
  const warning = `${counted(unusable.size, "file")} cannot be used. V says why.`;
  fill(byId("indexing"), lines, unusable.size > 0 && element("span.bad", warning));
}

export function setUpSidebar() {
  watch(["project", "mode", "recordingId", "piece", "upcoming", "answers"], showList);
  watch(["status"], () => {
    if (state.mode === "timeline") showList();
    showIndexing();
  });
  watch(["recordingId", "mode"], () => {
    if (state.mode !== "timeline") return;
    byId("sidebar-list")
      .querySelector('[aria-current="true"]')
      ?.scrollIntoView({ block: "nearest" });
  });
}
