"""A long recording's features, found piece by piece on several cores.

Tracking begins anew for each piece, a trajectory's length before it. So no piece depends on
another, and the features are the same however many are worked on at once. In a shard, a recording
has a chunk for each piece, and `times`: when each frame begins, and when the last one ends.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from actionwords.features.cap import lowest
from actionwords.features.extractor import Extractor, Rows, concatenate, count, select
from actionwords.features.shard import quantise
from actionwords.support.storage import Writer
from actionwords.support.threads import in_order
from actionwords.video.clip import ASSUMED_RATE, Clip

STEP = 5  # frames in a time step
PIECE = 60 * STEP  # frames
CAPPED_TOGETHER = 15  # frames
MOST_BYTES = 1e9  # of frames that wait


class Piece(NamedTuple):
    """Its number; its own frames after `lead` earlier ones; and its own frames' times."""

    number: int
    frames: list[np.ndarray]
    lead: int
    times: list[float]


class _Held(Clip):
    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        super().__init__("")
        self._frames = frames

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self._frames)


def describe_piece(
    piece: Piece,
    extractor: Extractor,
    per_second: int | None,
    guide: Rows | None = None,
    lag: float = 0,
) -> tuple[Rows, int]:
    """Find a piece's features as they are stored, and count how many there are before any cap.

    Args:
        per_second: the most local features that are kept for each second.
        guide, lag: for a source of embeddings, the piece's stored trajectories, which say where in
            the picture to pool; and the frames by which a trajectory's centre precedes its end.
    """
    if extractor.embeds:
        return _embed(piece, extractor, guide, lag)
    return _track(piece, extractor, per_second)


def _track(piece: Piece, extractor: Any, per_second: int | None) -> tuple[Rows, int]:
    lead = min(extractor.span, piece.lead)
    rows = extractor.extract(_Held(piece.frames[piece.lead - lead :]))
    rows["frame"] += piece.number * PIECE - lead
    stored, block = quantise(rows, extractor), rows["frame"] // CAPPED_TOGETHER
    if per_second:
        cap, kept = max(round(per_second * CAPPED_TOGETHER * _interval(piece.times)), 1), block >= 0
        for each in np.unique(block):
            kept[block == each] = lowest(stored["lot"][block == each], cap)
        stored = select(stored, kept)
    return stored, count(rows)


def _embed(piece: Piece, network: Any, trajectories: Rows | None, lag: float) -> tuple[Rows, int]:
    frames, places = piece.frames[piece.lead :], np.empty((0, 3))
    if trajectories:
        x, y, t = (trajectories[name] for name in ("x", "y", "frame"))
        places = np.column_stack(
            [x / frames[0].shape[1], y / frames[0].shape[0], t - lag - piece.number * PIECE]
        )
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
    """Decode a recording once, and store each extractor's features in its own shard.

    Args:
        describe: gives what `describe_piece` does, for each extractor.
        advance: is told the frames of each piece that is done.
    """
    times: list[float] = []
    entries: list[dict[str, Any]] = [
        {"found": 0, "chunks": [], "lag": each.lag} for each in extractors
    ]
    pieces = _pieces(clip, max(getattr(each, "span", 0) for each in extractors))
    pieces = chain(iter([first := next(pieces)]), pieces)
    threads = int(np.clip(MOST_BYTES / PIECE / first.frames[0].nbytes - 2, 1, threads))
    del first
    for own_times, described in in_order(lambda p: (p.times, describe(p)), pieces, threads):
        for shard, entry, (rows, found) in zip(shards, entries, described, strict=True):
            shard.add(rows, f"{key}/{len(entry['chunks'])}/")
            entry["chunks"].append(count(rows))
            entry["found"] += found
        times += own_times
        advance(len(own_times))
    for shard, entry in zip(shards, entries, strict=True):
        shard.add({"times": np.array([*times, times[-1] + _interval(times)])}, f"{key}/")
        shard.header.setdefault("videos", {})[key] = {**entry, "extent": clip.extent}


def _pieces(clip: Clip, lead: int) -> Iterator[Piece]:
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
    return float(np.median(np.diff(times))) if len(times) > 1 else 1 / ASSUMED_RATE
