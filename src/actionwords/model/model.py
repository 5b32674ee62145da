"""The class `Model`, which applies a trained model's file to new videos."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.classify.decision import plain_labels
from actionwords.classify.fusion import fuse_vectors
from actionwords.errors import InputError, VideoWarning
from actionwords.features.extraction import Output, add_clip, add_guided_clip
from actionwords.features.passes import shared_passes
from actionwords.features.shard import Shard, temporary_shards
from actionwords.model.file import File, ModelFile
from actionwords.model.timeline import open_timeline
from actionwords.support.machine import video_threads
from actionwords.support.storage import Writer
from actionwords.support.threads import in_order
from actionwords.video.clip import Clip
from actionwords.video.region import Region

NO_FEATURES = "has no features: it is static or too short."


class Model(ModelFile):
    """A trained model, which scores new videos exactly as the workflow does.

    Args:
        path: the model's file, which `actionwords train` or the workflow's target `models` wrote.
        plugins: the plugins that the model was trained with, since the file holds no code.
        vectors: a table with a feature vector for each new video, if the model was trained on such
            a table.
        network: the folder of its pretrained network, if that is not to come from the Hugging Face
            Hub; or a list of folders, in any order, if it has several networks.
        fps: the frames per second of videos that state no frame rate.
        any_rate: also score videos whose frame rate is much lower than that of the training videos.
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
        """Compute a video's feature vector, (values,), concatenated over all descriptor types.

        The parts are normalised together. The workflow's target `vectors` holds the same vector. A
        video without features gets zeros.
        """
        vectors, _ = self._vectors(video, boxes, range(len(self.header.channels)))
        return fuse_vectors(
            [vector[None] for vector in vectors.values()], self.header.kernels[0].order
        )[0]

    def scores(self, video: File, boxes: File | None = None) -> np.ndarray | None:
        """Compute a video's score for each class, (classes,).

        A video without features, such as a static one, gets a warning and the score of an all-zero
        vector. Only a model of the oldest file format (1) gives None for such a video.
        """
        kernels = {number: self.header.kernels[number] for number in self.classifiers.weights}
        used = [channel for kernel in kernels.values() for channel in kernel.channels]
        vectors, feature_count = self._vectors(video, boxes, used)
        if not feature_count and self.about["version"] == 1:
            return None
        if not feature_count:
            warnings.warn(f"{video} {NO_FEATURES}", VideoWarning, stacklevel=2)
        fused = {
            number: fuse_vectors(
                [vectors[channel][None] for channel in kernel.channels], kernel.order
            )
            for number, kernel in kernels.items()
        }
        return self.classifiers.scores(fused)[0]

    def probabilities(self, scores: np.ndarray) -> np.ndarray | None:
        """Turn a video's scores into probabilities, (classes,).

        The result is None if the model stores no map from scores to probabilities, because it was
        trained with `calibrate: false` or has the oldest file format (1).
        """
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
        return [
            (self.classes[class_number], float(scores[class_number]))
            for class_number in ranked
            if chosen[class_number]
        ]

    def detect(
        self, video: File, region: Region | None = None
    ) -> list[tuple[str, float, float, float]]:
        """Find the bouts in a long recording: the stretches of time in which a class is active.

        Each bout is a tuple of its label, its start and end in seconds, and its mean probability.

        Args:
            region: the part of the picture to use, in place of the model's own crop.
        """
        with open_timeline(self, video, region=region) as timeline:
            return [
                (self.classes[int(class_number)], start, end, probability)
                for class_number, start, end, probability in timeline.bouts.tolist()
            ]

    def _vectors(
        self, video: File, boxes: File | None, channels: Iterable[int]
    ) -> tuple[dict[int, np.ndarray], int]:
        """Compute a video's vector in each of some feature channels (descriptor types).

        The result is the vectors by the channel's number, and the number of features that were
        found.
        """
        header, wanted = self.header, {number: self.header.channels[number] for number in channels}
        if header.for_recordings:
            raise InputError(
                f"{self.path} finds bouts in long recordings. Use `actionwords detect`."
            )
        if bool(boxes) != header.boxes:
            raise InputError(
                f"The model was trained {'with' if header.boxes else 'without'} boxes around "
                f"people, so {'give' if header.boxes else 'leave out'} the boxes here too "
                "(--boxes on the command line, or the argument `boxes` in Python)."
            )
        preparation = self.prepare(video, whole=True)[0]
        clip = Clip(video, preparation, boxes, threads=video_threads())
        sources = {channel.source for channel in wanted.values()}
        # The features pass through files, so that they are capped and quantised as in training.
        with ExitStack() as stack:
            shards: dict[int, list[Shard]] = {}
            for numbers in self._passes(self.needed(wanted)):
                write = partial(self._extract, numbers, clip, shards)
                files = temporary_shards(header.sources[numbers[0]].steps, write, len(numbers))
                shards |= zip(numbers, stack.enter_context(files), strict=True)
            # Channels run side by side, and BLAS gets the cores that they leave.
            with threadpool_limits(max(clip.threads // len(wanted), 1)):
                encoded = in_order(partial(self._vector, shards), wanted, clip.threads)
                vectors = dict(zip(wanted, encoded, strict=True))
            return vectors, sum(
                level.videos[""]["found"] for number in sources for level in shards[number]
            )

    def _vector(self, shards: Mapping[int, list[Shard]], number: int) -> np.ndarray:
        """Encode a video's features in one feature channel (a descriptor type, such as HOG).

        `shards` holds the files of the video's features, by the number of their extractor.
        """
        (reader, represent), source = self.channel(number), self.header.channels[number].source

        def encode(mirror: int) -> np.ndarray:
            return represent(replace(reader, mirror=mirror).rows(shards[source], ""))

        return represent.normalisation.with_mirror(encode, reader.mirror)

    def _passes(self, numbers: Sequence[int]) -> list[list[int]]:
        """Group the numbers of some feature sources, so that each group shares one pass."""
        sources = self.header.sources
        groups = shared_passes({number: self.sources[number][0] for number in numbers})
        passes = []
        for group in groups:
            has_same_steps = len({tuple(sources[number].steps) for number in group}) == 1
            is_learned = any(sources[number].descriptors for number in group)
            passes += [group] if has_same_steps and not is_learned else [[n] for n in group]
        return passes

    def _extract(
        self,
        numbers: Sequence[int],
        clip: Clip,
        earlier: Mapping[int, list[Shard]],
        shards: Sequence[Writer],
        step: int,
    ) -> None:
        """Run the extractors of one pass on a clip, and write the features of each to its shard.

        Every `step`-th frame is used. `earlier` holds the feature files of the extractors that have
        already run, since a network may be pooled along their trajectories.
        """
        outputs = [
            Output(shard, self.sources[number][0], self.header.sources[number].cap)
            for shard, number in zip(shards, numbers, strict=True)
        ]
        clip, guide = replace(clip, step=step), self.header.sources[numbers[0]].guide
        extractor, descriptors = self.sources[numbers[0]]
        if descriptors:
            from actionwords.learning.described import add_described  # slow to import

            columns = list(extractor.descriptors)
            add_described(shards[0], "", clip, extractor, columns, descriptors, outputs[0].cap)
        elif guide is not None:
            add_guided_clip(outputs[0], "", clip, earlier[guide][0])
        else:
            add_clip(outputs, "", clip)
