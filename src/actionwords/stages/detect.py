"""Rule detect: the bouts that a cell finds in its test recordings, and how many are right."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from actionwords.datasets.manifest import Manifest
from actionwords.detection.training import Training
from actionwords.detection.windows import STEP, Stream, Windows
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.features.shard import Shard
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Detect, WindowChannel, WindowFolds
from actionwords.stages.videos import chosen
from actionwords.storage import Archive, write_archive


def run(output: Path, batch: Mapping[str, Detect]) -> None:
    """Write what rule classify does, for one cell.

    The scores are tallies, (videos, classes, 2, 3). The labels are bouts, (n, 5): the video's
    index, the class, the start, the end and the probability.
    """
    [(key, settings)] = batch.items()
    data = Manifest.load(settings.manifest.path)
    progress = Progress(
        2 * len(settings.sets) * sum(v.frames for v in data.videos) // STEP, "steps"
    )
    tallies, bouts, chose = [], [], []
    for served in settings.sets:
        with open_training(data, settings, served, progress) as (training, windows):
            folds = [(data.folds[i].train, data.folds[i].test) for i in served.folds]
            for detector, scores in training.run(folds):
                segmentation, calibration, own, found = (
                    detector.segmentation,
                    detector.calibration,
                    [],
                    [],
                )
                for i, each in scores.items():
                    annotation = training.annotations[i]
                    probabilities = segmentation.probabilities(each, calibration)
                    here = segmentation.bouts(
                        probabilities, calibration.thresholds, annotation.edges
                    )
                    own.append(annotation.tallies(here, windows(i).times))
                    found.append(np.insert(here, 0, i, axis=1))
                tallies.append(np.array(own))
                bouts.append(np.concatenate(found))
                chose.append(detector.chosen)
            counts = [_counts(windows(i)) for i in range(len(data.videos))]
    with write_archive(output, "scores") as archive:
        for name, folds_of in (("scores", tallies), ("labels", bouts)):
            splits = [np.concatenate(folds_of)] if data.cross_validated else folds_of
            archive.add({f"{name}/{i}": each for i, each in enumerate(splits)}, f"{key}/")
        archive.add({"counts": np.array(counts)}, f"{key}/")
        archive.header["chose"] = {key: chose}


@contextmanager
def open_training(
    data: Manifest, settings: Detect, served: WindowFolds, progress: Progress
) -> Iterator[tuple[Training, Callable[..., Windows]]]:
    """A vocabulary set's Training, and what opens a recording's windows by its index."""
    videos = chosen(served.kernels[0][0].features.videos).values()
    place = {video.key: number for number, members in enumerate(videos) for video in members}
    representations: dict[str, Representation] = {}  # kernels that share one encode it once

    with ExitStack() as stack:
        shard = cache(lambda path: stack.enter_context(Shard(path)))

        def stream(channel: WindowChannel, key: str) -> Stream:
            normalisation: Normalisation = channel.normalisation
            if (
                name := repr((channel.codebook.key, channel.encoder, normalisation))
            ) not in representations:
                with Archive(channel.codebook.path, "codebook") as archive:
                    vocabulary = Vocabulary.restore(archive.group())
                representations[name] = Representation(
                    vocabulary, channel.encoder.build(), "sum", normalisation
                )
            [file] = channel.features.shards[place[key]]
            return Stream(
                shard(file.path), channel.features.columns, representations[name], channel.mirror
            )

        def windows(i: int, used: Sequence[bool] = ()) -> Windows:
            key, flags = data.videos[i].key, used or [True] * len(served.kernels)
            pairs = zip(served.kernels, flags, strict=True)
            return Windows(
                [[stream(each, key) for each in kernel if flag] for kernel, flag in pairs], key
            )

        yield Training(data, windows, settings.candidates, settings.seed, progress.advance), windows


def _counts(windows: Windows) -> list[int]:
    entries = (kernel[0].shard.videos[windows.key] for kernel in windows.kernels)
    return max([sum(each["chunks"]), each["found"]] for each in entries)
