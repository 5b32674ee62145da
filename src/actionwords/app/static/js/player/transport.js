// What stands on and under the picture: the recording's name, the time, the frame and the speed.

import { colourOf } from "../classes.js";
import { byId, element, fill } from "../dom.js";
import { recordingOf, shownRows, state, watch } from "../state.js";
import { clock } from "../wording.js";
import { isOutsidePiece } from "./player.js";

function showPosition() {
  const { video, frame } = state;
  const time = video?.edges[frame] ?? 0;
  byId("time").textContent = clock(time, 3);
  byId("length").textContent = video ? `/ ${clock(video.seconds)}` : "";
  byId("frame").textContent = video ? `· frame ${frame}` : "";
  const middle = video && (time + video.edges[frame + 1]) / 2;
  const active = shownRows().filter(
    ([label, start, end]) => label && start <= middle && middle < end,
  );
  const chips = active.map(([label]) => element("span", { "--colour": colourOf(label) }, label));
  const outside =
    isOutsidePiece() && element("span", { "--colour": "#d9dee6" }, "outside the piece");
  fill(byId("active-classes"), video && chips, outside);
}

function showControls() {
  byId("recording-name").textContent = recordingOf()?.name ?? "";
  byId("play").classList.toggle("playing", state.playing);
  byId("speed").textContent = `${state.speed}×`;
}

export function setUpTransport() {
  watch(["project", "video", "frame"], showPosition);
  watch(["project", "recordingId", "playing", "speed"], showControls);
}
