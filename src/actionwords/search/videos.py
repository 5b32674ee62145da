"""What all searches share: reading many videos through the cache, and ranking their hits."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from actionwords.errors import InputError, VideoWarning
from actionwords.features.extractor import Extractor
from actionwords.index.search import Query, search
from actionwords.index.stored import Index
from actionwords.index.windows import StoredFeatures
from actionwords.model.cache import Cache
from actionwords.model.cached_check import CachedCheck
from actionwords.model.cached_video import Advance, CachedVideo, Extraction
from actionwords.model.file import CHECKED_SIDE, File
from actionwords.study.dataset import DEFAULT_PER_SECOND, DEFAULTS
from actionwords.video.clip import ASSUMED_RATE
from actionwords.video.faults import warn_of_faults
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, check_size

#: Videos are prepared, capped in their trajectories a second, and checked at the same small size as
#: for a detector with default settings. So `detect` and `find` use the same files in the cache.
PREPARATION = Preparation(None, DEFAULTS["own"]["short_side"], DEFAULTS["own"]["max_fps"])
CHECKED = replace(PREPARATION, short_side=CHECKED_SIDE)
Result = TypeVar("Result")


class Footage(NamedTuple):
    """A video file, or one rectangle of its picture.

    Attributes:
        crop: the rectangle's left, top, width and height in pixels, or None for the whole picture.
    """

    path: str
    crop: tuple[int, int, int, int] | None = None

    @classmethod
    def of(cls, video: "Footage | File") -> "Footage":
        """Take a path as the footage of its whole picture, and return footage as it is."""
        return video if isinstance(video, Footage) else cls(str(video))

    def resolved(self) -> "Footage":
        """Return the same footage under its file's real path, which is alike for all links."""
        return self._replace(path=os.path.realpath(self.path))


class Hit(NamedTuple):
    """A span of a video, in seconds, and how well it matches a query, from -1 to 1."""

    footage: Footage
    start: float
    end: float
    score: float

    @property
    def path(self) -> str:
        """The path of the video's file."""
        return self.footage.path


class _Region(CachedVideo):
    """A video or a region of it, which is tracked in one pass with the file's other regions."""

    other_regions: Iterable[CachedVideo] = ()

    @cached_property
    def features(self) -> dict[int, StoredFeatures]:
        """The stored features, by the number of their extractor."""
        if not self.features_file(0).exists():
            self.extract_together([self, *self.other_regions])
        return super().features


class Videos:
    """The videos to be searched. A video that cannot be read is reported once, and then left out.

    Args:
        videos: the videos. A file that is named twice, or through a link, counts once.
        progress: makes the progress callback for the work on a video, given that video.
        report: is given the error of each video that cannot be read.

    Attributes:
        readable: the videos that have not failed so far.
        failed: the error of each other video.
        cache: the cache of features and indexes, which `detect` uses too.
    """

    def __init__(
        self,
        videos: Iterable[Footage | File],
        progress: Callable[[Footage], Advance] = lambda _: lambda *_: None,
        report: Callable[[Exception], object] = lambda error: warnings.warn(
            str(error), VideoWarning, stacklevel=2
        ),
    ) -> None:
        by_place: dict[Footage, Footage] = {}
        for footage in map(Footage.of, videos):
            by_place.setdefault(footage.resolved(), footage)
        self.readable, self.cache = list(by_place.values()), Cache()
        self.failed: dict[Footage, Exception] = {}
        self.progress, self._report = progress, report

    def digest(self, footage: Footage) -> str:
        """Digest a video's file without decoding it. An unreadable file gives "", and no error."""
        with suppress(InputError, OSError), self.cache.working_on(footage.path):
            return CachedCheck(footage.path, self.cache).digest
        return ""

    def open(self, footage: Footage, extractor: Extractor, stack: ExitStack) -> CachedVideo:
        """Check a video, and give access to an extractor's features of it, under the number 0."""
        advance, check = self.progress(footage), CachedCheck(footage.path, self.cache)

        def open_region(region: Footage) -> _Region:
            prepare = partial(_prepare, replace(PREPARATION, crop=region.crop))
            extraction = Extraction(prepare, {0: extractor}, {}, DEFAULT_PER_SECOND)
            return _Region(check, extraction, stack, advance)

        def other_regions() -> Iterator[CachedVideo]:
            for other in self.readable:
                if other.path == footage.path and other != footage:
                    with suppress(InputError):  # it is reported when that region's turn comes
                        yield open_region(other)

        def open_video() -> _Region:
            opened = open_region(footage)
            opened.other_regions = other_regions()
            return opened

        return check.open(open_video, lambda opened: opened.features)

    def work_on(
        self, footage: Footage, extractor: Extractor, work: Callable[[CachedVideo], Result]
    ) -> Result:
        """Open any one video with an extractor's features, and return what `work` makes of it."""
        with self.cache.working_on(footage.path), ExitStack() as stack:
            return self.cache.repairing(lambda: work(self.open(footage, extractor, stack)))

    def work_on_all(
        self,
        extractor: Extractor,
        work: Callable[[CachedVideo], Result],
        chosen: Iterable[Footage] | None = None,
    ) -> Iterator[tuple[Footage, Result]]:
        """Yield each of the `chosen` videos, by default all, with its result from `work_on`."""
        with self.cache.working_on(self.cache.folder):  # reports an unusable cache only once
            pass
        for footage in list(self.readable) if chosen is None else chosen:
            try:
                result = self.work_on(footage, extractor, work)
            except (InputError, OSError) as error:
                self.readable.remove(footage)
                self.failed[footage] = error
                self._report(error)
            else:
                yield footage, result


def ranked_hits(
    query: Query,
    indexes: Iterable[tuple[Footage, Index]],
    excluded: tuple[Footage, float, float] | None = None,
) -> list[Hit]:
    """Search the observed time of several videos, and list all hits, the best first.

    Args:
        indexes: each video, and its index (a feature vector for each time step).
        excluded: a video, and a start and an end in seconds, that no hit may overlap.
    """
    hits = []
    for footage, index in indexes:
        searchable = index.observed.copy()
        if excluded and footage.resolved() == excluded[0].resolved():
            searchable &= ~overlapping_steps(index, *excluded[1:])
        spans, scores = search(query, index.vectors[0], searchable)
        rows = np.column_stack([index.edges[spans], scores]).tolist()
        hits += [Hit(footage, *row) for row in rows]
    return sorted(hits, key=lambda hit: -hit.score)


def overlapping_steps(index: Index, start: float, end: float) -> np.ndarray:
    """Mark the time steps of a video that overlap a span in seconds: (time steps,) bool."""
    edges = index.edges.round(3)  # as they are printed, so that a hit can serve as an example
    return (edges[1:] > start) & (edges[:-1] < end)


def _prepare(
    preparation: Preparation, video: File, examine: Callable[[File, Preparation], Probe]
) -> tuple[Preparation, int]:
    """Check a video, warn of its faults, and return its preparation and its number of frames."""
    probed = examine(video, CHECKED)
    check_size(video, probed.size, preparation)
    warn_of_faults(video, probed, ASSUMED_RATE)
    return preparation, probed.frames
