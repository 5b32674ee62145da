// Drawing the timeline: a lane for each class, with the user's bouts, the model's, and its belief.

import { colourOf, keyOf } from "../classes.js";
import { byId } from "../dom.js";
import { positionOf } from "../player/video.js";
import { isSameRow, markedSpan, shownRows, state, watch } from "../state.js";
import { clock } from "../wording.js";
import * as view from "./view.js";

const { GUTTER, OVERVIEW, TOP } = view;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
const MODEL_BAR = 3; // pixels

/** Holds what the steps of one drawing share. */
class Drawing {
  constructor(canvas) {
    const lanes = state.project.classes.length * view.laneHeight();
    this.height = TOP + view.REVIEWED_LANE + Math.max(lanes, 36);
    this.width = view.trackWidth();
    canvas.style.height = `${this.height + 6}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.style = getComputedStyle(canvas);
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.textBaseline = "middle";
    this.x = view.scale();
  }

  /** Choose a colour, which may be the name of a CSS variable, and its opacity. */
  use(colour, opacity = 1) {
    const value = colour.startsWith("--") ? this.style.getPropertyValue(colour) : colour;
    Object.assign(this.pen, { fillStyle: value, strokeStyle: value, globalAlpha: opacity });
  }

  /** Give the rectangle of a span of time. It is empty if the span is out of view. */
  box(start, end, top, height) {
    if (end < state.view.start || start > state.view.end) return [0, 0, 0, 0];
    const left = Math.max(this.x(start), 0);
    const right = Math.min(this.x(end), GUTTER + this.width + 9);
    return [left, top, Math.max(right - left, 1.5), height];
  }

  fillAllLanes(start, end) {
    this.pen.fillRect(...this.box(start, end, TOP, this.height - TOP));
  }

  names() {
    const { pen } = this;
    for (const label of ["", ...state.project.classes]) {
      const [top, height] = view.laneOf(label);
      const middle = top + height / 2 + 0.5;
      if (label) {
        this.use(colourOf(label));
        pen.beginPath();
        pen.roundRect(12, middle - 7.5, 20, 14, 3);
        pen.fill();
        this.use("#10141b");
        Object.assign(pen, { font: `bold 10px ${this.style.fontFamily}`, textAlign: "center" });
        pen.fillText(keyOf(label), 22, middle);
      }
      this.use(label ? "--text" : "--muted");
      Object.assign(pen, {
        font: `${label ? 12 : 11}px ${this.style.fontFamily}`,
        textAlign: "left",
      });
      let text = label || "Reviewed";
      while (pen.measureText(text).width > GUTTER - 44) text = `${text.slice(0, -2)}…`;
      pen.fillText(text, label ? 38 : 12, middle);
    }
  }

  overview() {
    const x = (seconds) => GUTTER + (seconds / state.video.seconds) * this.width;
    const strip = (start, end) => [x(start), 1, Math.max(x(end) - x(start), 2), OVERVIEW - 3];
    this.use("--unreviewed");
    this.pen.fillRect(...strip(0, state.video.seconds));
    this.use("--accent", 0.3);
    this.pen.fillRect(...strip(state.view.start, state.view.end));
    this.use("--reviewed");
    for (const [, start, end] of shownRows()) this.pen.fillRect(...strip(start, end));
  }

  ruler() {
    const { start, end } = state.view;
    const tick = TICKS.find((length) => (length / (end - start)) * this.width > 70) ?? 14400;
    this.pen.font = `11px ${this.style.fontFamily}`;
    for (let count = Math.ceil(start / tick); count * tick < end; count += 1) {
      const x = Math.round(this.x(count * tick));
      this.use("--line");
      this.pen.fillRect(x, OVERVIEW + 4, 1, TOP - OVERVIEW - 4);
      this.use("--muted");
      this.pen.fillText(clock(count * tick, tick < 1 ? 1 : 0), x + 4, OVERVIEW + 11);
    }
  }

  background() {
    this.use("--unreviewed");
    this.fillAllLanes(0, state.video.seconds);
    this.use("--panel");
    for (const [, start, end] of shownRows()) this.fillAllLanes(start, end);
    this.use("--line");
    for (const label of ["", ...state.project.classes]) {
      this.pen.fillRect(GUTTER, view.laneOf(label)[0], this.width, 1);
    }
    this.pen.fillRect(GUTTER, this.height, this.width, 1);
  }

  /** Draw the highest probability in each column of pixels, so that no short peak is lost. */
  probabilities(label, levels, edges) {
    const [top, height] = view.laneOf(label);
    const { start, end } = state.view;
    const stepAt = (column) => positionOf(edges, start + (column / this.width) * (end - start));
    this.use(colourOf(label), 0.33);
    this.pen.beginPath();
    this.pen.moveTo(GUTTER, top + height);
    for (let column = 0; column <= this.width; column += 1) {
      const level = Math.max(0, ...levels.subarray(stepAt(column), stepAt(column + 1) + 1));
      this.pen.lineTo(GUTTER + column, top + height - (level / 255) * (height - 2));
    }
    this.pen.lineTo(GUTTER + this.width, top + height);
    this.pen.fill();
  }

  model({ classes, probabilities, edges, bouts }) {
    const isKnown = (label) => state.project.classes.includes(label); // it may just be renamed
    for (const [position, label] of classes.entries()) {
      if (isKnown(label)) this.probabilities(label, probabilities[position], edges);
    }
    for (const [label, start, end] of bouts.filter(([name]) => isKnown(name))) {
      const [top, height] = view.laneOf(label);
      this.use(colourOf(label));
      this.pen.fillRect(...this.box(start, end, top + height - MODEL_BAR, MODEL_BAR));
    }
  }

  unobserved(stretches) {
    const { pen, height } = this;
    for (const [start, end] of stretches) {
      const [left, top, width] = this.box(start, end, TOP, height - TOP);
      if (!width) continue;
      pen.save();
      pen.beginPath();
      pen.rect(left, top, width, height - TOP);
      pen.clip();
      pen.beginPath();
      for (let x = left; x < left + width + height; x += 7) {
        pen.moveTo(x, TOP);
        pen.lineTo(x - height, TOP + height);
      }
      this.use("--muted", 0.55);
      pen.stroke();
      pen.restore();
    }
  }

  /** Draw a bout or reviewed time. An accepted guess is paler, and an unsaved bout is dashed. */
  row([label, start, end, how], isSelected) {
    const { pen } = this;
    const [top, height] = view.laneOf(label);
    const box = this.box(start, end, top + 3, height - (label ? 5 + MODEL_BAR : 6));
    if (!box[2]) return;
    pen.beginPath();
    pen.roundRect(...box, 2.5);
    this.use(label ? colourOf(label) : "--reviewed", { accepted: 0.7, draft: 0.5 }[how] ?? 1);
    pen.fill();
    this.use(isSelected || how === "draft" ? "--text" : "--panel");
    pen.lineWidth = isSelected ? 2 : 1;
    pen.setLineDash(how === "draft" ? [3, 2] : []);
    if (isSelected || box[2] > 5) pen.stroke();
    pen.setLineDash([]);
    pen.lineWidth = 1;
  }

  highlight([start, end], opacity) {
    const box = this.box(start, end, OVERVIEW + 2, this.height - OVERVIEW - 2);
    this.use("--accent", opacity);
    this.pen.fillRect(...box);
    this.use("--accent");
    this.pen.strokeRect(...box);
  }

  draw() {
    const { video, prediction, piece, dragged, selected } = state;
    this.names();
    if (!video) return;
    this.overview();
    this.pen.beginPath();
    this.pen.rect(GUTTER, 0, this.width, this.height + 1);
    this.pen.clip();
    this.ruler();
    this.background();
    if (prediction && state.mode !== "blind") this.model(prediction);
    if (prediction) this.unobserved(prediction.unobserved);
    for (const row of shownRows()) {
      this.row(isSameRow(row, dragged?.row) ? dragged.to : row, isSameRow(row, selected));
    }
    for (const bout of state.draft) this.row([...bout, "draft"], false);
    if (piece) this.highlight(video.snapped(piece.start, piece.end), 0.08);
    if (state.marks) this.highlight(markedSpan(), 0.2);
  }
}

function placePlayhead() {
  const x = state.video ? view.scale()(state.video.edges[state.frame]) : -1;
  byId("playhead").hidden = x < GUTTER || x > GUTTER + view.trackWidth();
  byId("playhead").style.translate = `${x}px`;
}

let isDue = false;

function drawSoon() {
  if (isDue || !state.project) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    new Drawing(byId("lanes")).draw();
    placePlayhead();
    byId("lanes").dispatchEvent(new Event("drawn"));
  });
}

export function setUpDrawing() {
  watch(["project", "video", "prediction", "view", "mode", "piece", "draft"], drawSoon);
  watch(["marks", "selected", "dragged"], drawSoon);
  watch(["frame"], () => {
    view.followPlayer();
    if (state.marks?.last === null) drawSoon();
    else placePlayhead();
  });
  new ResizeObserver(drawSoon).observe(byId("tracks"));
  addEventListener("resize", drawSoon);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawSoon);
}
