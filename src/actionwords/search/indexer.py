"""Indexing videos by their motion, through the cache, with a vocabulary that needs no labels."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.encoding.pca import Projection
from actionwords.errors import InputError
from actionwords.index.stored import Index
from actionwords.index.windows import StoredFeatures
from actionwords.model.cached_video import CachedVideo
from actionwords.revisions.code_digests import code_digest, module_file
from actionwords.search.motion import TRAJECTORIES, fit_motion, for_matching, motion_view
from actionwords.search.videos import Footage, Videos
from actionwords.support.storage import Archive, under, write_archive

#: The vocabulary is fitted on a sample that has at least this many videos and frames.
SAMPLED_VIDEOS, SAMPLED_FRAMES = 12, 10_000
KIND = "vocabulary"


class MotionIndexer:
    """Gives each time step of a video a feature vector, from the trajectories of the method `fast`.

    Creating it fits a vocabulary (PCA, Gaussian mixtures and principal axes) on a sample of the
    videos, or reads that from the cache.

    Args:
        order: the videos, in the order in which they are taken into that sample.
        positions: for each view (way of encoding a video) of the index, whether it uses where in
            the picture the trajectories lie.
        enough_frames: the sample takes no further video once it has this many frames.
    """

    def __init__(
        self,
        videos: Videos,
        order: Sequence[Footage],
        positions: Sequence[bool] = (False,),
        enough_frames: float = np.inf,
    ) -> None:
        self._videos, self._order = videos, order
        self._positions, self._enough_frames = positions, enough_frames
        self._files, self._arrays = zip(*map(self._vocabulary, positions), strict=True)

    @property
    def key(self) -> tuple[str, ...]:
        """Names the vocabularies. Only indexes that were made under one key can be compared."""
        return tuple(file.name for file in self._files)

    def index(self, video: CachedVideo) -> Index:
        """Return a video's index, and compute it first if it is not in the cache."""
        return video.cached_index(
            {view: [video.features_key(0), file.name] for view, file in enumerate(self._files)},
            lambda view: motion_view(self._arrays[view], video.features[0], self._positions[view]),
            {view: Projection(**under("axes/", part)) for view, part in enumerate(self._arrays)},
        )

    def for_matching(self, index: Index) -> Index:
        """Reduce an index to the short vectors by which spans are compared with an example."""
        return replace(index, vectors={0: for_matching(self._arrays[0], index.vectors[0])})

    def _vocabulary(self, position: bool) -> tuple[Path, dict[str, np.ndarray]]:
        """Return a vocabulary's cache file and its arrays, and fit it first if it is missing."""
        videos = self._videos
        sample, frames = self._sample()
        code = code_digest(module_file(fit_motion.__module__))
        file = videos.cache.file(KIND, list(sample), position, code)
        with suppress(InputError, FileNotFoundError), Archive(file, KIND) as archive:
            return file, archive.group()
        tracked = videos.work_on_all(TRAJECTORIES, lambda video: video.bare_index, sample.values())
        if len(list(tracked)) < len(sample):  # a video failed, so the sample is another one
            return self._vocabulary(position)

        def trajectories() -> Iterator[StoredFeatures]:
            for footage in sample.values():
                with videos.cache.working_on(footage.path), ExitStack() as stack:
                    features = videos.open(footage, TRAJECTORIES, stack).features[0]
                    videos.progress(footage)("learning the kinds of motion", 0, 1)
                    yield features

        with threadpool_limits(1):  # so that the result is the same on any number of cores
            arrays = videos.cache.repairing(lambda: fit_motion(trajectories, frames, position))
        with videos.cache.working_on(file), write_archive(file, KIND) as writer:
            writer.add(arrays)
        return file, arrays

    def _sample(self) -> tuple[dict[str, Footage], int]:
        """Choose the videos on which the vocabulary is fitted. No other video is read.

        Returns:
            The chosen videos by the keys of their features, and their total frames.
        """
        checked = self._videos.work_on_all(
            TRAJECTORIES,
            lambda video: (video.features_key(0), video.frames),
            [footage for footage in self._order if footage not in self._videos.failed],
        )
        sample: dict[str, Footage] = {}
        total = 0
        for footage, (key, frames) in checked:
            if key not in sample:
                sample[key], total = footage, total + frames
            if total >= (SAMPLED_FRAMES if len(sample) >= SAMPLED_VIDEOS else self._enough_frames):
                break
        if not sample:
            raise InputError("No video could be read, so there is nothing to work on.")
        return sample, total
