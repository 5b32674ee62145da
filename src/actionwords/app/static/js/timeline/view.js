// The geometry of the timeline: which seconds it shows, and where its lanes lie in pixels.

import { byId } from "../dom.js";
import { state, update } from "../state.js";

export const GUTTER = 144; // holds the names of the lanes
export const OVERVIEW = 8; // the height of the strip that shows the whole recording
export const TOP = 28; // below the overview and the ruler
export const REVIEWED_LANE = 16;
const MARGIN = 10;
const FEWEST_FRAMES = 20;

export function trackWidth() {
  return byId("tracks").clientWidth - GUTTER - MARGIN;
}

export function laneHeight() {
  const room = 0.3 * innerHeight - TOP - REVIEWED_LANE;
  return Math.floor(Math.min(Math.max(room / state.project.classes.length, 18), 36));
}

/** Give the top and the height of the lane of a class or, for "", of the reviewed time. */
export function laneOf(label) {
  if (!label) return [TOP, REVIEWED_LANE];
  const height = laneHeight();
  return [TOP + REVIEWED_LANE + state.project.classes.indexOf(label) * height, height];
}

/** Give the label whose lane lies at a height, or undefined if there is none. */
export function labelAt(y) {
  if (y < TOP + REVIEWED_LANE) return y < TOP ? undefined : "";
  return state.project.classes[Math.floor((y - TOP - REVIEWED_LANE) / laneHeight())];
}

/** Make the function that turns seconds into pixels from the canvas's left side. */
export function scale() {
  const { start, end } = state.view;
  const pixelsPerSecond = trackWidth() / (end - start);
  return (seconds) => GUTTER + (seconds - start) * pixelsPerSecond;
}

export function secondsAt(x) {
  const { start, end } = state.view;
  return start + ((x - GUTTER) / trackWidth()) * (end - start);
}

/** Show `length` seconds from `start` on, or as near to that as the recording allows. */
export function show(start, length = state.view.end - state.view.start) {
  const { seconds, rate } = state.video;
  const shown = Math.min(Math.max(length, FEWEST_FRAMES / rate), seconds);
  const first = Math.max(Math.min(start, seconds - shown), 0);
  update({ view: { start: first, end: first + shown } });
}

/** Zoom in by a factor, and keep a time where it is on screen. */
export function zoom(factor, around = state.video.edges[state.frame]) {
  const { start, end } = state.view;
  const length = Math.max((end - start) / factor, FEWEST_FRAMES / state.video.rate);
  show(around - ((around - start) / (end - start)) * length, length);
}

/** Scroll to the player's frame if it has left the timeline. */
export function followPlayer() {
  if (!state.video) return;
  const { start, end } = state.view;
  const time = state.video.edges[state.frame];
  if (time < start || time > end) show(time - (end - start) * (state.playing ? 0.05 : 0.5));
}
