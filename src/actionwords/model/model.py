"""The class `Model`, which applies a trained model's file to new videos."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.classify.decision import plain_labels
from actionwords.classify.fusion import fuse_vectors
from actionwords.errors import InputError, VideoWarning
from actionwords.features.extraction import add_clip
from actionwords.features.shard import Shard, temporary_shards
from actionwords.model.file import File, ModelFile
from actionwords.model.timeline import open_timeline
from actionwords.support.machine import video_threads
from actionwords.support.storage import Writer
from actionwords.support.threads import in_order
from actionwords.video.clip import Clip


class Model(ModelFile):
    """A classifier that the target `models` wrote. It scores videos exactly as the workflow does.

    Args:
        path: the model's file.
        plugins: the plugins that the model was trained with, since the file holds no code.
        vectors: a table with a row for each new video, if it was trained with one.
        network: the folder of its pretrained network, if that is not to come from the hub; or a
            list of folders, in any order, if it has several networks.
        fps: the frame rate of videos that state none.
        any_rate: also score videos that are much slower than the training videos.
        accept_edits: use plugins whose code has changed since training.

    Attributes:
        classes: the labels, in the order of the scores.
        about: the file's header, as docs/formats.md describes it.

    Example:
        >>> model = Model("model.npz")
        >>> [label for label, score in model.labels(model.scores("wave.avi"))]
        ['right']
        >>> model.encode("wave.avi").shape
        (108,)
    """

    def encode(self, video: File, boxes: File | None = None) -> np.ndarray:
        """Compute a video's vector, (values,): its channels side by side, normalised together.

        The target `vectors` holds the same vector. A video without features gets zeros.
        """
        vectors, _ = self._vectors(video, boxes, range(len(self.header.channels)))
        return fuse_vectors(
            [vector[None] for vector in vectors.values()], self.header.kernels[0].order
        )[0]

    def scores(self, video: File, boxes: File | None = None) -> np.ndarray | None:
        """Compute a video's score for each class, (classes,).

        A video without features is scored as in the report. Only a model of format 1 gives None
        for such a video.
        """
        kernels = {k: self.header.kernels[k] for k in self.classifiers.weights}
        used = [i for kernel in kernels.values() for i in kernel.channels]
        vectors, feature_count = self._vectors(video, boxes, used)
        if not feature_count and self.about["version"] == 1:
            return None
        if not feature_count:
            warnings.warn(
                f"{video} has no features: it is static or too short.", VideoWarning, stacklevel=2
            )
        fused = {
            k: fuse_vectors([vectors[i][None] for i in kernel.channels], kernel.order)
            for k, kernel in kernels.items()
        }
        return self.classifiers.scores(fused)[0]

    def probabilities(self, scores: np.ndarray) -> np.ndarray | None:
        """Turn a video's scores into probabilities, (classes,); None without calibration."""
        return self.calibration.probabilities(scores[None])[0] if self.calibration else None

    def labels(self, scores: np.ndarray) -> list[tuple[str, float]]:
        """Choose a video's labels from its scores, and return each with its score.

        There is one label, or with multi-label data any number of them, the likeliest first.
        """
        if calibration := self.calibration:
            [chosen], [order] = (
                calibration.labels(scores[None]),
                calibration.probabilities(scores[None]),
            )
        else:
            fused, order = len(self.header.kernels) > 1, scores
            [chosen] = plain_labels(scores[None], self.header.multi_label, fused)
        ranked = np.argsort(-order, kind="stable")
        return [(self.classes[j], float(scores[j])) for j in ranked if chosen[j]]

    def detect(self, video: File) -> list[tuple[str, float, float, float]]:
        """Find a recording's bouts, each with label, start and end in seconds, and probability."""
        with open_timeline(self, video) as timeline:
            return [(self.classes[int(j)], a, b, p) for j, a, b, p in timeline.bouts.tolist()]

    def _vectors(
        self, video: File, boxes: File | None, channels: Iterable[int]
    ) -> tuple[dict[int, np.ndarray], int]:
        """Compute a video's vector in some channels, by their numbers, and count its features."""
        header, wanted = self.header, {i: self.header.channels[i] for i in channels}
        if header.for_recordings:
            raise InputError(
                f"{self.path} finds bouts in long recordings. Use `actionwords detect`."
            )
        if bool(boxes) != header.boxes:
            raise InputError(
                f"The model was trained {'with' if header.boxes else 'without'} boxes "
                f"around people, so {'give' if header.boxes else 'leave out'} the boxes here too."
            )
        preparation = self.prepare(video, whole=True)[0]
        clip = Clip(video, preparation, boxes, threads=video_threads())
        sources = {channel.source for channel in wanted.values()}
        # The features pass through files, so that they are capped and quantised as in training.
        with ExitStack() as stack:
            shards: dict[int, list[Shard]] = {}
            for i in self.needed(wanted):
                write = partial(self._extract, i, clip, shards)
                shards[i] = stack.enter_context(temporary_shards(header.sources[i].steps, write))
            # Channels run side by side, and BLAS gets the cores that they leave.
            with threadpool_limits(max(clip.threads // len(wanted), 1)):
                encoded = in_order(partial(self._vector, shards), wanted, clip.threads)
                vectors = dict(zip(wanted, encoded, strict=True))
            return vectors, sum(level.videos[""]["found"] for i in sources for level in shards[i])

    def _vector(self, shards: Mapping[int, list[Shard]], number: int) -> np.ndarray:
        """Compute one channel's vector from the shards that hold each source's features."""
        (reader, represent), source = self.channel(number), self.header.channels[number].source

        def encode(mirror: int) -> np.ndarray:
            return represent(replace(reader, mirror=mirror).rows(shards[source], ""))

        return represent.normalisation.with_mirror(encode, reader.mirror)

    def _extract(
        self, index: int, clip: Clip, earlier: Mapping[int, list[Shard]], shard: Writer, step: int
    ) -> None:
        """Store one source's features of a clip. `earlier` holds earlier sources' shards."""
        (extractor, descriptors), cap = self.sources[index], self.header.sources[index].cap
        clip = replace(clip, step=step)
        if descriptors:
            from actionwords.learning.described import add_described  # slow to import

            add_described(shard, "", clip, extractor, list(extractor.descriptors), descriptors, cap)
        else:
            guide = self.header.sources[index].guide
            add_clip(shard, "", clip, extractor, cap, None if guide is None else earlier[guide][0])
