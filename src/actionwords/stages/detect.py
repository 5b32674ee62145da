"""Rule detect: find bouts of behaviour in test recordings, and count how many are right."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from actionwords.datasets.manifest import Manifest
from actionwords.detection.annotation import Annotation
from actionwords.detection.examples import Recording
from actionwords.detection.outcome import outcome_arrays
from actionwords.detection.training import train_detector
from actionwords.index.stored import IndexFile
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Detect, Input
from actionwords.stages.writing import Outcome, add_scores
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Detect]) -> None:
    """Train and test one experiment's action detector on every fold.

    The output holds the arrays that `outcome_arrays` describes, such as the detected bouts (the
    stretches of time in which a class is active) and how many of them are right.
    """
    [(key, settings)] = batch.items()
    data = Manifest.load(settings.manifest.path)
    with ExitStack() as stack:
        files = open_indexes(settings.sets[0].indexes, stack)
        counts = np.array([files[video.key].header["counts"][video.key] for video in data.videos])
    with write_archive(output, "scores") as archive:
        add_scores(archive, key, data, _test_folds(data, settings), counts)


def open_indexes(indexes: Sequence[Input], stack: ExitStack) -> dict[str, IndexFile]:
    """Open some index files until the stack closes, and list them by their recordings' keys."""
    files = [stack.enter_context(IndexFile(index.path)) for index in indexes]
    return {key: file for file in files for key in file.header["counts"]}


def annotated(data: Manifest, files: Mapping[str, IndexFile]) -> list[Recording]:
    """Pair each of a data set's recordings with its annotation."""
    reads = [partial(files[video.key].read, video.key) for video in data.videos]
    return [
        Recording(read, Annotation(video, data.classes, data.partial, read()), group)
        for video, read, group in zip(data.videos, reads, data.units.tolist(), strict=True)
    ]


def _test_folds(data: Manifest, settings: Detect) -> Iterator[Outcome]:
    """Yield for each fold a pair: its `outcome_arrays`, and the settings that training chose."""
    progress = Progress(sum(len(served.folds) for served in settings.sets), "folds")
    for served in settings.sets:
        with ExitStack() as stack:
            recordings = annotated(data, open_indexes(served.indexes, stack))
            for fold in (data.folds[i] for i in served.folds):
                training = [recordings[i] for i in fold.train]
                detector, chosen = train_detector(training, settings.candidates, data.classes)
                tests = []
                for i in fold.test:
                    _, bouts = detector.detect(recordings[i].read_index(detector.views))
                    tests.append((i, recordings[i].annotation, bouts))
                yield outcome_arrays(tests), chosen
                progress.advance(1)
