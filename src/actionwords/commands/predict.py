"""The command `actionwords predict`."""

import csv
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from actionwords.datasets.folders import videos_under
from actionwords.errors import InputError, VideoWarning
from actionwords.figures.text import spreadsheet
from actionwords.model import Model


def predict(
    model: Path,
    videos: Sequence[str],
    boxes: Path | None,
    plugins: Sequence[Path],
    fps: float | None,
    any_rate: bool,
    vectors: Path | None,
    accept_edits: bool,
) -> None:
    """Print path,label,score. A file that cannot be used gets no label, and the others go on."""
    classifier = Model(
        model, plugins, vectors=vectors, fps=fps, any_rate=any_rate, accept_edits=accept_edits
    )
    failed = 0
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
    out.writerow(["path", "label", "score"])
    for video in videos:
        labels = []
        try:
            scores = classifier.scores(video, boxes and boxes / f"{Path(video).stem}.bb")
            if scores is None:
                _note(f"{video} has no features, so it gets no label: it is static or too short.")
            else:
                labels = classifier.labels(scores)
        except (InputError, OSError) as error:
            _note(f"Error: {error}")
            failed += 1
        rows = [[spreadsheet(label), f"{score:.4f}"] for label, score in labels] or [["", ""]]
        out.writerows([spreadsheet(video), *row] for row in rows)
        sys.stdout.flush()
    if failed:
        raise InputError(f"{failed} of {len(videos)} files could not be used.")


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
