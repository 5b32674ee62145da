"""The vectors of windows that slide along a recording.

Time goes in steps of STEP frames. Each step's descriptors are encoded once, and a window's
statistics are a difference of running sums over the steps (Oneata, Verbeek and Schmid 2014).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from actionwords.classify.fusion import fuse_vectors
from actionwords.encoding.representation import Representation
from actionwords.features.channel import Channel
from actionwords.features.extractor import Rows, concatenate, count, select
from actionwords.features.pieces import PIECE
from actionwords.features.shard import Shard

STEP = 5  # frames
BLOCK = 60  # steps whose windows are made together
#: The share of a kernel that says how much moves, which normalisation would hide.
ACTIVITY = 0.2
LEVELS = np.arange(0, 9, 0.75)  # log2 of one more than the trajectories of a step


class Stream(NamedTuple):
    """A channel of one recording. `mirror` is a Channel's, for adding the mirror image."""

    shard: Shard
    columns: Sequence[str]
    representation: Representation
    mirror: int = 0


class Windows:
    """One recording's.

    Args:
        kernels: the channels of each. One without any is passed over.
        activity: whether the vectors of trajectories also tell their number.

    Attributes:
        times: (frames + 1,), when each frame begins, and when the last one ends.
        edges: (steps + 1,), likewise.
    """

    def __init__(
        self, kernels: Sequence[Sequence[Stream]], key: str, activity: bool = True
    ) -> None:
        self.kernels, self.key, self.activity = kernels, key, activity
        self.times = next(stream for each in kernels for stream in each).shard[f"{key}/times"]
        self.edges = np.append(self.times[:-1:STEP], self.times[-1])
        self.steps = len(self.edges) - 1
        self._chunk = lru_cache(12)(lambda shard, i: shard.group(f"{key}/{i}/"))
        self._sums: dict[tuple[int, int, int], np.ndarray] = {}

    def rows(self, shard: Shard, first: int, end: int) -> Rows:
        """The stored features whose centres lie in some steps. A network's: each step's nearest."""
        entry = shard.videos[self.key]
        if not entry["lag"]:
            near = ((self._chunk(shard, t * STEP // PIECE), t * STEP) for t in range(first, end))
            return concatenate(
                select(r, abs(r["frame"] - t).argmin(keepdims=True)) for r, t in near
            )
        span = np.array([first, end]) * STEP + entry["lag"]
        numbers = (span // PIECE).clip(0, len(entry["chunks"]) - 1).astype(int)
        chunks = (self._chunk(shard, i) for i in range(numbers[0], numbers[1] + 1))
        return concatenate(
            select(rows, slice(*rows["frame"].searchsorted(span))) for rows in chunks
        )

    def vectors(
        self, centres: np.ndarray, lengths: Sequence[int]
    ) -> Iterator[tuple[np.ndarray, list[list[np.ndarray]]]]:
        """The windows around some sorted steps, of each odd length in steps; some at a time.

        Yields:
            Their centres, (n,), and for each kernel and length their vectors, (n, values).
        """
        for block in (
            np.split(centres, np.flatnonzero(np.diff(centres // BLOCK)) + 1) if len(centres) else ()
        ):
            reach = np.array(lengths)[:, None] // 2
            first, end = (block - reach).clip(0), (block + reach + 1).clip(0, self.steps)
            spans = zip(first.min(axis=0), end.max(axis=0), strict=True)
            steps = np.unique(np.concatenate([np.arange(*span) for span in spans]))
            self._sums = {name: each for name, each in self._sums.items() if name[2] >= steps[0]}
            bounds = steps.searchsorted(first), steps.searchsorted(end)
            rows = lru_cache(None)(lambda shard, step: self.rows(shard, step, step + 1))
            yield block, [self._kernel(streams, steps, *bounds, rows) for streams in self.kernels]

    def _kernel(
        self,
        streams: Sequence[Stream],
        steps: np.ndarray,
        first: np.ndarray,
        end: np.ndarray,
        rows: Callable[[Shard, int], Rows],
    ) -> list[np.ndarray]:
        """`first` and `end`, (lengths, n), are places among the `steps`."""

        def over_windows(by_step: Sequence[np.ndarray | int]) -> Iterator[np.ndarray]:
            running = np.zeros((len(steps) + 1, *np.shape(by_step[0])))
            for i, each in enumerate(by_step):  # far faster than cumsum along the first axis
                np.add(running[i], each, out=running[i + 1, ...])
            return (
                (running[b] - running[a]).astype(np.float32)
                for a, b in zip(first, end, strict=True)
            )

        if not streams:
            return []
        channels = []
        for stream in streams:
            variants = [
                [
                    vectors_of(stream, sums)
                    for sums in over_windows([self._sum(stream, mirror, t, rows) for t in steps])
                ]
                for mirror in dict.fromkeys([0, stream.mirror])
            ]
            channels.append([joined(stream, *each) for each in zip(*variants, strict=True)])
        order, shard = streams[0].representation.normalisation.order, streams[0].shard
        fused = [fuse_vectors(each, order) for each in zip(*channels, strict=True)]
        if not (self.activity and shard.videos[self.key]["lag"]):
            return fused
        counts = over_windows([count(rows(shard, t)) for t in steps])
        return [
            np.hstack([np.float32((1 - ACTIVITY) ** 0.5) * each, _activity(total / size)])
            for each, total, size in zip(fused, counts, end - first, strict=True)
        ]

    def _sum(
        self, stream: Stream, mirror: int, step: int, rows: Callable[[Shard, int], Rows]
    ) -> np.ndarray:
        """Kept for the other kernels that have this channel, and for the next block."""
        name = id(stream.representation), mirror, step
        if name not in self._sums:
            self._sums[name] = sums_of(stream, mirror, rows(stream.shard, step))
        return self._sums[name]


def window_scores(
    windows: Windows,
    weights: Sequence[Sequence[np.ndarray]],
    intercepts: np.ndarray,
    lengths: Sequence[int],
    advance: Callable[[int], object] = lambda _: None,
) -> np.ndarray:
    """(steps, lengths, m), from weights (values, m) by kernel and length; and (lengths, m)."""
    scores = np.tile(intercepts.astype(np.float32), (windows.steps, 1, 1))
    for block, vectors in windows.vectors(np.arange(windows.steps), lengths):
        for kernel, by_length in zip(vectors, weights, strict=True):
            for i, (x, w) in enumerate(zip(kernel, by_length, strict=True)):
                scores[block, i] += x @ w
        advance(len(block))
    return scores


def sums_of(stream: Stream, mirror: int, rows: Rows) -> np.ndarray:
    """The summed codes of some stored rows, (K, B)."""
    representation, descriptors = (
        stream.representation,
        Channel(stream.columns, mirror=mirror).descriptors(rows),
    )
    return representation.vocabulary.statistics([representation.encoder], [descriptors])[0]["sum"]


def vectors_of(stream: Stream, sums: np.ndarray) -> np.ndarray:
    """From (n, K, B) to (n, K B)."""
    return stream.representation.normalisation(stream.representation.encoder.finish(sums))


def joined(stream: Stream, plain: np.ndarray, mirrored: np.ndarray | None = None) -> np.ndarray:
    """Vectors, (n, values), with any mirror images' added."""
    return plain if mirrored is None else stream.representation.normalisation.join(plain, mirrored)


def _activity(counts: np.ndarray) -> np.ndarray:
    """(n,) to (n, levels): a bump at each count's level, of length sqrt(ACTIVITY)."""
    bumps = np.exp(-((np.log2(1 + counts).clip(0, LEVELS[-1])[:, None] - LEVELS) ** 2))
    return (ACTIVITY**0.5 * bumps / np.linalg.norm(bumps, axis=1, keepdims=True)).astype(np.float32)
