"""The feature vectors of windows that slide along a recording.

The descriptors of each time step of five frames are encoded once. The pooled statistics of a window
are the sum of those of its steps (Oneata, Verbeek and Schmid 2014), and are then normalised like
those of a clip.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from actionwords.classify.fusion import fuse_vectors
from actionwords.encoding.embeddings import CentredAverage
from actionwords.encoding.representation import Representation
from actionwords.features.channel import Channel
from actionwords.features.extraction import follows_recordings
from actionwords.features.extractor import Extractor, Rows, concatenate, select
from actionwords.features.pieces import PIECE, STEP
from actionwords.features.shard import Shard
from actionwords.index.steps import step_edges

BATCH = 60  # steps whose windows are computed together
#: The share of a vector's squared length that says how much moves, which normalisation hides.
ACTIVITY = 0.2
LEVELS = np.arange(0, 9, 0.75)  # log2 of one more than the number of trajectories in a step


class StoredFeatures:
    """The features that one extractor found in one recording, read by time step of five frames.

    Args:
        key: the recording's name in `shard`, the file that holds the features.
        embeds: whether the extractor gives one vector (an embedding) for a whole frame, and not
            local features.

    Attributes:
        times: (frames + 1,), when each frame begins and when the last one ends, in seconds.
        entry: the recording's entry in the shard.
        counts: how many features are stored, and how many were found before their number was
            limited.
    """

    def __init__(self, shard: Shard, key: str, embeds: bool) -> None:
        self.entry, self.embeds, self.times = shard.videos[key], embeds, shard[f"{key}/times"]
        self._lag, self._chunks = self.entry["lag"], len(self.entry["chunks"])
        self.counts = [sum(self.entry["chunks"]), self.entry["found"]]
        self._chunk = lru_cache(4)(lambda number: shard.group(f"{key}/{number}/"))

    def by_step(self, steps: np.ndarray) -> tuple[Rows, np.ndarray]:
        """Read the features of some time steps, whose numbers are given in ascending order.

        A local feature belongs to the step that holds its centre. An extractor of whole-frame
        vectors, such as a pretrained network, describes only some frames, so every step gets the
        nearest of them.

        Returns:
            The features, one in each row, in the order of the steps, and the bounds (steps + 1,) of
            each step's rows.
        """
        if self.embeds:
            chunks = ((self._chunk(step * STEP // PIECE), step * STEP) for step in steps)
            nearest = (
                select(embeddings, abs(embeddings["frame"] - frame).argmin(keepdims=True))
                for embeddings, frame in chunks
            )
            return concatenate(nearest), np.arange(len(steps) + 1)
        frames = np.r_[steps, steps + 1] * STEP + self._lag
        numbers = np.unique((frames // PIECE).clip(0, self._chunks - 1).astype(int)).tolist()
        rows = concatenate(
            select(chunk, np.isin(self._step_of(chunk), steps))
            for chunk in map(self._chunk, numbers)
        )
        return rows, self._step_of(rows).searchsorted(np.append(steps, steps[-1] + 1))

    def _step_of(self, rows: Rows) -> np.ndarray:
        return (rows["frame"] - self._lag) // STEP


class WindowChannel(NamedTuple):
    """Where one feature channel's descriptors are stored, and how they are read and encoded.

    A feature channel is one descriptor type, such as HOG, with its own PCA and codebook.
    """

    features: StoredFeatures
    reader: Channel
    representation: Representation | CentredAverage


class View(NamedTuple):
    """One way of encoding a recording: the concatenated vectors of some feature channels.

    A feature channel is one descriptor type, such as HOG, with its own PCA and codebook.

    Attributes:
        activity: whether the vector also says how many features of its first channel a window has.
        unit_length: whether the channels together are scaled to a Euclidean length of one, whatever
            their own norm. The compact vectors that a detector reads need that, since L1
            normalisation gives very short vectors.
    """

    channels: Sequence[WindowChannel]
    activity: bool
    unit_length: bool = True

    @property
    def steps(self) -> int:
        """The number of the recording's time steps."""
        return len(step_edges(self.channels[0].features.times)) - 1


