"""What a model finds in a long recording: each class's probability over time, and the bouts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.classify.decision import Calibration
from actionwords.classify.fusion import fuse_scores
from actionwords.detection.bouts import Segmentation
from actionwords.detection.windows import LEVELS, STEP, Stream, Windows, window_scores
from actionwords.errors import InputError
from actionwords.features.extractor import Rows
from actionwords.features.pieces import Piece, add_recording, look, track
from actionwords.features.shard import Shard, write_shard
from actionwords.features.video import Clip
from actionwords.machine import video_threads
from actionwords.model_file import File, ModelFile
from actionwords.storage import temporary_folder

#: Is told what is being done, how many more frames of that are done, and about how many there are.
Advance = Callable[[str, int, int], object]
#: With a model of clips: the longest window and the default one, in steps.
LONGEST, USUAL = 61, 9
PER_SECOND = 1500  # features, likewise


@dataclass(frozen=True)
class Timeline:
    """One recording's.

    Attributes:
        probabilities: (steps, classes).
        bouts: (n, 4): the class, the start and the end in seconds, and the mean probability.
        weights, lengths: (values, classes) for each of the windows' kernels; each class's window.
    """

    clip: Clip
    windows: Windows
    probabilities: np.ndarray
    bouts: np.ndarray
    weights: Sequence[np.ndarray | None]
    lengths: Sequence[int]


@contextmanager
def open_timeline(
    model: ModelFile, video: File, advance: Advance = lambda *_: None
) -> Iterator[Timeline]:
    """The recording's features lie in a temporary folder until the block ends."""
    header, weights = model.header, _weights(model)
    used = [
        [] if w is None else list(k.channels) for k, w in zip(header.kernels, weights, strict=True)
    ]
    _check_summable(model, [i for each in used for i in each])
    advance("checking the video", 0, 1)
    preparation, frames = model.prepare(video)
    advance("finding features", 0, frames)
    clip = Clip(video, preparation)
    with temporary_folder() as folder, ExitStack() as stack:
        sources = {header.channels[i].source for each in used for i in each}
        sources |= {guide for i in sources if (guide := header.sources[i].guide) is not None}
        # Pieces run side by side, on one thread each.
        stack.enter_context(threadpool_limits(1))
        stack.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        files = {i: folder / f"{i}.npz" for i in sorted(sources)}
        _extract(model, clip, files, lambda done: advance("finding features", done, frames))
        shards = {i: stack.enter_context(Shard(file)) for i, file in files.items()}
        shared: dict[str, int] = {}  # a channel and its mirrored twin encode the video once

        def stream(i: int) -> Stream:
            each = header.channels[i]
            words = model.representations[i].vocabulary.codebook.words
            twin = shared.setdefault(repr((replace(each, mirror=0), words.tobytes())), i)
            return Stream(
                shards[each.source], each.columns, model.representations[twin], each.mirror
            )

        windows = Windows([list(map(stream, each)) for each in used], "", bool(header.segmentation))
        score = _of_recordings if header.segmentation else _of_clips
        yield Timeline(
            clip,
            windows,
            *score(model, windows, weights, lambda n: advance("scoring", n * STEP, frames)),
        )


def check_detector(model: ModelFile, sizes: Sequence[int]) -> None:
    """Raise a ValueError, or the like, unless a detector fits channels of these sizes."""
    header, classes = model.header, len(model.header.classes)
    for kernel, weights in zip(header.kernels, _weights(model), strict=True):
        local = not header.sources[header.channels[kernel.channels[0]].source].fingerprint
        size = sum(sizes[i] for i in kernel.channels) + len(LEVELS) * local
        if weights is not None and weights.shape != (size, classes):
            raise ValueError
    settings = np.array(
        [getattr(header.segmentation, name) for name in ("lengths", "smoothing", "shortest")]
    )
    arrays = [model.arrays["intercept"], *vars(model.calibration).values()]
    sound = (
        settings.shape == (3, classes)
        and 0 < settings.min() <= settings.max() < 1e4
        and (settings[:2] % 2).all()
    )
    if not sound or {each.shape for each in arrays} != {(classes,)}:
        raise ValueError


def _weights(model: ModelFile) -> list[np.ndarray | None]:
    if model.header.segmentation:
        return [model.arrays.get(f"kernels/{k}/weights") for k in range(len(model.header.kernels))]
    parts = (
        [model.arrays.get(f"channels/{i}/weights") for i in k.channels]
        for k in model.header.kernels
    )
    return [None if each[0] is None else np.vstack(each) for each in parts]  # type: ignore[arg-type]


