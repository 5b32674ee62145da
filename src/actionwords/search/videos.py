"""What all searches share: reading many videos through the cache, and ranking their hits."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from actionwords.errors import InputError, VideoWarning
from actionwords.features.extractor import Extractor
from actionwords.index.search import Query, search
from actionwords.index.stored import Index
from actionwords.model.cache import Cache
from actionwords.model.cached_video import Advance, CachedVideo, Extraction
from actionwords.model.file import CHECKED_SIDE, File
from actionwords.study.dataset import DEFAULT_PER_SECOND, DEFAULTS
from actionwords.video.clip import ASSUMED_RATE
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, check_size

#: Videos are prepared, capped in their trajectories a second, and checked at the same small size as
#: for a detector with default settings. So `detect` and `find` use the same files in the cache.
PREPARATION = Preparation(None, DEFAULTS["own"]["short_side"], DEFAULTS["own"]["max_fps"])
Result = TypeVar("Result")


class Hit(NamedTuple):
    """A span of a video, in seconds, and how well it matches a query, from -1 to 1."""

    path: str
    start: float
    end: float
    score: float


class Videos:
    """The videos to be searched. A video that cannot be read is reported once, and then left out.

    Args:
        paths: the videos. A file that is named twice, or through a link, counts once.
        progress: makes the progress callback for the work on a video, given the video's path.
        report: is given the error of each video that cannot be read.

    Attributes:
        readable: the paths of the videos that have not failed so far.
        failed: the paths of the other videos.
        cache: the cache of features and indexes, which `detect` uses too.
    """

    def __init__(
        self,
        paths: Iterable[File],
        progress: Callable[[str], Advance] = lambda _: lambda *_: None,
        report: Callable[[Exception], object] = lambda error: warnings.warn(
            str(error), VideoWarning, stacklevel=2
        ),
    ) -> None:
        by_place: dict[str, str] = {}
        for path in paths:
            by_place.setdefault(os.path.realpath(path), str(path))
        self.readable, self.cache = list(by_place.values()), Cache()
        self.failed: list[str] = []
        self.progress, self._report = progress, report

    def open(self, path: str, extractor: Extractor, stack: ExitStack) -> CachedVideo:
        """Check a video, and give access to an extractor's features of it, under the number 0."""
        extraction = Extraction(_prepare, {0: extractor}, {}, DEFAULT_PER_SECOND)
        return CachedVideo(path, extraction, self.cache, stack, self.progress(path))

    def work_on(
        self, path: str, extractor: Extractor, work: Callable[[CachedVideo], Result]
    ) -> Result:
        """Open any one video with an extractor's features, and return what `work` makes of it."""
        with self.cache.working_on(path), ExitStack() as stack:
            return self.cache.repairing(lambda: work(self.open(path, extractor, stack)))

    def work_on_all(
        self,
        extractor: Extractor,
        work: Callable[[CachedVideo], Result],
        paths: Iterable[str] | None = None,
    ) -> Iterator[tuple[str, Result]]:
        """Yield the path and the result of `work_on` for each of `paths`, by default all."""
        with self.cache.working_on(self.cache.folder):  # reports an unusable cache only once
            pass
        for path in list(self.readable if paths is None else paths):
            try:
                result = self.work_on(path, extractor, work)
            except (InputError, OSError) as error:
                self.readable.remove(path)
                self.failed.append(path)
                self._report(error)
            else:
                yield path, result


def ranked_hits(
    query: Query,
    indexes: Iterable[tuple[str, Index]],
    excluded: tuple[str, float, float] | None = None,
) -> list[Hit]:
    """Search the observed time of several videos, and list all hits, the best first.

    Args:
        indexes: each video's path, and its index (a feature vector for each time step).
        excluded: a video's path, and a start and an end in seconds, that no hit may overlap.
    """
    hits = []
    for path, index in indexes:
        searchable = index.observed.copy()
        if excluded and os.path.realpath(path) == os.path.realpath(excluded[0]):
            searchable &= ~overlapping_steps(index, *excluded[1:])
        spans, scores = search(query, index.vectors[0], searchable)
        rows = np.column_stack([index.edges[spans], scores]).tolist()
        hits += [Hit(path, *row) for row in rows]
    return sorted(hits, key=lambda hit: -hit.score)


def overlapping_steps(index: Index, start: float, end: float) -> np.ndarray:
    """Mark the time steps of a video that overlap a span in seconds: (time steps,) bool."""
    edges = index.edges.round(3)  # as they are printed, so that a hit can serve as an example
    return (edges[1:] > start) & (edges[:-1] < end)


def _prepare(video: File, examine: Callable[[File, Preparation], Probe]) -> tuple[Preparation, int]:
    """Check a video, warn of its faults, and return its preparation and its number of frames."""
    probed = examine(video, replace(PREPARATION, short_side=CHECKED_SIDE))
    check_size(video, probed.size, PREPARATION)
    notes = [f"{fault}." for fault in probed.faults]
    if not probed.rate:
        notes.append(f"{video} states no frame rate, so it is taken to be {ASSUMED_RATE}.")
    for note in notes:
        warnings.warn(note, VideoWarning, stacklevel=2)
    return PREPARATION, probed.frames
