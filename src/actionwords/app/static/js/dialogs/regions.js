// Drawing a region, such as one of several arenas, on the whole picture of a video.

import { fetchPictures } from "../api.js";
import { element, field } from "../dom.js";
import { showTimeline } from "../navigation.js";
import { decodePicture } from "../player/video.js";
import { recordingOf, state } from "../state.js";
import { edit } from "../sync.js";
import { choice, closeDialog, form, openDialog } from "./dialog.js";

const SIDES = ["left", "top", "width", "height"];
const CANVAS_WIDTH = 1280;

/** Draw the picture with the video's regions, and with the new rectangle in front. */
function paint(canvas, bitmap, width, regions, rectangle) {
  const pen = canvas.getContext("2d");
  const scaled = (box) => box.map((pixels) => (pixels * canvas.width) / width);
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  Object.assign(pen, { lineWidth: 4, font: "bold 30px sans-serif", textBaseline: "top" });
  for (const region of regions) {
    const box = scaled(SIDES.map((side) => region[side]));
    Object.assign(pen, { fillStyle: "#0008", strokeStyle: "#fff" });
    pen.fillRect(...box);
    pen.strokeRect(...box);
    pen.fillStyle = "#fff";
    pen.fillText(region.name, box[0] + 14, box[1] + 14);
  }
  Object.assign(pen, { fillStyle: "#4c9df033", strokeStyle: "#4c9df0" });
  pen.fillRect(...scaled(rectangle));
  pen.strokeRect(...scaled(rectangle));
}

/** Call `changed` with the rectangle, in pixels of the video, while the user drags one. */
function followDragging(canvas, size, changed) {
  const pointOf = ({ offsetX, offsetY }) =>
    [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight].map((share, axis) =>
      Math.round(Math.min(Math.max(share, 0), 1) * size[axis]),
    );
  let corner;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    corner = pointOf(event);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const [[x0, y0], [x1, y1]] = [corner, pointOf(event)];
    changed([Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)]);
  };
}

export async function drawRegion() {
  const { id, path, region, rows } = recordingOf();
  const { size } = state.video;
  const { recordings } = state.project;
  const pictures = await fetchPictures({
    recording: id,
    first: state.frame,
    stride: 1,
    whole: true,
  });
  if (!pictures)
    throw new Error("This part of the video is still being converted. Try again soon.");
  const bitmap = await decodePicture(pictures[0]);
  const regions = recordings
    .filter((other) => other.path === path && other.region)
    .map((other) => other.region);

  const height = (CANVAS_WIDTH * size[1]) / size[0];
  const canvas = element("canvas", { id: "region-picture", width: CANVAS_WIDTH, height });
  const name = element("input", { required: true, value: `arena ${regions.length + 1}` });
  const rectangle = () => sides.map((input) => Number(input.value));
  const repaint = () => paint(canvas, bitmap, size[0], regions, rectangle());
  const sides = SIDES.map(() =>
    element("input", { type: "number", min: 0, required: true, oninput: repaint }),
  );
  followDragging(canvas, size, (dragged) => {
    for (const [position, input] of sides.entries()) input.value = dragged[position];
    repaint();
  });
  repaint();
  const everywhere = choice("checkbox", "Add it to every video of the folder");

  async function add() {
    const usable = recordings.filter(
      (other) => !other.missing && !state.status.unusable[other.path],
    );
    const chosen = everywhere.input.checked ? usable.map((other) => other.id) : [id];
    await edit("add_region", { recordings: chosen, name: name.value, rectangle: rectangle() });
    closeDialog();
    const isNew = (other) => other.path === path && !recordings.some((old) => old.id === other.id);
    await showTimeline(state.project.recordings.find(isNew).id);
  }

  const takesOver =
    "A video's first region takes the place of its whole picture, and gets its labels.";
  const contents = form(
    "form.stack",
    add,
    element(
      "p",
      `Drag a rectangle around one arena or cage of ${path}. It is then labelled as a recording of its own.`,
    ),
    canvas,
    element(
      "div.row",
      field("Name", name),
      sides.map((input, position) => field(`${SIDES[position]} (pixels)`, input)),
    ),
    element("div.row", element("button.primary", "Add region"), everywhere.label),
    element(!region && rows.length ? "p.warning" : "p.muted", takesOver),
  );
  openDialog("Draw a region", contents, { wide: true });
}
