"""Applying a model to a long recording, to find when each class is active and how probably."""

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
from actionwords.model.cached_video import Advance
from actionwords.model.file import File, ModelFile
from actionwords.model.recording import Recording
from actionwords.video.clip import Clip

#: A model of clips scores windows as long as its training clips. These are the longest such window,
#: and the window that is used if the model does not record the length of its clips.
LONGEST_WINDOW, DEFAULT_WINDOW = 61, 9  # steps


@dataclass(frozen=True)
class Timeline:
    """What a model found in one recording.

    A step is a time step of five frames. A bout is a stretch of time in which one class is active.

    Attributes:
        clip: the recording as it was decoded for the model, resized and resampled to match
            training.
        digest: a digest of the contents of the recording's file.
        index: the times of the recording's steps, and which steps were observed. A step is observed
            unless its frames are missing or its picture is black.
        probabilities: (steps, classes), NaN in unobserved time.
        bouts: (bouts, 4): the class, the start and the end in seconds, and the mean probability.
        unfamiliar: (steps,) bool, the steps whose picture is unlike any in training. It is None if
            the model keeps no examples of its training pictures.
        views: the recording's features as each kernel (the group of descriptor types that one
            classifier sees) encodes them, by the kernel's number.
        weights: each view's classifier weights, (values, classes), from which `show` works out
            which trajectories raise a class's score.
        lengths: the length in steps of the window that those weights score, for each class.
    """

    clip: Clip
    digest: str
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
    """Apply a model to a recording, and yield the resulting `Timeline` to a `with` block.

    The recording's features (the timeline's `views`) can be read only until the block ends.
    """
    check_for_recordings(model)
    cache = Cache()
    with ExitStack() as stack:
        with cache.working_on(video):
            timeline = cache.repairing(lambda: _timeline(model, video, cache, stack, advance))
        yield timeline


def _timeline(
    model: ModelFile, video: File, cache: Cache, stack: ExitStack, advance: Advance
) -> Timeline:
    """Extract a recording's features and detect its classes. `stack` closes the opened files."""
    recording = Recording(model, video, _used_kernels(model), cache, stack, advance)
    if detector := model.detector:
        index = recording.index()
        detections, unfamiliar = detector.detect(index), detector.familiarity.unfamiliar(index)
        weights = {
            view: np.float32(model.axes[view].matrix)[:, : len(step_weights)] @ step_weights  # type: ignore[index]
            for view, step_weights in detector.own_weights().items()
        }
        lengths: Sequence[int] = [WINDOW] * len(model.classes)
    else:
        index, (segmentation, calibration) = recording.bare_index, _thresholds(model)
        weights, lengths, unfamiliar = model.classifiers.weights, segmentation.lengths, None
        scores = _window_scores(model, recording, lengths, advance)
        detections = segmentation.detect(scores, calibration, index)
    clip, views = recording.clip, recording.views
    return Timeline(clip, recording.digest, index, *detections, unfamiliar, views, weights, lengths)


def _used_kernels(model: ModelFile) -> list[int]:
    """List the numbers of the kernels (groups of descriptor types) that a model's scores use."""
    return model.detector.views if model.detector else list(model.classifiers.weights)


def check_for_recordings(model: ModelFile) -> None:
    """Refuse a model that was trained with a setting that cannot be used on long recordings.

    A model is also refused if the actionwords code that applies it has been edited since training,
    unless the user accepts edits.
    """
    model.check_edits("recordings")
    kernels = _used_kernels(model)
    header = model.header
    for channel in (
        header.channels[number] for kernel in kernels for number in header.kernels[kernel].channels
    ):
        source = header.sources[channel.source]
        unsuited = unsuited_to_windows(
            model.sources[channel.source][0],
            learned=bool(source.descriptors),
            mifs=len(source.steps) > 1,
            xyt=channel.xyt and not model.detector,
            pooling=channel.pooling,
        )
        unsuited += ["boxes"] * header.boxes + ["precomputed"] * header.precomputed
        if unsuited:
            raise InputError(
                f"{model.path} was trained with `{unsuited[0]}`, which cannot be used on long "
                "recordings. Train a model without that setting."
            )


def _thresholds(model: ModelFile) -> tuple[Segmentation, Calibration]:
    """Choose how a model that scores each time window alone finds start and end times.

    The result is the settings for smoothing and thresholding, and the map from scores to
    probabilities.
    """
    header, conditions, classes = model.header, model.conditions, len(model.classes)
    # Uncalibrated scores are only squashed, which keeps their order and their boundary.
    boundary, sides = 0.5 * (len(header.kernels) > 1), np.full(classes * header.multi_label, 0.5)
    squashing = Calibration(np.full(classes, 4.0), np.full(classes, -4 * boundary), sides)
    # Each window is scored as a clip of the usual length.
    length = (
        min(conditions.frames[0] // STEP | 1, LONGEST_WINDOW)
        if conditions and conditions.frames
        else DEFAULT_WINDOW
    )
    steps = [length] * classes, [length // 2 | 1] * classes, [2] * classes
    segmentation = header.segmentation or Segmentation(*steps, not header.multi_label)
    return segmentation, model.calibration or squashing


def _window_scores(
    model: ModelFile, recording: Recording, lengths: Sequence[int], advance: Advance
) -> np.ndarray:
    """Score a window around every time step, giving (steps, classes).

    `lengths` gives the window's length for each class, in time steps of five frames.
    """
    scores, views = np.zeros((len(recording.bare_index.status), len(lengths))), recording.views
    for length in sorted(set(lengths)):
        batches = []
        for batch in window_vectors(list(views.values()), length):
            batches.append(model.classifiers.scores(dict(zip(views, batch, strict=True))))
            advance("scoring", len(batch[0]) * STEP, recording.frames * len(set(lengths)))
        scores = np.where(np.equal(lengths, length), np.concatenate(batches), scores)
    return scores
