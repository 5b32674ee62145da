"""The command `actionwords predict`, which labels clips with a trained model."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.commands.common import (
    note,
    one_line,
    open_model,
    output_table,
    video_warnings,
    within_folders,
)
from actionwords.errors import InputError
from actionwords.model.model import Model
from actionwords.support.spreadsheet import spreadsheet
from actionwords.support.wording import counted


def predict(
    model: Path,
    videos: Sequence[str],
    boxes: Path | None,
    every_class: bool,
    min_probability: float,
    **options: Any,
) -> None:
    """Print each clip's label as CSV, with the columns path,label,score,probability,note.

    A file that cannot be used gets a row without a label, whose note gives the cause.
    """
    classifier, failed = open_model(model, **options), 0
    if classifier.header.for_recordings:
        raise InputError(f"{model} finds bouts in long recordings. Use `actionwords detect`.")
    if min_probability and not classifier.calibration:
        raise InputError(
            f"{model} gives no probabilities, which --min-probability needs. It was trained by an "
            "early release or with `calibrate: false`. Leave out --min-probability, or train a "
            "new model with `actionwords train`."
        )
    videos = list(within_folders(videos, classifier.header.precomputed))
    table = output_table(["path", "label", "score", "probability", "note"])
    for video in videos:
        rows = []
        with video_warnings() as notes:
            try:
                scores = classifier.scores(video, boxes and boxes / f"{Path(video).stem}.bb")
            except (InputError, OSError) as error:
                notes.append(f"Error: {error}")
                note(notes[-1])
                failed += 1
            else:
                if scores is None:
                    notes.append(
                        f"{video} has no features, so it gets no label: it is static or too short."
                    )
                    note(notes[-1])
                else:
                    rows = _rows(classifier, scores, every_class, min_probability)
        for row in rows or [["", "", ""]]:
            table.writerow([spreadsheet(video), *row, spreadsheet(one_line(notes))])
        sys.stdout.flush()
    if failed:
        raise InputError(
            f"{failed} of {counted(len(videos), 'file')} could not be used. The column `note` "
            "gives the cause for each."
        )


def _rows(
    model: Model, scores: np.ndarray, every_class: bool, min_probability: float
) -> list[list[object]]:
    """List the label, score and probability of a clip's predicted classes, the likeliest first."""
    probabilities, predicted = model.probabilities(scores), dict(model.labels(scores))
    return [
        [
            spreadsheet(model.classes[j]),
            f"{scores[j]:.4f}",
            "" if probabilities is None else f"{probabilities[j]:.4f}",
        ]
        for j in np.argsort(-(scores if probabilities is None else probabilities), kind="stable")
        if (every_class or model.classes[j] in predicted)
        and (probabilities is None or probabilities[j] >= min_probability)
    ]
