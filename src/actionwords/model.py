"""A trained classifier in one file, and its predictions."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.classify.decision import Calibration, plain_labels
from actionwords.classify.fusion import fuse_scores, fuse_vectors
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.errors import InputError, VideoWarning
from actionwords.features.channel import Channel
from actionwords.features.imported import IMPORTERS
from actionwords.features.preparation import Preparation
from actionwords.features.probe import probe
from actionwords.features.shard import Shard, add_video, temporary_shards
from actionwords.features.video import Clip
from actionwords.features.weights import locate, require_extra
from actionwords.methods import Methods, edits_of
from actionwords.model_format import KIND, VERSION, Method, Source, read_header
from actionwords.storage import Archive, Writer, damaged

File = Path | str
MOST_STEPS = 8


class Model:
    """A classifier that the target `models` wrote. It scores videos exactly as the workflow does.

    Args:
        path: its file.
        plugins: those that it was trained with, since the file holds no code.
        vectors: a table with a row for each new video, if it was trained with one.
        network: the folder of its pretrained network, if that is not to come from the hub.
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

    def __init__(
        self,
        path: File,
        plugins: Iterable[File] = (),
        *,
        vectors: File | None = None,
        network: File | None = None,
        fps: float | None = None,
        any_rate: bool = False,
        accept_edits: bool = False,
    ) -> None:
        with Archive(path, KIND, VERSION) as archive:
            self.about, self._arrays = archive.header, archive.group()
        self._path, self._any_rate, self._accept_edits = path, any_rate, accept_edits
        self._methods = Methods(Path(plugin).resolve() for plugin in plugins)
        try:
            self._header = header = read_header(self.about)
            self._sources = [self._source(each, vectors, network) for each in header.sources]
            calibration = self._group("calibration/")
            self._calibration = Calibration(**calibration) if calibration else None
            self._representations = [
                Representation(
                    Vocabulary.restore(self._group(f"channels/{i}/")),
                    self._make("encoder", each.encoder),
                    each.pooling,
                    each.normalisation,
                )
                for i, each in enumerate(header.channels)
            ]
            self._try()
        except InputError:
            raise
        except (TypeError, ValueError, LookupError, ArithmeticError):
            raise damaged(path, KIND) from None
        self.conditions = header.conditions
        trained = header.preparation
        self._preparation = replace(trained, stored=False, fps=fps or trained.fps)

    def encode(self, video: File, boxes: File | None = None) -> np.ndarray:
        """A video's vector, (values,): its channels side by side, normalised together.

        It is what the target `vectors` holds, and zeros for a video without features.
        """
        vectors, _ = self._vectors(video, boxes, range(len(self._header.channels)))
        return fuse_vectors(
            [each[None] for each in vectors.values()], self._header.kernels[0].order
        )[0]

    def scores(self, video: File, boxes: File | None = None) -> np.ndarray | None:
        """A video's score for each class, (classes,).

        One without features is scored as in the report. Only a model of format 1 gives None for it.
        """
        used = [
            i for i in range(len(self._header.channels)) if f"channels/{i}/weights" in self._arrays
        ]
        vectors, found = self._vectors(video, boxes, used)
        if not found and self.about["version"] == 1:
            return None
        if not found:
            warnings.warn(
                f"{video} has no features: it is static or too short.", VideoWarning, stacklevel=2
            )
        return self._scores(vectors)

    def probabilities(self, scores: np.ndarray) -> np.ndarray | None:
        """Each class's, (classes,), given a video's scores; None if the model is not calibrated."""
        return self._calibration.probabilities(scores[None])[0] if self._calibration else None

    def labels(self, scores: np.ndarray) -> list[tuple[str, float]]:
        """A video's class with its score; for multi-label data any number, the likeliest first."""
        if calibration := self._calibration:
            [chosen], [order] = (
                calibration.labels(scores[None]),
                calibration.probabilities(scores[None]),
            )
        else:
            fused, order = len(self._header.kernels) > 1, scores
            [chosen] = plain_labels(scores[None], self._header.multi_label, fused)
        ranked = np.argsort(-order, kind="stable")
        return [(self.classes[j], float(scores[j])) for j in ranked if chosen[j]]

    def _scores(self, vectors: Mapping[int, np.ndarray]) -> np.ndarray:
        """A kernel that training gave no weight has none stored, and needs no vectors."""
        scores = []
        for k, kernel in enumerate(self._header.kernels):
            used = [i for i in kernel.channels if f"channels/{i}/weights" in self._arrays]
            total = sum(vectors[i] @ self._arrays[f"channels/{i}/weights"] for i in used)
            filled = sum(vectors[i].any() for i in used)
            empty = self._arrays.get(f"kernels/{k}/empty", 0) * (not filled)
            intercept = self._arrays[f"kernels/{k}/intercept"]
            scores.append(total / max(filled, 1) ** (1 / kernel.order) + intercept + empty)
        return fuse_scores(scores, self._header.score_mean)

    def _vectors(
        self, video: File, boxes: File | None, channels: Iterable[int]
    ) -> tuple[dict[int, np.ndarray], int]:
        """Some channels' vectors by their numbers, and how many features there were."""
        header, wanted = self._header, {i: self._header.channels[i] for i in channels}
        if bool(boxes) != header.boxes:
            raise InputError(
                f"The model was trained {'with' if header.boxes else 'without'} boxes "
                "around people, so predict likewise."
            )
        clip, vectors = Clip(video, self._prepare(video), boxes), {}
        sources = {each.source for each in wanted.values()}
        guides = {guide for i in sources if (guide := header.sources[i].guide) is not None}
        # Through files, so that features are capped and quantised as in training.
        with ExitStack() as stack:
            shards: dict[int, list[Shard]] = {}
            for i in sorted(sources | guides):
                write = partial(self._extract, i, clip, shards)
                shards[i] = stack.enter_context(temporary_shards(header.sources[i].steps, write))
            for i, each in wanted.items():
                channel = Channel(each.columns, each.xyt, header.sources[each.source].cap)
                vectors[i] = self._representations[i](channel.rows(shards[each.source], ""))
                if each.mirror:
                    rows = replace(channel, mirror=each.mirror).rows(shards[each.source], "")
                    vectors[i] = each.normalisation.join(vectors[i], self._representations[i](rows))
            return vectors, sum(level.videos[""]["found"] for i in sources for level in shards[i])

    def _extract(
        self, index: int, clip: Clip, earlier: Mapping[int, list[Shard]], shard: Writer, step: int
    ) -> None:
        (extractor, descriptors), cap = self._sources[index], self._header.sources[index].cap
        clip = replace(clip, step=step)
        if descriptors:
            from actionwords.learning.described import add_described  # slow to import

            add_described(shard, "", clip, extractor, list(extractor.descriptors), descriptors, cap)
        elif (guide := self._header.sources[index].guide) is not None:
            add_video(
                shard, "", clip, extractor, extractor.guided(clip, earlier[guide][0], "", cap), None
            )
        else:
            add_video(shard, "", clip, extractor, extractor.stream(clip), cap)

    def _prepare(self, video: File) -> Preparation:
        """What brings a video to the size and frame rate of the training videos."""
        preparation, conditions = self._preparation, self.conditions
        if self._header.precomputed:
            return preparation
        shrunk = replace(preparation, crop=None, short_side=32) if conditions else preparation
        probed = probe(video, shrunk)
        for fault in probed.faults:
            warnings.warn(f"{fault}.", VideoWarning, stacklevel=4)
        if not conditions:
            return preparation
        if conditions.rates and not probed.rate:
            unknown = f"{video} states no frame rate, so it is taken to have the model's."
            warnings.warn(f"{unknown} --fps gives another.", VideoWarning, stacklevel=4)
        if not self._any_rate:
            conditions.check_rate(video, probed)
        return conditions.adapt(preparation, video, probed)

    def _source(
        self, source: Source, vectors: File | None, network: File | None
    ) -> tuple[Any, dict[str, Any]]:
        """Its extractor, and its descriptors of volumes by column."""
        features = source.features
        if source.columns:
            if not vectors:
                raise InputError(f"{self._path} needs the videos' vectors too: give --vectors.")
            extractor = self._make("features", replace(features, options={"file": str(vectors)}))
            if extractor.columns != source.columns:
                names = ", ".join(source.columns)
                raise InputError(f"{vectors} must have the columns of training: {names:.200}.")
        elif source.fingerprint:
            require_extra()
            if not (name := str(network or source.network)):
                raise InputError(f"{self._path} needs the folder of its network: give --network.")
            locate(name)  # so that its own error is not taken for a missing plugin's
            options = {**features.options, "network": name}
            extractor = self._make("features", replace(features, options=options))
            if extractor.fingerprint([]) != source.fingerprint:
                raise InputError(
                    f"The weights of {name} are not those that {self._path} was trained with. Give "
                    "a folder with those as --network, or train it again."
                )
        elif self._header.precomputed:
            extractor = IMPORTERS[features.name]()
        else:
            extractor = self._make("features", features)
        return extractor, {
            column: self._make("descriptor", each).restore(self._group(f"descriptors/{column}/"))
            for column, each in source.descriptors.items()
        }

    def _make(self, what: str, method: Method) -> Any:
        try:
            made = self._methods.make(what, method.name, method.options)
        except InputError as error:
            needs = f"{self._path} needs the plugins that it was trained with"
            raise InputError(f"{needs}: {error}") from None
        if not self._accept_edits and method.edits not in (None, edits_of(made)):
            raise InputError(
                f"The code of '{method.name}' has changed since {self._path} was trained. Train "
                "it again; or, if the change does not alter results, add --accept-edits."
            )
        return made

    def _group(self, prefix: str) -> dict[str, np.ndarray]:
        return {n.removeprefix(prefix): a for n, a in self._arrays.items() if n.startswith(prefix)}

    def _try(self) -> None:
        """Raise a ValueError, or the like, unless the parts fit together."""
        header, vectors = self._header, []
        for each, representation in zip(header.channels, self._representations, strict=True):
            source, (extractor, descriptors) = (
                header.sources[each.source],
                self._sources[each.source],
            )
            steps = 0 < len(source.steps) <= MOST_STEPS and min(source.steps) > 0
            if each.source < 0 or not steps or (source.cap or 1) < 1 or not each.columns:
                raise ValueError
            own = [extractor.descriptors[name] for name in each.columns if name not in descriptors]
            known = len(own) == len(each.columns)  # a learned descriptor's size is not
            vectors.append(
                representation([np.ones((1, sum(own) + 3 * each.xyt), np.float32)] * known)
            )
        guides = [
            (i, each.guide) for i, each in enumerate(header.sources) if each.guide is not None
        ]
        if not all(0 <= guide < i and header.sources[i].fingerprint for i, guide in guides):
            raise ValueError
        self.classes, scores = list(header.classes), self._scores(dict(enumerate(vectors)))
        self.labels(scores)
        if scores.shape != (len(header.classes),) or not np.isfinite(scores).all():
            raise ValueError
