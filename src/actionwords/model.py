"""A trained classifier in one file, and its predictions (the format is in docs/formats.md)."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.classify.fusion import fuse_scores
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import accumulate
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.errors import InputError, VideoWarning
from actionwords.features.channel import Channel
from actionwords.features.conditions import Conditions
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.imported import IMPORTERS
from actionwords.features.probe import probe
from actionwords.features.shard import Shard, add_video, write_shard
from actionwords.features.video import Clip, Preparation
from actionwords.storage import Archive, temporary_folder
from actionwords.study.methods import Methods

KIND, VERSION = "model", 2


class Model:
    """Scores videos exactly as the workflow does.

    The file holds no code, so one that was trained with plugins must be given them again.

    Attributes:
        classes: the labels, in the order of the scores.
        about: the file's header.
    """

    def __init__(
        self,
        path: Path | str,
        plugins: Iterable[Path | str] = (),
        *,
        fps: float | None = None,
        any_rate: bool = False,
    ) -> None:
        with Archive(path, KIND, VERSION) as archive:
            self.about, self._arrays = archive.header, archive.group()
        self.classes: list[str] = self.about["classes"]
        trained = Preparation(**self.about["preparation"])
        self.preparation = replace(trained, stored=False, fps=fps or trained.fps)
        conditions, self._any_rate = self.about.get("conditions"), any_rate
        self.conditions = conditions and Conditions(**conditions)
        methods, features = (
            Methods(Path(plugin).resolve() for plugin in plugins),
            self.about["features"],
        )
        try:
            self._encoders = [
                methods.make("encoder", **each["encoder"]) for each in self.about["channels"]
            ]
            self._descriptors = {
                column: methods.make("descriptor", **each).restore(
                    self._group(f"descriptors/{column}/")
                )
                for column, each in self.about["descriptors"].items()
            }
        except InputError as error:
            raise InputError(
                f"{path} needs the plugins that it was trained with: {error}"
            ) from None
        imported = self.about["precomputed"]
        self._extractor = (
            IMPORTERS[features["name"]]() if imported else methods.make("features", **features)
        )

    def scores(self, video: Path | str, boxes: Path | str | None = None) -> np.ndarray | None:
        """(classes,), or None if the video has no features."""
        if bool(boxes) != self.about["boxes"]:
            raise InputError(
                f"The model was trained {'with' if self.about['boxes'] else 'without'} boxes "
                "around people, so predict likewise."
            )
        with self._features(video, boxes) as levels:
            if not any(level.videos[""]["found"] for level in levels):
                return None
            vectors = [self._vector(i, levels) for i in range(len(self._encoders))]
        scores = []
        for k, kernel in enumerate(self.about["kernels"]):
            total = sum(
                vectors[i] @ self._arrays[f"channels/{i}/weights"] for i in kernel["channels"]
            )
            filled = sum(vectors[i].any() for i in kernel["channels"])
            scores.append(
                total / max(filled, 1) ** (1 / kernel["order"])
                + self._arrays[f"kernels/{k}/intercept"]
            )
        return fuse_scores(scores, self.about["score_mean"])

    def labels(self, scores: np.ndarray) -> list[tuple[str, float]]:
        """The best class or, for multi-label data, all on the positive side; best first."""
        boundary = 0.5 if len(self.about["kernels"]) > 1 else 0
        count = (scores > boundary).sum() if self.about["multi_label"] else 1
        return [
            (self.classes[j], float(scores[j])) for j in np.argsort(-scores, kind="stable")[:count]
        ]

    def _preparation(self, video: Path | str) -> Preparation:
        """What brings a video to the size and frame rate of the training videos."""
        if self.about["precomputed"]:
            return self.preparation
        shrunk = self.conditions.sides[1] if self.conditions else self.preparation.short_side
        probed = probe(video, Preparation(short_side=shrunk, fps=self.preparation.fps))
        for fault in probed.faults:
            warnings.warn(f"{fault}.", VideoWarning, stacklevel=4)
        if not self.conditions:
            return self.preparation
        if self.conditions.rates and not probed.rate:
            unknown = f"{video} states no frame rate, so it is taken to have the model's."
            warnings.warn(f"{unknown} --fps gives another.", VideoWarning, stacklevel=4)
        if not self._any_rate:
            self.conditions.check_rate(video, probed)
        return self.conditions.adapt(self.preparation, video, probed)

    def _group(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            name.removeprefix(prefix): part
            for name, part in self._arrays.items()
            if name.startswith(prefix)
        }

    @contextmanager
    def _features(self, video: Path | str, boxes: Path | str | None) -> Iterator[list[Shard]]:
        """Through a file, so that they are capped and quantised as in training."""
        extractor, cap = self._extractor, self.about["cap"]
        preparation = self._preparation(video)
        with temporary_folder() as folder, ExitStack() as stack:
            levels = []
            for step in self.about["steps"]:
                clip = Clip(video, preparation, boxes, step=step)
                with write_shard(file := Path(folder, f"{step}.npz")) as shard:
                    if self._descriptors and isinstance(extractor, DenseTrajectories):
                        from actionwords.learning.described import add_described  # slow to import

                        add_described(
                            shard,
                            "",
                            clip,
                            extractor,
                            list(extractor.descriptors),
                            self._descriptors,
                            cap,
                        )
                    else:
                        add_video(shard, "", clip, extractor, extractor.stream(clip), cap)
                levels.append(stack.enter_context(Shard(file)))
            yield levels

    def _vector(self, i: int, levels: list[Shard]) -> np.ndarray:
        settings: Mapping[str, Any] = self.about["channels"][i]
        channel, encoder = (
            Channel(settings["columns"], settings["xyt"], self.about["cap"]),
            self._encoders[i],
        )
        chunks = channel.projected(
            levels, "", Projection(**self._group(f"channels/{i}/projection/"))
        )
        [pooled] = accumulate([encoder], Codebook(**self._group(f"channels/{i}/codebook/")), chunks)
        return Normalisation(**settings["normalisation"])(
            encoder.finish(pooled[settings["pooling"]][None])
        )[0]
