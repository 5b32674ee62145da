"""Results of experiments that are made up from given answers, without any video."""

import numpy as np

from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.detection.annotation import Annotation
from actionwords.detection.outcome import outcome_arrays
from actionwords.figures.evidence.evidence import Evidence
from actionwords.figures.intervals import Intervals
from actionwords.figures.results import Cell, Data
from actionwords.index.stored import Index
from actionwords.recipes.recipe import Recipe


def as_data(videos, cell, **manifest):
    manifest = Manifest(videos, [Fold([], [*range(len(videos))])], "made up", False, **manifest)
    return Data("d", "csv", manifest, recipes={"e": Recipe().settings}, cells={"e": cell})


def of_recordings(annotated, detected, seconds=100, partial=False, second=None, groups=None):
    """Each list has, for each recording, its bouts as (label, start, end). Frames last 0.2 s."""
    videos = [
        Video(
            f"r{i}",
            f"r{i}",
            sorted({label for label, *_ in bouts if label}),
            f"g{groups[i] if groups else i}",
            bouts=list(map(list, bouts)),
            seconds=seconds,
            second_coding=(second or {}).get(i),
        )
        for i, bouts in enumerate(annotated)
    ]
    classes = sorted({label for video in videos for label in video.labels})
    index = Index(np.arange(5 * seconds + 1) / 5, np.zeros(seconds, np.uint8), None, {})
    arrays = outcome_arrays(
        (
            i,
            Annotation(video, classes, partial, index),
            np.reshape([(classes.index(label), *span, 0.9) for label, *span in bouts], (-1, 4)),
        )
        for i, (video, bouts) in enumerate(zip(videos, detected, strict=True))
    )
    tables = {name: [arrays[name]] for name in ("truth", "known", "always")}
    cell = Cell([[arrays["scores"]]], np.ones((len(videos), 2)), [[arrays["labels"]]], **tables)
    return Evidence(Intervals(as_data(videos, cell, recordings=True, partial=partial), 0), "e")


def of_clips(truth, answers, groups=None, counts=None):
    """Each text has one letter for each clip, which is its class."""
    groups = groups or range(len(truth))
    videos = [Video(f"v{i}", "", [truth[i]], f"g{group}") for i, group in enumerate(groups)]
    labels = np.equal.outer([*answers], sorted(set(truth)))
    counts = np.ones((len(videos), 2)) if counts is None else counts
    return Evidence(Intervals(as_data(videos, Cell([[1.0 * labels]], counts, [[labels]])), 0), "e")
