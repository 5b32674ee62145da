// The player. It draws each frame itself, so the frame's number always belongs to the picture.

import { byId } from "../dom.js";
import { recordingOf, state, update } from "../state.js";
import { decodePicture, videoOf } from "./video.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 1.5, 2, 4, 8, 16];
const MOST_PICTURES_A_SECOND = 64; // at higher speeds, frames are left out
const CONTEXT_SECONDS = 2;
const FRAMES_AHEAD = 48;
const LONGEST_WAIT = 1; // seconds on one frame, before a gap in the recording is skipped

let loop = null; // the first and the last frame of a piece
let leadOut = 0; // a time after the piece up to which it plays once, before it loops again
let clock = 0; // the time in the recording, in seconds, that playing has reached
let lastTick = 0;
let shown = null; // the video and the frame that the canvas holds
let jumps = 0; // counts seeks, so that work for an earlier place can tell that it is outdated
let openings = 0;
let [isTicking, isDrawing, isLoading] = [false, false, false];

export function showMessage(text) {
  byId("stage-message").textContent = text;
}

/** Tell whether the picture on screen is the frame that the player stands on. */
export function isShowing() {
  return shown?.video === state.video && shown?.frame === state.frame;
}

/**
 * Show a recording at a time, or play the span from `start` to `end` in a loop.
 *
 * The result is false if the recording cannot be played, or another one was opened meanwhile.
 */
export async function openRecording(id, start = 0, end = null) {
  const opening = ++openings;
  const isWanted = () => opening === openings;
  const video = videoOf(recordingOf(id));
  const prediction = id === state.recordingId ? state.prediction : null;
  update({ recordingId: id, video: null, prediction, playing: false, marks: null, selected: null });
  byId("picture").classList.add("stale");
  showMessage("");
  const slow = setTimeout(() => isWanted() && showMessage("Preparing this video…"), 400);
  try {
    await video.reach(end ?? start, isWanted);
  } catch (error) {
    if (isWanted()) showMessage(error.message);
    return false;
  } finally {
    clearTimeout(slow);
  }
  if (!isWanted()) return false;
  showMessage("");
  leadOut = 0;
  loop = end === null ? null : video.framesOf(start, end);
  const frame = loop?.[0] ?? video.frameAt(start);
  update({ video, frame, playing: Boolean(loop) });
  seek(frame);
  followConversion(video, isWanted);
  return true;
}

/** Leave the screen empty, as when the queue has no piece. */
export function closeRecording() {
  openings += 1;
  update({ video: null, playing: false, marks: null, selected: null });
  byId("picture").classList.add("stale");
  showMessage("");
}

async function followConversion(video, isWanted) {
  while (!video.complete && isWanted()) {
    await video.reach(video.edges.at(-1) + 0.001, isWanted);
    update({ view: { ...state.view } });
  }
}

/** Go to a frame, or as near to it as the recording allows. */
export function seek(frame) {
  if (!state.video) return;
  const reached = Math.max(Math.min(frame, state.video.frames - 1), 0);
  jumps += 1;
  clock = state.video.edges[reached];
  update({ frame: reached });
  wake();
}

export function step(frames) {
  update({ playing: false });
  seek(state.frame + frames);
}

export function jump(seconds) {
  const { video, frame } = state;
  const target = video.frameAt(video.edges[frame] + seconds + 0.001);
  seek(target === frame ? frame + Math.sign(seconds) : target);
}

export function togglePlaying() {
  update({ playing: !state.playing });
  const isAtEnd = state.video.complete && state.frame === state.video.frames - 1;
  seek(state.playing && isAtEnd && !loop ? 0 : state.frame);
}

/** Play the piece once with the seconds before and after it, and then in its loop again. */
export function playWithContext() {
  if (!loop) return;
  const { edges } = state.video;
  leadOut = Math.min(edges[loop[1] + 1] + CONTEXT_SECONDS, edges.at(-1));
  update({ playing: true });
  seek(state.video.frameAt(edges[loop[0]] - CONTEXT_SECONDS));
}

/** Tell whether a piece is open, and the player stands before or after it. */
export function isOutsidePiece() {
  return Boolean(loop && state.video) && (state.frame < loop[0] || state.frame > loop[1]);
}

export function changeSpeed(steps) {
  update({ speed: SPEEDS[SPEEDS.indexOf(state.speed) + steps] ?? state.speed });
}

function wake() {
  if (isTicking) return;
  isTicking = true;
  lastTick = performance.now();
  requestAnimationFrame(tick);
}

function tick(now) {
  const elapsed = Math.min(Math.max(now - lastTick, 0) / 1000, 0.1);
  lastTick = now;
  isTicking = Boolean(state.video) && (state.playing || !isShowing());
  if (!isTicking) return;
  requestAnimationFrame(tick);
  // Time moves on only from a frame that is on screen, and only to one that has arrived.
  const isRunning = state.playing && isShowing();
  const rate = isRunning && !loop ? state.speed * state.video.rate : 1;
  const stride = Math.ceil(rate / MOST_PICTURES_A_SECOND);
  const time = isRunning ? advanced(elapsed * state.speed) : clock;
  const exact = isRunning ? state.video.frameAt(time) : state.frame;
  const frame = exact - (exact % stride);
  const picture = state.video.picture(frame, stride);
  load(frame, stride);
  if (picture) clock = time;
  const isNew = stride > 1 ? frame > state.frame : frame !== state.frame || !isShowing();
  if (picture && isNew) draw(picture, frame);
  else if (!isShowing()) byId("picture").classList.add("stale");
}

/** Give the time that playing reaches after some more seconds, with loops, gaps and the end. */
function advanced(seconds) {
  const { edges, frames, complete } = state.video;
  let time = clock + seconds;
  if (time - edges[state.frame] > LONGEST_WAIT) time = Math.max(time, edges[state.frame + 1]);
  if (loop && time >= Math.max(edges[loop[1] + 1], leadOut)) {
    leadOut = 0;
    return edges[loop[0]];
  }
  if (time < edges[frames]) return time;
  if (complete) step(frames);
  return edges[frames - 1];
}

async function load(frame, stride) {
  if (isLoading) return;
  isLoading = true;
  const { video } = state;
  const started = jumps;
  const isWanted = () => started === jumps && video === state.video;
  try {
    const staysInLoop = loop && !leadOut && frame <= loop[1];
    const last = staysInLoop ? loop[1] : frame + FRAMES_AHEAD * stride;
    await video.load(frame, last, stride, isWanted);
  } catch (error) {
    if (isWanted()) {
      closeRecording();
      showMessage(error.message);
    }
  } finally {
    isLoading = false;
  }
}

async function draw(picture, frame) {
  if (isDrawing) return;
  isDrawing = true;
  const { video } = state;
  const started = jumps;
  const bitmap = await decodePicture(picture).finally(() => {
    isDrawing = false;
  });
  if (started === jumps && video === state.video) {
    const canvas = byId("picture");
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    canvas.classList.remove("stale");
    shown = { video, frame };
    update({ frame });
    canvas.dispatchEvent(new Event("drawn"));
  }
  bitmap.close();
}