class Encoding:
    """Encodes groups of features, such as those of each time window, into one vector per group.

    A segment is a run of features that is encoded once, such as those of one time step. A view is
    one way of encoding a recording, such as with or without mirror images.

    Views that differ only by mirroring share the encoding of the unmirrored features.

    Args:
        segments: for each extractor, its features and the bounds (segments + 1,) that divide them.
        membership: (groups, segments) bool, which segments each group consists of.
    """

    def __init__(
        self, segments: Mapping[StoredFeatures, tuple[Rows, np.ndarray]], membership: np.ndarray
    ) -> None:
        self._segments, self._membership = segments, membership.astype(np.float32)
        self._normalised: dict[tuple[int, int], np.ndarray] = {}

    def vectors(self, view: View) -> np.ndarray:
        """Encode each group of features as `view` says, giving vectors (groups, values)."""
        first, parts = view.channels[0], list(map(self._channel_vectors, view.channels))
        fused = fuse_vectors(parts, order := first.representation.normalisation.order)
        if view.unit_length and order != 2:
            fused /= np.linalg.norm(fused, axis=1, keepdims=True).clip(1e-20)
        if not view.activity:
            return fused
        counts = self._membership @ np.diff(self._segments[first.features][1])
        fused *= np.float32((1 - ACTIVITY) ** 0.5)
        return np.hstack([fused, _activity(counts / self._membership.sum(axis=1))])

    def _channel_vectors(self, channel: WindowChannel) -> np.ndarray:
        (rows, bounds), representation = self._segments[channel.features], channel.representation

        def encode(mirror: int) -> np.ndarray:
            if (name := (id(representation), mirror)) not in self._normalised:
                reader = replace(channel.reader, mirror=mirror)
                descriptors = reader.descriptors(rows)
                if reader.xyt:
                    places = reader.places(rows, channel.features.entry, recording=True)
                    descriptors = np.hstack([descriptors, places])
                sums = representation.segment_sums(descriptors, bounds)
                self._normalised[name] = representation.vectors(
                    np.tensordot(self._membership, sums, 1)
                )
            return self._normalised[name]

        return representation.normalisation.with_mirror(encode, channel.reader.mirror)


def unsuited_to_windows(
    extractor: Extractor, *, learned: bool, mifs: bool, xyt: bool, pooling: str
) -> list[str]:
    """Name the given feature settings that cannot be used on the windows of a long recording.

    The list is empty if all settings can be used.
    """
    settings = {
        f"features: {extractor.name}": not follows_recordings(extractor),
        "learned descriptors": learned,
        "mifs": mifs,
        "xyt": xyt,
        "pooling: max": pooling == "max",
    }
    return [name for name, used in settings.items() if used]


def window_steps(centres: np.ndarray, length: int, total: int) -> tuple[np.ndarray, np.ndarray]:
    """List the time steps that some windows cover, in a recording of `total` steps.

    Each window is centred on one of the steps in `centres`, and is `length` steps long, an odd
    number.

    Returns:
        The sorted steps, and (centres, steps) bool: which of them each window covers.
    """
    covered = centres[:, None] + np.arange(length) - length // 2
    steps = np.unique(covered.clip(0, total - 1))
    return steps, abs(steps - centres[:, None]) <= length // 2


def window_vectors(
    views: Sequence[View], length: int, centres: np.ndarray | None = None
) -> Iterator[list[np.ndarray]]:
    """Compute the feature vectors of a recording's sliding windows, one batch at a time.

    A step is a time step of five frames. A view is one way of encoding a recording, such as with or
    without mirror images.

    Args:
        length: the odd number of steps in a window. Windows are shorter at the recording's ends.
        centres: the sorted steps around which the windows lie; by default, every step.

    Yields:
        For each view, the vectors (windows, values) of the next batch.
    """
    total = views[0].steps
    sources = {channel.features for view in views for channel in view.channels}
    centres = np.arange(total) if centres is None else centres
    for start in range(0, len(centres), BATCH):
        steps, membership = window_steps(centres[start : start + BATCH], length, total)
        encoding = Encoding({source: source.by_step(steps) for source in sources}, membership)
        yield [encoding.vectors(view) for view in views]


def _activity(counts: np.ndarray) -> np.ndarray:
    """Encode how much moves in each of n time windows, as a soft one-hot vector.

    `counts`, (n,), gives each window's number of features per time step. The result, (n,
    len(LEVELS)), samples a Gaussian centred on log2(1 + count) at the evenly spaced values
    `LEVELS`. Each row's squared length is `ACTIVITY`, the weight of this part in the window's
    feature vector.
    """
    bumps = np.exp(-((np.log2(1 + counts).clip(0, LEVELS[-1])[:, None] - LEVELS) ** 2))
    return (ACTIVITY**0.5 * bumps / np.linalg.norm(bumps, axis=1, keepdims=True)).astype(np.float32)
