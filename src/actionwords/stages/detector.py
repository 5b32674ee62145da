"""Rule detector: a model that finds bouts, trained on all of a data set's recordings."""

from dataclasses import asdict
from pathlib import Path

from actionwords.datasets.manifest import Manifest
from actionwords.detection.windows import STEP
from actionwords.model_format import KIND, VERSION
from actionwords.stages.detect import open_training
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Detector
from actionwords.storage import Archive, write_archive


def run(output: Path, settings: Detector) -> None:
    """Write a model's file, as docs/formats.md describes it."""
    data, [served] = Manifest.load(settings.training.manifest.path), settings.training.sets
    progress = Progress(2 * sum(video.frames for video in data.videos) // STEP, "steps")
    with open_training(data, settings.training, served, progress) as (training, _):
        [(detector, _)] = training.run([(range(len(data.videos)), [])])
    with write_archive(output, KIND, VERSION) as model:
        found = {"segmentation": asdict(detector.segmentation), "chosen": detector.chosen}
        model.header |= {**settings.header, "score_mean": "sum", **found}
        for prefix, fitted in settings.fitted.items():
            with Archive(fitted.path, "codebook") as archive:
                model.add(archive.group(), prefix)
        model.add(
            {
                **{f"calibration/{n}": a for n, a in vars(detector.calibration).items()},
                "intercept": detector.intercept,
            }
        )
        model.add(
            {f"kernels/{k}/weights": each for k, each in enumerate(detector.weights) if each.any()}
        )