def _check_summable(model: ModelFile, channels: Sequence[int]) -> None:
    header = model.header
    for channel in (header.channels[i] for i in channels):
        source = header.sources[channel.source]
        unsuited = {
            f"features: {source.features.name}": source.features.name
            not in ("idt", "dt", "network"),
            **{"learned descriptors": source.descriptors, "mifs": len(source.steps) > 1},
            **{"xyt": channel.xyt, "pooling: max": channel.pooling == "max"},
            **{"boxes": header.boxes, "precomputed": header.precomputed},
        }
        for name in (name for name, used in unsuited.items() if used):
            raise InputError(f"{model.path} has `{name}`, and so cannot follow a long recording.")


def _extract(
    model: ModelFile, clip: Clip, files: dict[int, Path], advance: Callable[[int], object]
) -> None:
    header, extractors = model.header, {i: model.sources[i][0] for i in files}
    per_second = header.per_second if header.segmentation else PER_SECOND

    def describe(piece: Piece) -> list[tuple[Rows, int]]:
        found: dict[int, tuple[Rows, int]] = {}
        for i, extractor in extractors.items():
            if not header.sources[i].fingerprint:
                found[i] = track(piece, extractor, per_second)
            elif (guide := header.sources[i].guide) is None:
                found[i] = look(piece, extractor, None, 0)
            else:
                found[i] = look(piece, extractor, found[guide][0], extractors[guide].lag)
        return list(found.values())

    for i in (i for i in files if header.sources[i].fingerprint):
        extractors[i].prepare_for_threads()
    with ExitStack() as stack:
        shards = [stack.enter_context(write_shard(file)) for file in files.values()]
        add_recording(
            shards,
            "",
            clip,
            list(extractors.values()),
            describe,
            video_threads(),
            advance,
        )


def _of_recordings(
    model: ModelFile,
    windows: Windows,
    weights: list[np.ndarray | None],
    advance: Callable[[int], object],
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray | None], Sequence[int]]:
    segmentation, calibration = (
        cast(Segmentation, model.header.segmentation),
        cast(Calibration, model.calibration),
    )
    lengths, own = np.unique(segmentation.lengths, return_inverse=True)
    by_length = [[] if each is None else [each] * len(lengths) for each in weights]
    intercepts = np.tile(model.arrays["intercept"], (len(lengths), 1))
    scores = window_scores(windows, by_length, intercepts, lengths.tolist(), advance)[
        :, own, range(len(own))
    ]
    probabilities = segmentation.probabilities(scores, calibration)
    return (
        probabilities,
        segmentation.bouts(probabilities, calibration.thresholds, windows.edges),
        weights,
        segmentation.lengths,
    )


def _of_clips(
    model: ModelFile,
    windows: Windows,
    weights: list[np.ndarray | None],
    advance: Callable[[int], object],
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray | None], Sequence[int]]:
    """Each window is scored as a clip of the usual length."""
    header, conditions, classes = model.header, model.conditions, len(model.classes)
    length = (
        min(conditions.frames[0] // STEP | 1, LONGEST)
        if conditions and conditions.frames
        else USUAL
    )
    scores = np.zeros((windows.steps, classes))
    for block, vectors in windows.vectors(np.arange(windows.steps), [length]):
        parts = [
            np.tile(model.arrays[f"kernels/{k}/intercept"], (len(block), 1))
            for k in range(len(weights))
        ]
        for k, kernel in enumerate(vectors):
            for x in kernel:
                parts[k] += x @ weights[k] + ~x.any(axis=1, keepdims=True) * model.arrays.get(
                    f"kernels/{k}/empty", 0
                )
        scores[block] = fuse_scores(parts, header.score_mean)
        advance(len(block))
    # Uncalibrated scores are only squashed, which keeps their order and their boundary.
    boundary, sides = 0.5 * (len(weights) > 1), np.full(classes * header.multi_label, 0.5)
    calibration = model.calibration or Calibration(
        np.full(classes, 4.0), np.full(classes, -4 * boundary), sides
    )
    segmentation = Segmentation(
        [length] * classes, [length // 2 | 1] * classes, [2] * classes, not header.multi_label
    )
    probabilities = segmentation.probabilities(scores, calibration)
    thresholds = calibration.thresholds if header.multi_label else np.zeros(classes)
    return (
        probabilities,
        segmentation.bouts(probabilities, thresholds, windows.edges),
        weights,
        segmentation.lengths,
    )
