"""Extracting and caching the features and per-step vectors that a model needs of a recording."""

import hashlib
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.pieces import STEP, Piece, add_recording, describe_piece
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
from actionwords.index.windows import StoredFeatures, View, WindowChannel
from actionwords.model.cache import Cache
from actionwords.model.file import File, ModelFile
from actionwords.recipes.methods import component
from actionwords.revisions.code_digests import code_digest, module_file
from actionwords.revisions.components import stage_code
from actionwords.support.machine import video_threads
from actionwords.support.plain_data import dump
from actionwords.support.storage import Archive, read_json, under, write_json
from actionwords.video.clip import Clip
from actionwords.video.pictures import video_digest
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, probe

#: A progress callback. It receives the name of the task, the number of frames that were finished
#: since the last call, and the approximate number of frames in all.
Advance = Callable[[str, int, int], object]
Opened = TypeVar("Opened", bound=Archive)
PER_SECOND = 1500  # the most features that a model of clips keeps for each second
SCENE = -1  # stands for the `Scene` features among the numbers of a model's sources


class Recording:
    """A new recording, with the features that some of a model's kernels need.

    A kernel is the group of feature channels (descriptor types) that one classifier sees.

    Creating it checks the video, and extracts the features that are not in the cache yet.

    Args:
        kernels: the numbers of those kernels.
        stack: closes the cache files that are opened.

    Attributes:
        clip: the recording as the extractors see it.
        digest: a digest of the contents of the recording's file.
        frames: the approximate number of frames of `clip`.
        views: the recording's features as each kernel sees them, by the kernel's number.
        bare_index: the times and status of the recording's time steps, without feature vectors.
    """

    def __init__(
        self,
        model: ModelFile,
        video: File,
        kernels: Collection[int],
        cache: Cache,
        stack: ExitStack,
        advance: Advance,
    ) -> None:
        self._model, self._cache, self._stack, self._advance = model, cache, stack, advance
        advance("checking the video", 0, 1)
        self._stamp, self.digest = stamp(video), ""
        preparation, self.frames = model.prepare(video, self._probe)
        self.clip, header = Clip(video, preparation), model.header
        self._per_second = header.per_second if header.for_recordings else PER_SECOND
        channels = [number for kernel in kernels for number in header.kernels[kernel].channels]
        self._extractors: dict[int, Extractor] = {
            number: model.sources[number][0] for number in model.needed(channels)
        }
        self._extractors[SCENE] = Scene()
        shards = self._features()
        features = {
            number: StoredFeatures(shards[number], "", extractor.embeds)
            for number, extractor in self._extractors.items()
        }
        self.views = {kernel: self._view(kernel, features) for kernel in kernels}
        self.bare_index = index_of_scenes(features[SCENE].times, shards[SCENE], "")

    def index(self) -> Index:
        """Return the recording's index: a compact feature vector for each time step.

        Vectors that are not in the cache yet are computed and stored there.
        """
        files = {kernel: self._index_file(kernel) for kernel in self.views}
        stored = {kernel: self._open(IndexFile, file) for kernel, file in files.items()}
        vectors = {kernel: file.read("", [0]).vectors[0] for kernel, file in stored.items() if file}
        missing = {kernel: view for kernel, view in self.views.items() if kernel not in vectors}
        if missing:
            self._advance("indexing", 0, self.frames)
            vectors |= index_vectors(
                missing,
                self._model.axes,
                lambda steps: self._advance("indexing", steps * STEP, self.frames),
            )
        for kernel in missing:
            with write_indexes(files[kernel]) as file:
                add_index(file, "", replace(self.bare_index, vectors={0: vectors[kernel]}))
        return replace(self.bare_index, vectors=vectors)

    def _probe(self, video: File, preparation: Preparation) -> Probe:
        """Check a video by decoding all of it, and digest it, unless both results are cached."""
        code = code_digest(module_file(probe.__module__))
        place = str(Path(video).resolve()), self._stamp
        file = self._cache.file("check", place, asdict(preparation), code)
        try:
            known = read_json(file)
        except (InputError, FileNotFoundError):
            known = {"probe": asdict(probe(video, preparation)), "digest": video_digest(video)}
            self._check_unchanged(video)
            write_json(file, known)
        self.digest = known["digest"]
        return Probe(**known["probe"])

    def _features(self) -> dict[int, Shard]:
        """Open the cached feature file of each extractor, by the extractor's number.

        Features that are not cached yet are extracted first, in a single pass over the recording.
        """
        files = {source: self._features_file(source) for source in self._extractors}
        shards = {
            source: shard for source, file in files.items() if (shard := self._open(Shard, file))
        }
        missing = {source: self._extractors[source] for source in files if source not in shards}
        if not missing:
            return shards

        def describe(piece: Piece) -> list[tuple[Rows, int]]:
            described: dict[int, tuple[Rows, int]] = {}
            for source, extractor in missing.items():
                trajectories, lag = None, 0.0
                if (guide := self._guide(source)) is not None:
                    lag, chunk = self._extractors[guide].lag, f"/{piece.number}/"
                    trajectories = (
                        described[guide][0] if guide in described else shards[guide].group(chunk)
                    )
                described[source] = describe_piece(
                    piece, extractor, self._per_second, trajectories, lag
                )
            return list(described.values())

        def advance(frames: int) -> None:
            self._advance("finding features", frames, self.frames)

        advance(0)
        with ExitStack() as writing:
            # Pieces run side by side, on one thread each.
            writing.enter_context(threadpool_limits(1))
            writing.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
            for extractor in missing.values():
                extractor.prepare_for_threads()
            writers = [writing.enter_context(write_shard(files[source])) for source in missing]
            extractors = list(missing.values())
            add_recording(writers, "", self.clip, extractors, describe, video_threads(), advance)
            self._check_unchanged(self.clip.path)
        return shards | {
            source: self._stack.enter_context(Shard(files[source])) for source in missing
        }

    def _view(self, kernel: int, features: dict[int, StoredFeatures]) -> View:
        model, numbers = self._model, self._model.header.kernels[kernel].channels
        first_source = features[model.header.channels[numbers[0]].source]
        channels = [
            WindowChannel(features[model.header.channels[channel].source], *model.channel(channel))
            for channel in numbers
        ]
        return View(
            channels, model.header.for_recordings and not first_source.embeds, model.header.detector
        )

    def _guide(self, source: int) -> int | None:
        return None if source == SCENE else self._model.header.sources[source].guide

    def _features_file(self, source: int) -> Path:
        extractor, guide = self._extractors[source], self._guide(source)
        return self._cache.file(
            "features",
            self.digest,
            asdict(self.clip.preparation),
            [dump(code, keyed=True) for code in (component(extractor), stage_code("extract"))],
            extractor.fingerprint([]),
            None if extractor.embeds else self._per_second,
            None if guide is None else self._features_file(guide).name,
        )

    def _index_file(self, kernel: int) -> Path:
        """Return the path at which one kernel's vectors for each time step are cached.

        A kernel is the group of feature channels (descriptor types) that one classifier sees. The
        file's name depends on the codebooks and the PCA projections. No label shapes those, so a
        model that is retrained on other labels of the same recordings uses the same file.
        """
        model, learned, channels = self._model, hashlib.sha256(), []
        prefixes = [f"index/{kernel}/"]
        for number in model.header.kernels[kernel].channels:
            channel, prefixes = model.header.channels[number], [*prefixes, f"channels/{number}/"]
            encoder = dump(model.encoder_code(number), keyed=True)
            features = self._features_file(channel.source).name
            channels.append([asdict(replace(channel, source=0)), encoder, features])
        for prefix in prefixes:
            for _, array in sorted(under(prefix, model.arrays).items()):
                learned.update(array.tobytes())
        return self._cache.file(
            "index", channels, learned.hexdigest(), stage_code("indexing").revision
        )

    def _open(self, kind: Callable[[Path], Opened], file: Path) -> Opened | None:
        """Open a cache file, or return None if the file is missing or damaged."""
        with suppress(InputError, FileNotFoundError):
            self._stack.push(opened := kind(file))
            return opened
        return None

    def _check_unchanged(self, video: File) -> None:
        if stamp(video) != self._stamp:
            raise InputError(
                f"{video} changed while it was read. Wait until it is fully recorded or copied, "
                "and run the same command again."
            )
