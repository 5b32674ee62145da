// The queue: short pieces that play in a loop, and the user's answers to them.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { boutsWithin } from "./editing.js";
import { closeRecording, openRecording } from "./player/player.js";
import { videoOf } from "./player/video.js";
import { markedSpan, recordingOf, state, update, watch } from "./state.js";
import { edit } from "./sync.js";
import * as view from "./timeline/view.js";

/** More pieces ahead would be chosen without the latest answers. */
const PIECES_AHEAD = 2;
/** A key that is pressed this soon after the guess has changed was meant for the earlier guess. */
const REACTION_MILLISECONDS = 500;
/** During a longer search the user may go on labelling, so her next key is not meant for a hit. */
const PATIENCE_MILLISECONDS = 10_000;
const SECONDS_AROUND_PIECE = 9;

const skipped = [];
const answered = [];
let rounds = 0; // counts changes of the mode, so that a late reply can tell that it is outdated
let filling = Promise.resolve();
let [isAnswering, hasPlayed, guessChangedAt, interruptedAt] = [false, false, 0, -Infinity];

const placeOf = ({ recording, start, end }) => [recording, start, end];
const isEndless = () => state.mode === "suggested" || state.mode === "blind";
const namesIn = (guess) => String(guess && [...new Set(guess.map(([label]) => label))].sort());

/** Leave the present mode, and forget its pieces. */
export function enterMode(mode, query = "") {
  rounds += 1;
  filling = Promise.resolve();
  answered.length = 0;
  update({ mode, query, piece: null, upcoming: [], draft: [], waitingFor: "", answers: 0 });
}

/** Start on the pieces that the model suggests, or on those of the blind check. */
export async function startQueue(mode) {
  enterMode(mode);
  await advance();
}

/** Run a search on the server, and put its hits in the queue. */
export async function startSearch(mode, query, request, waitingFor) {
  const [started, askedAt] = [rounds, performance.now()];
  update({ waitingFor });
  const hits = await call(mode, request).finally(() => {
    if (started === rounds) update({ waitingFor: "" });
  });
  if (started !== rounds) return;
  if (performance.now() - askedAt > PATIENCE_MILLISECONDS) interruptedAt = performance.now();
  enterMode(mode, query);
  update({ upcoming: hits });
  await advance();
}

/** Fetch a piece's frames ahead of time, so that it can start to play at once. */
async function preload(piece) {
  const video = videoOf(recordingOf(piece.recording));
  const isWanted = () => state.upcoming.includes(piece);
  await video.reach(piece.end, isWanted);
  if (isWanted()) await video.load(...video.framesOf(piece.start, piece.end), 1, isWanted);
}

/** Ask for more pieces if too few are waiting. */
function fill() {
  const started = rounds;
  const fetchMore = async () => {
    const count = PIECES_AHEAD - state.upcoming.length;
    if (started !== rounds || !isEndless() || count <= 0) return;
    const excluded = [...skipped, ...state.upcoming, state.piece].filter(Boolean).map(placeOf);
    const pieces = await call(state.mode, { count, excluded });
    if (started === rounds) update({ upcoming: [...state.upcoming, ...pieces] });
  };
  filling = filling.then(fetchMore, fetchMore);
  return filling;
}

async function advance() {
  const started = rounds;
  if (!state.upcoming.length) {
    closeRecording();
    update({ piece: null, draft: [], waitingFor: isEndless() ? "Choosing a piece…" : "" });
    await fill().finally(() => started === rounds && update({ waitingFor: "" }));
  }
  if (started !== rounds) return;
  const [piece = null, ...upcoming] = state.upcoming.filter((next) => recordingOf(next.recording));
  update({ upcoming });
  if (piece) showPiece(piece);
}

async function showPiece(piece) {
  [hasPlayed, guessChangedAt] = [false, 0];
  update({ piece, draft: [] });
  if (await openRecording(piece.recording, piece.start, piece.end)) {
    view.show(
      piece.start - SECONDS_AROUND_PIECE,
      piece.end - piece.start + 2 * SECONDS_AROUND_PIECE,
    );
    await state.video.load(...state.video.framesOf(piece.start, piece.end));
  }
  refreshGuesses();
  await fill();
  for (const next of state.upcoming.slice(0, PIECES_AHEAD)) await preload(next).catch(() => {});
}

