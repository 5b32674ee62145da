"""Extracting a video's features and indexing it, each only once.

The results are kept in the cache. None of this needs a model, so `detect` and `find` share it.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from actionwords.encoding.pca import Projection
from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.passes import shared_passes
from actionwords.features.pieces import STEP, Piece, describe_piece
from actionwords.features.regions import RegionJob, add_regions
from actionwords.features.scene import Scene
from actionwords.features.shard import Shard, write_shard
from actionwords.index.stored import (
    Index,
    IndexFile,
    add_index,
    index_of_scenes,
    index_vectors,
    write_indexes,
)
from actionwords.index.windows import StoredFeatures, View
from actionwords.model.cached_check import CachedCheck
from actionwords.model.file import File
from actionwords.recipes.methods import component
from actionwords.revisions.components import stage_code
from actionwords.support.digests import digest
from actionwords.support.machine import video_threads
from actionwords.support.plain_data import dump
from actionwords.support.storage import Archive
from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe

#: A progress callback. It receives the name of the task, the number of frames that were finished
#: since the last call, and the approximate number of frames in all.
Advance = Callable[[str, int, int], object]
Opened = TypeVar("Opened", bound=Archive)
SCENE = -1  # stands for the `Scene` features among the numbers of the extractors


class Extraction(NamedTuple):
    """Says which features to extract from a video.

    Attributes:
        prepare: chooses how a video's frames are cropped, resized and resampled, and estimates
            their number. It is given the video, and a function that checks a video as `probe` does.
        extractors: the feature extractors, such as iDT or a pretrained network, each with a number.
        guides: for the number of an extractor that pools its features where trajectories lie, the
            number of the extractor of those trajectories, which must come earlier in `extractors`.
        per_second: the greatest number of local features to keep for each second, or None for all.
    """

    prepare: Callable[[File, Callable[[File, Preparation], Probe]], tuple[Preparation, int]]
    extractors: Mapping[int, Extractor]
    guides: Mapping[int, int | None]
    per_second: int | None


class CachedVideo:
    """A video whose features and index are read from the cache, or computed and stored there.

    Create it within `CachedCheck.open`. Its features are extracted when they are first needed.

    Args:
        check: the check of the video's file, which all regions of that file share.
        stack: closes the cache files that are opened.

    Attributes:
        clip: the video as the extractors see it.
        digest: a digest of the contents of the video's file.
        frames: the approximate number of frames of `clip`.
    """

    def __init__(
        self, check: CachedCheck, extraction: Extraction, stack: ExitStack, advance: Advance
    ) -> None:
        self._check, self._cache, self._stack, self._advance = check, check.cache, stack, advance
        self._extractors = {**extraction.extractors, SCENE: Scene()}
        self._guides, self._per_second = extraction.guides, extraction.per_second
        self._open_shards: dict[int, Shard] = {}
        advance("checking the video", 0, 1)
        preparation, self.frames = extraction.prepare(check.video, check.probe)
        self.clip = Clip(check.video, preparation, decoder=check.decoder)
        self.digest = check.digest

    @cached_property
    def features(self) -> dict[int, StoredFeatures]:
        """The video's stored features, by the number of their extractor."""
        return {
            number: StoredFeatures(self._shards[number], "", extractor.embeds)
            for number, extractor in self._extractors.items()
        }

    @cached_property
    def bare_index(self) -> Index:
        """The times and status of the video's time steps, without feature vectors."""
        return index_of_scenes(self.features[SCENE].times, self._shards[SCENE], "")

    def features_file(self, source: int) -> Path:
        """Return the path at which the features of the extractor with this number are cached."""
        return self._cache.file("features", self.features_key(source))

    def features_key(self, source: int) -> str:
        """Digest all that an extractor's features depend on, without marking them as used."""
        extractor, guide = self._extractors[source], self._guides.get(source)
        # Different limits on the size share a file if they give this video the same size.
        side = min(self.clip.preparation.size(self._check.probed.size))
        return digest(
            self.digest,
            asdict(replace(self.clip.preparation, short_side=side, min_side=side)),
            [dump(code, keyed=True) for code in (component(extractor), stage_code("extract"))],
            extractor.fingerprint([]),
            None if extractor.embeds else self._per_second,
            None if guide is None else self.features_key(guide),
        )

    def cached_index(
        self,
        decided_by: Mapping[int, object],
        view: Callable[[int], View],
        axes: Mapping[int, Projection],
    ) -> Index:
        """Return the video's index: a compact feature vector for each time step and each view.

        A view is one way of encoding the video, and has a number. If the vectors of all views are
        in the cache, no features are read. Otherwise the missing ones are computed and stored.

        Args:
            decided_by: for each view, all values that its vectors depend on.
            view: makes the view with a given number.
            axes: for each view, the projection that makes its vectors compact.
        """
        revision = stage_code("indexing").revision
        files = {n: self._cache.file("index", values, revision) for n, values in decided_by.items()}
        stored = {
            number: opened.read("", [0])
            for number, file in files.items()
            if (opened := self._open(IndexFile, file))
        }
        vectors = {number: index.vectors[0] for number, index in stored.items()}
        missing = {number: view(number) for number in files if number not in stored}
        if not missing:
            return replace(next(iter(stored.values())), vectors=vectors)
        self._advance("indexing", 0, self.frames)
        vectors |= index_vectors(
            missing, axes, lambda steps: self._advance("indexing", steps * STEP, self.frames)
        )
        for number in missing:
            with write_indexes(files[number]) as file:
                add_index(file, "", replace(self.bare_index, vectors={0: vectors[number]}))
        return replace(self.bare_index, vectors=vectors)

    @property
    def _shards(self) -> dict[int, Shard]:
        """The open feature file of each extractor, by the extractor's number.

        Features that are not cached yet are extracted first.
        """
        if len(self._open_shards) < len(self._extractors):
            self.extract_together([self])
        return self._open_shards

    @staticmethod
    def extract_together(regions: Sequence["CachedVideo"]) -> None:
        """Extract the features that some regions of one video lack, in a single pass over it.

        The regions must be prepared in the same way, apart from their crops and sizes.
        """
        first, jobs = regions[0], []

        def advance(frames: int) -> None:
            first._advance("finding features", frames, first.frames)

        with ExitStack() as writing:
            # Two regions with the same rectangle have the same files, which are written once.
            for region in {region.features_key(SCENE): region for region in regions}.values():
                if missing := region._open_cached_shards():
                    files = [write_shard(region.features_file(source)) for source in missing]
                    writers = list(map(writing.enter_context, files))
                    extractors, describe = [*missing.values()], partial(region._describe, missing)
                    jobs.append(RegionJob(writers, "", region.clip, extractors, describe))
            if jobs:
                advance(0)
                # Pieces run side by side, on one thread each.
                writing.enter_context(threadpool_limits(1))
                writing.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
                for extractor in (extractor for job in jobs for extractor in job.extractors):
                    extractor.prepare_for_threads()
                add_regions(jobs, video_threads(), advance)
                first._check.require_unchanged()
        for region in regions:
            for source in region._extractors.keys() - region._open_shards.keys():
                shard = Shard(region.features_file(source))
                region._open_shards[source] = region._stack.enter_context(shard)

    def _open_cached_shards(self) -> dict[int, Extractor]:
        """Open the cached feature files, and return the extractors that have no such file."""
        for source in self._extractors.keys() - self._open_shards.keys():
            if shard := self._open(Shard, self.features_file(source)):
                self._open_shards[source] = shard
        extractors = self._extractors.items()
        return {source: made for source, made in extractors if source not in self._open_shards}

    def _describe(
        self, extractors: Mapping[int, Extractor], piece: Piece
    ) -> list[tuple[Rows, int]]:
        """Run some extractors, given by their numbers, on one piece (up to 300 frames) of video."""
        described: dict[int, tuple[Rows, int]] = {}
        for sources in shared_passes(extractors):
            trajectories, lag = None, 0.0
            if (guide := self._guides.get(sources[0])) is not None:
                lag = self._extractors[guide].lag
                trajectories = (
                    described[guide][0]
                    if guide in described
                    else self._open_shards[guide].group(f"/{piece.number}/")
                )
            group = [extractors[source] for source in sources]
            tables = describe_piece(piece, group, self._per_second, trajectories, lag)
            described |= zip(sources, tables, strict=True)
        return [described[source] for source in extractors]

    def _open(self, kind: Callable[[Path], Opened], file: Path) -> Opened | None:
        """Open a cache file, or return None if the file is missing or damaged."""
        with suppress(InputError, FileNotFoundError):
            self._stack.push(opened := kind(file))
            return opened
        return None
