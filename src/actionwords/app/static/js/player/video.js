// The frames of one recording: when each begins, and their pictures, which are fetched in chunks.

import { call, fetchPictures } from "../api.js";

const CHUNK = 16; // frames, as the server sends them
const MOST_BYTES = 120e6; // of all pictures that are kept
const MOST_VIDEOS = 20;
const RETRY_MILLISECONDS = 400;

const chunks = new Map(); // in the order in which they were fetched
const videos = new Map();
let keptBytes = 0;

const bytesOf = (pictures) => pictures[0]?.buffer.byteLength ?? 0;
const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));

function keep(key, pictures) {
  chunks.set(key, pictures);
  keptBytes += bytesOf(pictures);
  for (const [oldKey, old] of chunks) {
    if (keptBytes <= MOST_BYTES) break;
    keptBytes -= bytesOf(old);
    chunks.delete(oldKey);
  }
}

/** Find the last position in an ascending list whose value is at most `value`, or else 0. */
export function positionOf(values, value) {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

class Video {
  /** When each frame begins and when the last one ends, in seconds. It grows during conversion. */
  edges = [];
  #loading = new Map();

  constructor(id, key) {
    this.id = id;
    this.key = key;
  }

  get frames() {
    return this.edges.length - 1;
  }

  /** Fetch the frames' times. */
  async refresh() {
    const { steps, ...facts } = await call("frames", { recording: this.id });
    Object.assign(this, facts);
    if (steps.length < this.edges.length) return; // the converted copy is being made again
    let milliseconds = 0;
    this.edges = Float64Array.from(steps, (step) => {
      milliseconds += step;
      return milliseconds / 1000;
    });
  }

  /** Wait until the frames up to a time can be played, or until the caller has moved on. */
  async reach(seconds, isWanted = () => true) {
    const isReached = () => this.complete || (this.frames > 0 && this.edges.at(-1) >= seconds);
    while (!isReached() && isWanted()) {
      await this.refresh();
      if (!isReached()) await pause();
    }
  }

  /** Find the frame that is on screen at a time. */
  frameAt(seconds) {
    return Math.min(positionOf(this.edges, seconds), this.frames - 1);
  }

  /** Find the number of the edge between frames that is nearest to a time. */
  edgeNear(seconds) {
    const frame = this.frameAt(seconds);
    return frame + (this.edges[frame + 1] - seconds < seconds - this.edges[frame] ? 1 : 0);
  }

  /** Give the first and the last frame of a span in seconds. */
  framesOf(start, end) {
    const first = Math.min(this.edgeNear(start), this.frames - 1);
    return [first, Math.max(this.edgeNear(end) - 1, first)];
  }

  /** Move both ends of a span to the nearest edges between frames. */
  snapped(start, end) {
    const [first, last] = this.framesOf(start, end);
    return [this.edges[first], this.edges[last + 1]];
  }

  /** Return a frame as JPEG if it has been fetched. The frame must be a multiple of the stride. */
  picture(frame, stride) {
    return chunks.get(this.#chunkKey(frame, stride))?.[(frame / stride) % CHUNK];
  }

  /** Fetch the chunks from one frame to another, in order, for as long as they are wanted. */
  async load(first, last, stride = 1, isWanted = () => true) {
    const length = CHUNK * stride;
    const end = Math.min(last, this.frames - 1);
    for (let frame = first - (first % length); frame <= end && isWanted(); frame += length) {
      const key = this.#chunkKey(frame, stride);
      if (chunks.has(key)) continue;
      if (!this.#loading.has(key)) this.#loading.set(key, this.#fetch(key, frame, stride));
      await this.#loading.get(key);
    }
  }

  async #fetch(key, first, stride) {
    try {
      const pictures = await fetchPictures({ recording: this.id, first, stride, whole: false });
      if (pictures) keep(key, pictures);
      else await pause();
    } finally {
      this.#loading.delete(key);
    }
  }

  #chunkKey(frame, stride) {
    return `${this.key} ${stride} ${Math.floor(frame / stride / CHUNK)}`;
  }
}

/** Give the frames of a recording. Call `reach` before using them. */
export function videoOf(recording) {
  const key = JSON.stringify([recording.id, recording.region]);
  const video = videos.get(key) ?? new Video(recording.id, key);
  videos.delete(key);
  videos.set(key, video);
  if (videos.size > MOST_VIDEOS) videos.delete(videos.keys().next().value);
  return video;
}

export function decodePicture(jpeg) {
  return createImageBitmap(new Blob([jpeg], { type: "image/jpeg" }));
}
