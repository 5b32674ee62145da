"""Searching videos for motion like that of an example, without a model, labels or a network."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.encoding.pca import Projection
from actionwords.errors import InputError
from actionwords.index.search import example_query
from actionwords.index.stored import Index
from actionwords.index.windows import StoredFeatures
from actionwords.model.cached_video import CachedVideo
from actionwords.revisions.code_digests import code_digest, module_file
from actionwords.search.motion import TRAJECTORIES, fit_motion, for_matching, motion_view
from actionwords.search.videos import Hit, Videos, overlapping_steps, ranked_hits
from actionwords.support.storage import Archive, under, write_archive

#: The vocabulary is fitted on a sample that has at least this many videos and frames.
SAMPLED_VIDEOS, SAMPLED_FRAMES = 12, 10_000
KIND = "vocabulary"


class MotionSearch:
    """Searches some videos by the trajectories of the method `fast`.

    Creating it fits a vocabulary (PCA, Gaussian mixtures and principal axes) on a sample of the
    videos, or reads that from the cache. The sample is the videos whose contents have the lowest
    digests. So the vocabulary depends neither on the example, nor on the videos' names or order,
    nor on earlier searches, and one more video seldom changes it in a large collection.
    """

    def __init__(self, videos: Videos) -> None:
        self._videos = videos
        self._file, self._arrays = self._vocabulary()

    def like(self, video: str, start: float, end: float) -> list[Hit]:
        """List the spans that resemble an example, given in seconds, with the best first.

        The example's video need not be among those that are searched.
        """
        index = self._videos.work_on(video, TRAJECTORIES, self._index)
        query = example_query(example_vectors(index, video, start, end))
        return ranked_hits(query, self.indexes(), excluded=(video, start, end))

    def indexes(self) -> Iterator[tuple[str, Index]]:
        """Yield each readable video's path and its index (a feature vector for each time step)."""
        return self._videos.work_on_all(TRAJECTORIES, self._index)

    def _index(self, video: CachedVideo) -> Index:
        index = video.cached_index(
            {0: [video.features_key(0), self._file.name]},
            lambda _: motion_view(self._arrays, video.features[0]),
            {0: Projection(**under("axes/", self._arrays))},
        )
        return replace(index, vectors={0: for_matching(self._arrays, index.vectors[0])})

    def _vocabulary(self) -> tuple[Path, dict[str, np.ndarray]]:
        """Return the vocabulary's cache file and its arrays, and fit it first if it is missing."""
        videos = self._videos
        sample, frames = self._sample()
        code = code_digest(module_file(fit_motion.__module__))
        file = videos.cache.file(KIND, list(sample), code)
        with suppress(InputError, FileNotFoundError), Archive(file, KIND) as archive:
            return file, archive.group()
        tracked = videos.work_on_all(TRAJECTORIES, lambda video: video.bare_index, sample.values())
        if len(list(tracked)) < len(sample):  # a video failed, so the sample is another one
            return self._vocabulary()

        def trajectories() -> Iterator[StoredFeatures]:
            for path in sample.values():
                with videos.cache.working_on(path), ExitStack() as stack:
                    features = videos.open(path, TRAJECTORIES, stack).features[0]
                    videos.progress(path)("learning the kinds of motion", 0, 1)
                    yield features

        with threadpool_limits(1):  # so that the result is the same on any number of cores
            arrays = videos.cache.repairing(lambda: fit_motion(trajectories, frames))
        with videos.cache.working_on(file), write_archive(file, KIND) as writer:
            writer.add(arrays)
        return file, arrays

    def _sample(self) -> tuple[dict[str, str], int]:
        """Check all videos, and choose those on which the vocabulary is fitted.

        Returns:
            The chosen videos' paths by the keys of their features, and their total frames.
        """
        checked = self._videos.work_on_all(
            TRAJECTORIES, lambda video: (video.digest, video.features_key(0), video.frames)
        )
        sample: dict[str, str] = {}
        total = 0
        for path, (_, key, frames) in sorted(checked, key=lambda pair: pair[1]):
            if key not in sample and (len(sample) < SAMPLED_VIDEOS or total < SAMPLED_FRAMES):
                sample[key], total = path, total + frames
        if not sample:
            raise InputError("No video could be read, so there is nothing to search.")
        return sample, total


def check_example(videos: Videos, video: str, start: float) -> None:
    """Raise an error, before any long work, if an example's video is unreadable or too short."""
    videos.work_on(video, TRAJECTORIES, lambda opened: _check_start(video, start, opened.seconds))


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
