"""The command `actionwords predict`."""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path

from actionwords.errors import InputError
from actionwords.features.probe import probe
from actionwords.figures.text import spreadsheet
from actionwords.model import Model


def predict(
    model: Path, videos: Sequence[str], boxes: Path | None, plugins: Sequence[Path]
) -> None:
    """Print path,label,score. A file that cannot be used gets no label, and the others go on."""
    classifier, failed = Model(model, plugins), 0
    for caveat in classifier.about["caveats"]:
        _note(f"This model was trained on {caveat}.")
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["path", "label", "score"])
    for video in videos:
        labels = []
        try:
            if not classifier.about["precomputed"] and (
                missing := probe(video, classifier.preparation).missing
            ):
                _note(f"Warning: {missing}.")
            if (
                scores := classifier.scores(video, boxes and boxes / f"{Path(video).stem}.bb")
            ) is None:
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


def _note(text: str) -> None:
    print(text, file=sys.stderr)
