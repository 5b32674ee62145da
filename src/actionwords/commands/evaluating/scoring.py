"""Applying a saved model to labelled videos, with the same outcome as the workflow's own test."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actionwords.commands.common import Meter, video_warnings
from actionwords.datasets.manifest import Manifest
from actionwords.detection.annotation import Annotation
from actionwords.detection.outcome import outcome_arrays
from actionwords.errors import InputError
from actionwords.figures.results import Cell
from actionwords.model.model import NO_FEATURES, Model
from actionwords.model.session import find_bouts
from actionwords.model.timeline import index_regions

#: The reasons to doubt each video's result, by the video's id.
Notes = dict[str, list[str]]


def score_recordings(model: Model, data: Manifest, notes: Notes) -> Cell:
    """Detect the bouts in long recordings, and compare them with the annotated bouts.

    Args:
        notes: gains the warnings about each recording, such as that it is cut off.
    """
    arrays = outcome_arrays(sorted(_detections(model, data, notes), key=lambda test: test[0]))
    return Cell(
        [[arrays["scores"]]],
        np.ones((len(data.videos), 2)),
        [[arrays["labels"]]],
        chosen=[[model.header.chosen]],
        truth=[arrays["truth"]],
        known=[arrays["known"]],
        always=[arrays["always"]],
    )


def score_clips(model: Model, data: Manifest, boxes: Path | None, notes: Notes) -> Cell:
    """Label clips as `predict` does. A class that the model does not know is never given.

    Args:
        boxes: the folder of the boxes around people, if the model was trained with them.
        notes: gains the warnings about each clip, such as that it has no features.
    """
    shape, columns = data.truth.shape, [data.classes.index(name) for name in model.classes]
    scores, labels, probabilities = np.full(shape, -1e9), np.zeros(shape, bool), np.zeros(shape)
    counts, meter = np.ones((len(data.videos), 2)), Meter(Path(model.path).name)
    meter("labelling clips", 0, len(data.videos))
    for i, video in enumerate(data.videos):
        with video_warnings() as warnings:
            own = model.scores(video.path, boxes and boxes / f"{Path(video.path).stem}.bb")
        if own is None:
            raise InputError(
                f"{video.path} has no features, and {model.path} is too old to label such a clip. "
                "Leave the clip out, or train the model again."
            )
        notes[video.id] += warnings
        scores[i, columns], counts[i] = own, not any(w.endswith(NO_FEATURES) for w in warnings)
        labels[i, [data.classes.index(name) for name, _ in model.labels(own)]] = True
        probabilities[i, columns] = model.probabilities(own) if model.calibration else 0
        meter("labelling clips", 1, len(data.videos))
    calibrated = [[probabilities]] if model.calibration else []
    return Cell([[scores]], counts, [[labels]], calibrated, [[model.header.chosen]])


def _detections(
    model: Model, data: Manifest, notes: Notes
) -> Iterator[tuple[int, Annotation, np.ndarray]]:
    """Yield each recording's number, annotation and detected bouts, with the data set's classes."""
    numbers_by_file = defaultdict(list)
    for number, video in enumerate(data.videos):
        numbers_by_file[video.path].append(number)
    columns = np.array([data.classes.index(n) if n in data.classes else -1 for n in model.classes])
    for count, (path, numbers) in enumerate(numbers_by_file.items(), 1):
        meter = Meter(f"{Path(path).name} ({count} of {len(numbers_by_file)})")
        with video_warnings() as warnings:
            indexed = index_regions(model, path, [data.videos[i].region for i in numbers], meter)
        for number, recording in zip(numbers, indexed, strict=True):
            [found], video = find_bouts(model, [recording]), data.videos[number]
            seconds, bouts = np.diff(found.index.edges), found.bouts.copy()
            notes[video.id] += warnings
            if unobserved := seconds[~found.index.observed].sum():
                notes[video.id].append(f"{unobserved:.1f} s were not observed, and are not scored.")
            if found.unfamiliar is not None and (strange := seconds[found.unfamiliar].sum()):
                notes[video.id].append(f"{strange:.1f} s are unlike the training videos.")
            bouts[:, 0] = columns[bouts[:, 0].astype(int)]
            annotation = Annotation(video, data.classes, data.partial, found.index)
            yield number, annotation, bouts[bouts[:, 0] >= 0]
