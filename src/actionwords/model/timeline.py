"""What a model finds in a long recording: each class's probability over time, and the bouts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np

from actionwords.classify.decision import Calibration
from actionwords.detection.thresholds import Segmentation
from actionwords.errors import InputError
from actionwords.features.pieces import STEP
from actionwords.index.axes import WINDOW
from actionwords.index.stored import Index
from actionwords.index.windows import View, unsuited_to_windows, window_vectors
from actionwords.model.cache import Cache
from actionwords.model.file import File, ModelFile
from actionwords.model.recording import Advance, Recording
from actionwords.video.clip import Clip

#: With a model of clips: the longest window, and the window if the clips' length is unknown.
LONGEST, USUAL = 61, 9  # steps


@dataclass(frozen=True)
class Timeline:
    """What a model found in one recording.

    Attributes:
        clip: the recording as the extractors saw it.
        index: the times of its steps, and which of them were observed.
        probabilities: (steps, classes), NaN in unobserved time.
        bouts: (n, 4): the class, the start and the end in seconds, and the mean probability.
        unfamiliar: (steps,) bool, where the picture is unlike any in training; None if the model
            keeps no examples of those.
        views, weights, lengths: what `evidence` needs: the views and their weights, (values,
            classes), by their numbers; and the length of each class's window in steps.
    """

    clip: Clip
    index: Index
    probabilities: np.ndarray
    bouts: np.ndarray
    unfamiliar: np.ndarray | None
    views: Mapping[int, View]
    weights: Mapping[int, np.ndarray]
    lengths: Sequence[int]


@contextmanager
def open_timeline(
    model: ModelFile, video: File, advance: Advance = lambda *_: None
) -> Iterator[Timeline]:
    """Apply a model to a recording. The timeline's `views` can be read until the block ends."""
    model.check_edits("recordings")
    detector, cache = model.detector, Cache()
    kernels = detector.views if detector else list(model.classifiers.weights)
    _check_suited(model, kernels)
    with ExitStack() as stack:
        with cache.working_on(video):
            recording = Recording(model, video, kernels, cache, stack, advance)
            index = recording.index() if detector else recording.bare_index
        if detector:
            found, unfamiliar = detector.detect(index), detector.familiarity.unfamiliar(index)
            weights = {
                k: np.float32(model.axes[k].matrix)[:, : len(own)] @ own  # type: ignore[index]
                for k, own in detector.own_weights().items()
            }
            lengths: Sequence[int] = [WINDOW] * len(model.classes)
        else:
            segmentation, calibration = _thresholds(model)
            weights, lengths, unfamiliar = model.classifiers.weights, segmentation.lengths, None
            scores = _window_scores(model, recording, lengths, advance)
            found = segmentation.detect(scores, calibration, index)
        yield Timeline(recording.clip, index, *found, unfamiliar, recording.views, weights, lengths)


def _check_suited(model: ModelFile, kernels: Sequence[int]) -> None:
    header = model.header
    for channel in (header.channels[i] for k in kernels for i in header.kernels[k].channels):
        source = header.sources[channel.source]
        unsuited = unsuited_to_windows(
            source.features.name,
            learned=bool(source.descriptors),
            mifs=len(source.steps) > 1,
            xyt=channel.xyt and not model.detector,
            pooling=channel.pooling,
        )
        unsuited += ["boxes"] * header.boxes + ["precomputed"] * header.precomputed
        if unsuited:
            raise InputError(
                f"{model.path} was trained with `{unsuited[0]}`, which cannot follow a long "
                "recording. Train a model without that setting."
            )


def _thresholds(model: ModelFile) -> tuple[Segmentation, Calibration]:
    """Choose how the scores of single windows become bouts, for a model without a decoder."""
    header, conditions, classes = model.header, model.conditions, len(model.classes)
    # Uncalibrated scores are only squashed, which keeps their order and their boundary.
    boundary, sides = 0.5 * (len(header.kernels) > 1), np.full(classes * header.multi_label, 0.5)
    squashing = Calibration(np.full(classes, 4.0), np.full(classes, -4 * boundary), sides)
    # Each window is scored as a clip of the usual length.
    length = (
        min(conditions.frames[0] // STEP | 1, LONGEST)
        if conditions and conditions.frames
        else USUAL
    )
    steps = [length] * classes, [length // 2 | 1] * classes, [2] * classes
    segmentation = header.segmentation or Segmentation(*steps, not header.multi_label)
    return segmentation, model.calibration or squashing


def _window_scores(
    model: ModelFile, recording: Recording, lengths: Sequence[int], advance: Advance
) -> np.ndarray:
    """Score each class on windows of its own length around every step, giving (steps, classes)."""
    scores, views = np.zeros((len(recording.bare_index.status), len(lengths))), recording.views
    for length in sorted(set(lengths)):
        batches = []
        for batch in window_vectors(list(views.values()), length):
            batches.append(model.classifiers.scores(dict(zip(views, batch, strict=True))))
            advance("scoring", len(batch[0]) * STEP, recording.frames * len(set(lengths)))
        scores = np.where(np.equal(lengths, length), np.concatenate(batches), scores)
    return scores
