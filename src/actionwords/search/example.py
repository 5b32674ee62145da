"""Searching videos for motion like that of an example, without a model, labels or a network."""

from collections.abc import Iterable, Iterator

import numpy as np

from actionwords.errors import InputError
from actionwords.index.search import example_query
from actionwords.index.stored import Index
from actionwords.model.file import File
from actionwords.search.indexer import MotionIndexer
from actionwords.search.motion import TRAJECTORIES
from actionwords.search.videos import Footage, Hit, Videos, overlapping_steps, ranked_hits
from actionwords.video.decoder import Decoder


class MotionSearch:
    """Searches some videos by the trajectories of the method `fast`.

    Creating it fits a vocabulary (PCA, Gaussian mixtures and principal axes) on a sample of the
    videos, or reads that from the cache. The sample is the videos whose contents have the lowest
    digests. So the vocabulary depends neither on the example, nor on the videos' names or order,
    nor on earlier searches, and one more video seldom changes it in a large collection.
    """

    def __init__(self, videos: Videos) -> None:
        self._videos = videos
        self._indexer = MotionIndexer(videos, sorted(videos.readable, key=videos.digest))

    def like(self, video: Footage | File, start: float, end: float) -> list[Hit]:
        """List the spans that resemble an example, given in seconds, with the best first.

        The example's video need not be among those that are searched.
        """
        video = Footage.of(video)
        index = self._videos.work_on(video, TRAJECTORIES, self._indexer.index)
        return hits_like(video, start, end, self._indexer.for_matching(index), self.indexes())

    def indexes(self) -> Iterator[tuple[Footage, Index]]:
        """Yield each readable video and its index (a feature vector for each time step)."""
        for footage, index in self._videos.work_on_all(TRAJECTORIES, self._indexer.index):
            yield footage, self._indexer.for_matching(index)


def hits_like(
    video: Footage, start: float, end: float, own: Index, indexes: Iterable[tuple[Footage, Index]]
) -> list[Hit]:
    """List the spans that resemble an example and do not overlap it, with the best first.

    Args:
        video, start, end: the example, with its times in seconds.
        own, indexes: the index of the example's video, and those of the videos to be searched, all
            as `MotionIndexer.for_matching` returns them.
    """
    query = example_query(example_vectors(own, video.path, start, end))
    return ranked_hits(query, indexes, excluded=(video, start, end))


def check_example(video: Footage, start: float) -> None:
    """Raise an error, before any long work, if an example's video is unreadable or too short."""
    next(iter(decoder := Decoder(video.path)))
    _check_start(video.path, start, decoder.timing.seconds)


def example_vectors(index: Index, video: str, start: float, end: float) -> np.ndarray:
    """Select the vectors of an example's observed time steps: (time steps, values).

    Args:
        index: the index (a feature vector for each time step) of the example's video.
        start, end: the example's span in seconds. An end after the video's end is allowed.
    """
    _check_start(video, start, index.edges[-1])
    if not (chosen := overlapping_steps(index, start, end) & index.observed).any():
        raise InputError(
            f"{video} shows nothing from {start:g} to {end:g} seconds: its picture is black there, "
            "or frames are missing. Choose another example."
        )
    return index.vectors[0][chosen]


def _check_start(video: str, start: float, seconds: float) -> None:
    """Raise an error if an example starts after the end of its video, if that end is known."""
    if 0 < seconds <= start:
        raise InputError(
            f"The example starts at {start:g} seconds, but {video} lasts only {seconds:.1f} "
            "seconds. Give its times in seconds or as h:mm:ss, not in frames."
        )
