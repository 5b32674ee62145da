"""The command `actionwords predict`."""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.commands.common import note, open_model, within_folders
from actionwords.errors import InputError
from actionwords.model.model import Model
from actionwords.support.spreadsheet import spreadsheet


def predict(
    model: Path,
    videos: Sequence[str],
    boxes: Path | None,
    every_class: bool,
    min_probability: float,
    **options: Any,
) -> None:
    """Print path,label,score,probability. A file that cannot be used gets no label."""
    classifier, failed = open_model(model, **options), 0
    if classifier.header.for_recordings:
        raise InputError(f"{model} finds bouts in long recordings. Use `actionwords detect`.")
    if min_probability and not classifier.calibration:
        raise InputError(f"{model} gives no probabilities. Build `models` again for one that does.")
    videos = list(within_folders(videos, classifier.header.precomputed))
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["path", "label", "score", "probability"])
    for video in videos:
        rows = []
        try:
            scores = classifier.scores(video, boxes and boxes / f"{Path(video).stem}.bb")
            if scores is None:
                note(f"{video} has no features, so it gets no label: it is static or too short.")
            else:
                rows = _rows(classifier, scores, every_class, min_probability)
        except (InputError, OSError) as error:
            note(f"Error: {error}")
            failed += 1
        out.writerows([spreadsheet(video), *row] for row in rows or [[""] * 3])
        sys.stdout.flush()
    if failed:
        raise InputError(f"{failed} of {len(videos)} files could not be used.")


def _rows(model: Model, scores: np.ndarray, every_class: bool, least: float) -> list[list[object]]:
    """Label, score and probability of the answered classes, or of all; the likeliest first."""
    known = model.probabilities(scores)
    answered = dict(model.labels(scores))
    return [
        [
            spreadsheet(model.classes[j]),
            f"{scores[j]:.4f}",
            "" if known is None else f"{known[j]:.4f}",
        ]
        for j in np.argsort(-(scores if known is None else known), kind="stable")
        if (every_class or model.classes[j] in answered) and (known is None or known[j] >= least)
    ]
