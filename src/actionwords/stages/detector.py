"""Rule detector: train a model that finds bouts on all of a data set's recordings."""

from contextlib import ExitStack
from pathlib import Path

from actionwords.datasets.manifest import Manifest
from actionwords.detection.training import train_detector
from actionwords.model.training import training_record
from actionwords.stages.detect import annotated, open_indexes
from actionwords.stages.settings import Detector
from actionwords.stages.writing import write_model
from actionwords.support.storage import Archive


def run(output: Path, settings: Detector) -> None:
    """Write a model's file, as docs/formats.md describes it."""
    data, [served] = Manifest.load(settings.training.manifest.path), settings.training.sets
    with ExitStack() as stack:
        recordings = annotated(data, open_indexes(served.indexes, stack))
        detector, chosen = train_detector(recordings, settings.training.candidates, data.classes)
    with write_model(output, settings.header, settings.fitted) as model:
        model.header |= {"score_mean": "sum", "chosen": chosen}
        model.header["training"] = training_record(data, {})
        model.add(detector.arrays, "detector/")
        with Archive(settings.axes.path, "axes") as axes:
            for view in detector.views:
                model.add(axes.group(f"{view}/"), f"index/{view}/")
