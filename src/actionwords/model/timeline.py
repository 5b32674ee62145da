"""Applying a model to a long recording, to find when each class is active and how probably."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actionwords.errors import InputError
from actionwords.features.pieces import STEP
from actionwords.index.axes import WINDOW
from actionwords.index.windows import View, unsuited_to_windows, window_vectors
from actionwords.model.cache import Cache
from actionwords.model.cached_check import CachedCheck
from actionwords.model.cached_video import Advance
from actionwords.model.file import File, ModelFile
from actionwords.model.recording import Recording
from actionwords.model.session import Findings, IndexedRecording, find_bouts, thresholds
from actionwords.video.clip import Clip
from actionwords.video.region import Region


@dataclass(frozen=True)
class Timeline(Findings):
    """What a model found in one recording, together with the features that it found it in.

    Attributes:
        clip: the recording as it was decoded for the model, resized and resampled to match
            training.
        views: the recording's features as each kernel (the group of descriptor types that one
            classifier sees) encodes them, by the kernel's number.
    """

    model: ModelFile
    clip: Clip
    views: Mapping[int, View]

    @cached_property
    def weights(self) -> Mapping[int, np.ndarray]:
        """The linear classifier's weights, by which the command `show` colours the trajectories.

        A view is one way of encoding the recording, such as with or without its mirror image. The
        result maps a view's number to an array (values of the view's feature vector, classes).
        """
        model = self.model
        if not model.detector:
            return model.classifiers.weights
        return {
            view: np.asarray(model.axes[view].matrix, np.float32)[:, : len(weights)] @ weights
            for view, weights in model.detector.own_weights().items()
        }

    @cached_property
    def lengths(self) -> Sequence[int]:
        """For each class, the number of time steps in the window that `weights` score."""
        model = self.model
        return [WINDOW] * len(model.classes) if model.detector else thresholds(model)[0].lengths


@contextmanager
def open_timeline(
    model: ModelFile,
    video: File,
    advance: Advance = lambda *_: None,
    region: Region | None = None,
) -> Iterator[Timeline]:
    """Apply a model to a recording, and yield the resulting `Timeline` to a `with` block.

    The recording's features (the timeline's `views`) can be read only until the block ends.

    Args:
        region: the part of the picture to use, in place of the model's own crop.
    """
    with ExitStack() as stack:
        [(recording, indexed)] = _open_regions(model, video, [region], stack, advance)
        [findings] = find_bouts(model, [indexed])
        yield Timeline(**vars(findings), model=model, clip=recording.clip, views=recording.views)


def index_regions(
    model: ModelFile,
    video: File,
    regions: Sequence[Region | None],
    advance: Advance = lambda *_: None,
) -> list[IndexedRecording]:
    """Compute what `find_bouts` needs of several regions of a video, which is decoded only once.

    The region None stands for the whole picture, or for the model's own crop if it has one.
    """
    with ExitStack() as stack:
        return [indexed for _, indexed in _open_regions(model, video, regions, stack, advance)]


def _open_regions(
    model: ModelFile,
    video: File,
    regions: Sequence[Region | None],
    stack: ExitStack,
    advance: Advance,
) -> list[tuple[Recording, IndexedRecording]]:
    """Extract and index the features of a video's regions. `stack` closes the opened files."""
    check_for_recordings(model)
    cache, kernels = Cache(), used_kernels(model)

    def indexed(recording: Recording) -> IndexedRecording:
        if model.detector:
            return IndexedRecording(recording.digest, recording.index(), None)
        scores = _window_scores(model, recording, thresholds(model)[0].lengths, advance)
        return IndexedRecording(recording.digest, recording.bare_index, scores)

    def open_all() -> list[tuple[Recording, IndexedRecording]]:
        check = CachedCheck(video, cache)
        recordings = check.open(
            lambda: [Recording(model, check, kernels, stack, advance, r) for r in regions],
            Recording.extract_together,
        )
        Recording.extract_together(recordings)
        return [(recording, indexed(recording)) for recording in recordings]

    with cache.working_on(video):
        return cache.repairing(open_all)


def used_kernels(model: ModelFile) -> list[int]:
    """List the numbers of the kernels (groups of descriptor types) that a model's scores use."""
    return model.detector.views if model.detector else list(model.classifiers.weights)


def check_for_recordings(model: ModelFile) -> None:
    """Refuse a model that was trained with a setting that cannot be used on long recordings.

    A model is also refused if the actionwords code that applies it has been edited since training,
    unless the user accepts edits.
    """
    model.check_edits("recordings")
    kernels = used_kernels(model)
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