/** Show one of the waiting pieces now. The piece on screen goes back into the queue. */
export function jumpTo(piece) {
  update({
    upcoming: [state.piece, ...state.upcoming].filter((other) => other && other !== piece),
  });
  showPiece(piece);
}

/** Bring the guesses of the piece on screen and of the next one up to date with the model. */
async function refreshGuesses() {
  if (state.mode === "blind") return;
  const version = state.status.model.version;
  for (const piece of [state.piece, state.upcoming[0]]) {
    if (!piece || piece.version === version || !recordingOf(piece.recording)) continue;
    piece.version = version;
    const guess = await call("guess", { place: placeOf(piece) });
    const isOther = namesIn(guess) !== namesIn(piece.guess);
    if (piece.version === version) piece.guess = guess;
    if (piece === state.piece) {
      if (isOther) guessChangedAt = performance.now();
      update({ piece: { ...piece } });
    }
  }
}

async function answer(bouts, how) {
  const { piece, video } = state;
  // Time that was never on screen must not be labelled, so a key that comes too early is ignored.
  if (!piece || !video || !hasPlayed || isAnswering || state.waitingFor) return;
  if (performance.now() - interruptedAt < 2 * REACTION_MILLISECONDS) return;
  isAnswering = true;
  const started = rounds;
  try {
    const [start, end] = video.snapped(piece.start, piece.end);
    const given = { recording: piece.recording, start, end, bouts: boutsWithin(bouts, start, end) };
    await edit("answer", { ...given, how: state.mode === "blind" ? "blind" : how });
    if (started !== rounds) return;
    answered.push({ piece, start });
    update({ answers: answered.length });
  } finally {
    isAnswering = false;
  }
  // Choosing the next piece can be slow, and must not block the answers of another mode.
  if (String(placeOf(piece)) === String(placeOf(state.piece))) await advance();
}

/** Answer that the whole piece shows a class or "" (background), or add the marked part of it. */
export function answerWith(label) {
  const { piece, video, draft } = state;
  if (!piece || !video) return;
  const whole = video.snapped(piece.start, piece.end);
  if (!label) return answer([], "answered");
  if (!state.marks && !draft.length) return answer([[label, ...whole]], "answered");
  const added = boutsWithin([[label, ...(markedSpan() ?? whole)]], ...whole);
  if (!added.length) throw new Error("The marked stretch lies outside the piece.");
  update({ draft: [...draft, ...added], marks: null });
}

/** Save the bouts that were marked in the piece, or else accept the model's guess. */
export function confirm() {
  if (state.marks) throw new Error("Press the key of a class for the marked stretch, or Esc.");
  if (state.draft.length) return answer(state.draft, "answered");
  if (!state.piece?.guess)
    throw new Error("There is no guess. Press a class's key, or 0 for none.");
  if (performance.now() - guessChangedAt < REACTION_MILLISECONDS) {
    throw new Error("The guess has just changed. Press Enter again to accept the new one.");
  }
  return answer(state.piece.guess, "accepted");
}

export async function skip() {
  if (isAnswering || state.waitingFor) return;
  if (state.piece) skipped.push(state.piece);
  await advance();
}

/** Show a piece again once its answer has been undone, or go on once that has been redone. */
export function revisit([recording, start], isRedo) {
  const last = answered.at(-1);
  const { piece, video } = state;
  if (!isRedo && last?.piece.recording === recording && last.start === start) {
    jumpTo(answered.pop().piece);
  } else if (
    isRedo &&
    piece?.recording === recording &&
    video?.snapped(piece.start, piece.end)[0] === start
  ) {
    answered.push({ piece, start });
    advance();
  }
  update({ answers: answered.length });
}

export function setUpQueue() {
  watch(["status"], refreshGuesses);
  byId("picture").addEventListener("drawn", () => {
    hasPlayed = true;
  });
}
