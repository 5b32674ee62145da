// The mouse on the timeline: seeking, marking a stretch, dragging bouts, scrolling and zooming.

import { byId } from "../dom.js";
import { changeRow, markSpan } from "../editing.js";
import { seek } from "../player/player.js";
import { isSameRow, markedSpan, shownRows, state, update } from "../state.js";
import * as view from "./view.js";

const GRIP = 5; // pixels around a bout's end that take hold of that end
const SLIP = 4; // pixels that a click may move without becoming a drag

/** Find the row under the pointer, and whether its "start", "end" or "middle" is held. */
function gripAt({ offsetX, offsetY }) {
  if (state.mode !== "timeline" || offsetX < view.GUTTER) return null;
  const x = view.scale();
  const label = view.labelAt(offsetY);
  const near = shownRows().filter(
    ([name, start, end]) => name === label && x(start) - GRIP < offsetX && offsetX < x(end) + GRIP,
  );
  const row = near.find(([, start, end]) => x(start) <= offsetX && offsetX <= x(end)) ?? near[0];
  if (!row) return null;
  const grip = Math.min(GRIP, (x(row[2]) - x(row[1])) / 3);
  if (offsetX < x(row[1]) + grip) return { row, part: "start" };
  return { row, part: offsetX > x(row[2]) - grip ? "end" : "middle" };
}

// A gesture has a function `drag` for each new position, in seconds and in pixels, and may have
// functions `click` and `drop` for its end.

function dragRow({ row, part }, pressed) {
  const { video } = state;
  const [first, last] = video.framesOf(row[1], row[2]);
  update({ selected: row, marks: null });
  return {
    click: () => seek(video.frameAt(pressed)),
    drag(seconds) {
      const edge = video.edgeNear(seconds);
      const shift = Math.min(
        Math.max(edge - video.edgeNear(pressed), -first),
        video.frames - 1 - last,
      );
      const [from, to] = {
        start: [Math.min(edge, last), last],
        end: [first, Math.max(edge - 1, first)],
        middle: [first + shift, last + shift],
      }[part];
      const start = part === "end" ? row[1] : video.edges[from];
      const end = part === "start" ? row[2] : video.edges[to + 1];
      update({ dragged: { row, to: [row[0], start, end] }, playing: false });
      seek(part === "end" ? to : from);
    },
    async drop() {
      const { to } = state.dragged;
      if (!isSameRow(row, to)) await changeRow(row, to);
    },
  };
}

/** Mark a stretch. On the timeline, a stretch that is drawn in a class's lane becomes a bout. */
function dragMarks(label, pressed) {
  const first = state.video.frameAt(pressed);
  update({ selected: null });
  return {
    click: () => seek(first),
    drag(seconds) {
      update({ marks: { first, last: state.video.frameAt(seconds) }, playing: false });
      seek(state.marks.last);
    },
    drop: () => label && state.mode === "timeline" && markSpan(label, markedSpan()),
  };
}

function gestureOf(event) {
  const pressed = view.secondsAt(event.offsetX);
  const grip = gripAt(event);
  if (grip) return dragRow(grip, pressed);
  if (event.offsetY >= view.TOP) return dragMarks(view.labelAt(event.offsetY), pressed);
  const inWhole = (x) => ((x - view.GUTTER) / view.trackWidth()) * state.video.seconds;
  const isOverview = event.offsetY < view.OVERVIEW;
  const drag = (seconds, x) => seek(state.video.frameAt(isOverview ? inWhole(x) : seconds));
  drag(pressed, event.offsetX);
  return { drag };
}

export function setUpPointer() {
  const canvas = byId("lanes");
  let held = null;
  canvas.onpointerdown = (event) => {
    if (!state.video || event.button || event.offsetX < view.GUTTER) return;
    canvas.setPointerCapture(event.pointerId);
    held = { gesture: gestureOf(event), video: state.video, x: event.offsetX, moved: false };
  };
  canvas.onpointermove = (event) => {
    if (!held) {
      const part = state.video && gripAt(event)?.part;
      canvas.style.cursor = part ? (part === "middle" ? "grab" : "ew-resize") : "";
      return;
    }
    held.moved ||= Math.abs(event.offsetX - held.x) > SLIP;
    if (held.moved && held.video === state.video) {
      held.gesture.drag(view.secondsAt(event.offsetX), event.offsetX);
    }
  };
  canvas.onlostpointercapture = async () => {
    const ended = held;
    held = null;
    try {
      if (ended?.video === state.video) await ended.gesture[ended.moved ? "drop" : "click"]?.();
    } finally {
      update({ dragged: null });
    }
  };
  canvas.onwheel = (event) => {
    if (!state.video || event.offsetX < view.GUTTER) return; // over the names, the lanes scroll
    event.preventDefault();
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      view.show(view.secondsAt(view.GUTTER + sideways));
    } else {
      view.zoom(Math.exp(-event.deltaY / 300), view.secondsAt(event.offsetX));
    }
  };
}
