"""Extracting the features of a long recording piece by piece, on several cores.

A piece is a stretch of up to 300 frames. Each piece is tracked separately. Its tracking begins one
trajectory length early, so that trajectories that cross the boundary between two pieces are not
lost. No piece depends on another, and the features do not depend on how many pieces are processed
at once. In a shard (a file of stored features), a recording has one chunk of rows for each piece,
and an array `times` that says when each frame begins and when the last frame ends.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from actionwords.features.cap import lowest
from actionwords.features.extractor import (
    Extractor,
    Rows,
    concatenate,
    count,
    scaled_places,
    select,
)
from actionwords.features.passes import shared_passes, stream_pass
from actionwords.features.shard import quantise
from actionwords.support.storage import Writer
from actionwords.support.threads import in_order
from actionwords.video.clip import ASSUMED_RATE, Clip

STEP = 5  # frames in a time step
PIECE = 60 * STEP  # frames in a piece
CAPPED_TOGETHER = 15  # the cap on features applies to each block of this many frames
MOST_BYTES = 1e9  # memory for decoded frames that wait for a thread


class Piece(NamedTuple):
    """A stretch of consecutive frames of a recording, which is processed on its own.

    Attributes:
        number: the position of the piece in the recording, counted from 0.
        frames: `lead` frames from before the piece, followed by the frames of the piece itself.
        lead: the number of frames from before the piece. They are needed to track the trajectories
            that begin before the piece and end inside it.
        times: the time, in seconds, of each frame of the piece itself.
    """

    number: int
    frames: list[np.ndarray]
    lead: int
    times: list[float]


class _Held(Clip):
    """A clip whose frames are already decoded and held in memory."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        super().__init__("")
        self._frames = frames

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self._frames)


def describe_piece(
    piece: Piece,
    extractors: Sequence[Extractor],
    per_second: int | None,
    guide: Rows | None = None,
    lag: float = 0,
) -> list[tuple[Rows, int]]:
    """Extract the features of one piece of a recording, in the form in which they are stored.

    A piece is a stretch of up to 300 consecutive frames of a long recording.

    Args:
        per_second: the greatest number of local features to keep for each second of video.
        guide: the stored trajectories of the piece. An extractor that describes whole frames, such
            as a pretrained image network, uses them to give more weight to the moving parts of the
            picture.
        lag: the number of frames by which the centre of a trajectory precedes its end.

    Returns:
        For each extractor, the table of features, and the number of features before `per_second`
        limited them.
    """
    described = {}
    for numbers in shared_passes(dict(enumerate(extractors))):
        group = [extractors[number] for number in numbers]
        if group[0].embeds:
            described[numbers[0]] = _embed(piece, group[0], guide, lag)
            continue
        for number, rows in zip(numbers, _track(piece, group), strict=True):
            stored = quantise(rows, extractors[number])
            described[number] = _limited(stored, per_second, piece.times), count(rows)
    return [described[number] for number in range(len(extractors))]


def _track(piece: Piece, extractors: Sequence[Any]) -> list[Rows]:
    """Run extractors of local features that share one pass on a piece. Each gives a table."""
    lead = min(extractors[0].span, piece.lead)
    frames = piece.frames[piece.lead - lead :]
    part = extractors[0].frames_with_features(frames)
    frames, first_frame = frames[part], piece.number * PIECE - lead + part.start
    batches = [[extractor.no_rows] for extractor in extractors]
    for position, rows in stream_pass(extractors, _Held(frames)):
        batches[position].append(rows)
    return [rows | {"frame": rows["frame"] + first_frame} for rows in map(concatenate, batches)]


def _limited(stored: Rows, per_second: int | None, times: Sequence[float]) -> Rows:
    """Keep at most `per_second` features for each second, given the times of a piece's frames."""
    if not per_second:
        return stored
    block = stored["frame"] // CAPPED_TOGETHER
    cap, kept = max(round(per_second * CAPPED_TOGETHER * _interval(times)), 1), block >= 0
    for block_number in np.unique(block):
        kept[block == block_number] = lowest(stored["lot"][block == block_number], cap)
    return select(stored, kept)


def _embed(piece: Piece, network: Any, trajectories: Rows | None, lag: float) -> tuple[Rows, int]:
    """Run an extractor that describes whole frames on a stretch of a recording.

    The result is a dict of arrays with one row for each frame that was described, in the form in
    which they are stored, and the number of those rows.
    """
    frames, places = piece.frames[piece.lead :], np.empty((0, 3))
    if trajectories:
        height, width = frames[0].shape[:2]
        places = scaled_places(trajectories, lag + piece.number * PIECE, (width, height, 1))
    rows = concatenate(network.describe(_Held(frames), len(frames), places))
    rows["frame"] += piece.number * PIECE
    return quantise(rows, network), count(rows)


def add_recording(
    shards: Sequence[Writer],
    key: str,
    clip: Clip,
    extractors: Sequence[Extractor],
    describe: Callable[[Piece], Sequence[tuple[Rows, int]]],
    threads: int = 1,
    advance: Callable[[int], object] = lambda _: None,
) -> None:
    """Decode a recording once, and store each extractor's features in its own file (shard).

    The recording is processed in pieces of up to 300 frames, and stored under the name `key`.

    Args:
        describe: a function that takes a piece and returns a pair for each extractor: the features
            to store, and the number of features that were found before any limit.
        advance: a function that is called with the number of frames of each finished piece.
    """
    times: list[float] = []
    entries: list[dict[str, Any]] = [
        {"found": 0, "chunks": [], "lag": extractor.lag} for extractor in extractors
    ]
    clip.needed_steps = {extractor.frame_step for extractor in extractors}
    pieces = _pieces(clip, max(getattr(extractor, "span", 0) for extractor in extractors))
    pieces = chain(iter([first := next(pieces)]), pieces)
    threads = int(np.clip(MOST_BYTES / PIECE / first.frames[0].nbytes - 2, 1, threads))
    del first
    for piece_times, described in in_order(lambda p: (p.times, describe(p)), pieces, threads):
        for shard, entry, (rows, uncapped_count) in zip(shards, entries, described, strict=True):
            shard.add(rows, f"{key}/{len(entry['chunks'])}/")
            entry["chunks"].append(count(rows))
            entry["found"] += uncapped_count
        times += piece_times
        advance(len(piece_times))
    for shard, entry in zip(shards, entries, strict=True):
        shard.add({"times": np.array([*times, times[-1] + _interval(times)])}, f"{key}/")
        shard.header.setdefault("videos", {})[key] = {**entry, "extent": clip.extent}


def _pieces(clip: Clip, lead: int) -> Iterator[Piece]:
    """Cut a clip into pieces of up to 300 frames, each preceded by `lead` earlier frames.

    Those frames are needed to track the trajectories that begin before a piece and end inside it.
    """
    piece = Piece(0, [], 0, [])
    for frame in clip:
        if len(piece.times) == PIECE:
            yield piece
            before = piece.frames[-lead:] if lead else []
            piece = Piece(piece.number + 1, before, len(before), [])
        piece.frames.append(frame)
        piece.times.append(clip.time)
    yield piece


def _interval(times: Sequence[float]) -> float:
    """Return the median time between consecutive frames, in seconds."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 1 / ASSUMED_RATE
