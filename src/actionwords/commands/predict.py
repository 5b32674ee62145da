"""The command `actionwords predict`."""

import csv
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from actionwords.datasets.folders import videos_under
from actionwords.errors import InputError, VideoWarning
from actionwords.model import Model
from actionwords.spreadsheet import spreadsheet


def predict(
    model: Path,
    videos: Sequence[str],
    boxes: Path | None,
    plugins: Sequence[Path],
    fps: float | None,
    any_rate: bool,
    vectors: Path | None,
    network: Path | None,
    accept_edits: bool,
    every_class: bool,
    min_probability: float,
) -> None:
    """Print path,label,score,probability. A file that cannot be used gets no label."""
    classifier = Model(
        model,
        plugins,
        vectors=vectors,
        network=network,
        fps=fps,
        any_rate=any_rate,
        accept_edits=accept_edits,
    )
    failed = 0
    if min_probability and classifier.probabilities(np.zeros(len(classifier.classes))) is None:
        raise InputError(f"{model} gives no probabilities. Build `models` again for one that does.")
    videos = list(_within_folders(videos, classifier.about["precomputed"]))
    for caveat in classifier.about["caveats"]:
        _note(f"This model was trained on {caveat}.")
    if not (classifier.conditions or classifier.about["precomputed"]):
        _note(
            "This model does not record the size and frame rate of its training videos, so new "
            "ones cannot be brought to them. Build `models` again for one that does."
        )
    warnings.simplefilter("always", VideoWarning)
    warnings.showwarning = lambda message, *_, **__: _note(f"Warning: {message}")
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["path", "label", "score", "probability"])
    for video in videos:
        rows = []
        try:
            scores = classifier.scores(video, boxes and boxes / f"{Path(video).stem}.bb")
            if scores is None:
                _note(f"{video} has no features, so it gets no label: it is static or too short.")
            else:
                rows = _rows(classifier, scores, every_class, min_probability)
        except (InputError, OSError) as error:
            _note(f"Error: {error}")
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


def _within_folders(names: Sequence[str], precomputed: bool) -> Iterator[str]:
    for name in names:
        if not os.path.isdir(name):
            yield name
        elif found := list(videos_under(Path(name), precomputed)):
            yield from map(str, found)
        else:
            raise InputError(f"The folder {name} holds no videos.")


def _note(text: str) -> None:
    print(text, file=sys.stderr)
