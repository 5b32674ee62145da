"""The command `actionwords detect`."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from actionwords.commands.common import Meter, note, open_model, within_folders
from actionwords.commands.terminal import duration
from actionwords.datasets.formats.elan import as_elan
from actionwords.errors import InputError
from actionwords.figures.style import DPI
from actionwords.figures.text import as_csv
from actionwords.figures.timelines import timeline as draw
from actionwords.model.timeline import Timeline, open_timeline
from actionwords.support.spreadsheet import spreadsheet
from actionwords.support.storage import whole, write_text

BOUTS = ["path", "label", "start", "end", "probability"]
BUDGET = ["path", "label", "count", "total", "share", "mean", "latency"]


def detect(model: Path, videos: Sequence[str], output: Path, elan: bool, **options: Any) -> None:
    """Write the files that docs/recordings.md lists. A file that cannot be used is passed over."""
    detector = open_model(model, **options)
    videos = list(dict.fromkeys(within_folders(videos, False)))
    # People correct what is written there, so nothing in it is ever replaced.
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise InputError(f"{output} exists, and is no empty folder. Name a new one.")
    if not detector.header.for_recordings:
        note(
            "This model learned from trimmed clips, so it knows no background: every moment gets "
            "one of its classes. Train on start and end times for one that does."
        )
    bouts, budget, failed = [], [], 0
    for video, name in zip(videos, _names(videos), strict=True):
        try:
            with open_timeline(detector, video, Meter(video)) as found:
                edges, classes = found.index.edges, detector.classes
        except (InputError, OSError) as error:
            note(f"Error: {error}")
            failed += 1
            continue
        own = [(classes[int(j)], a, b, p) for j, a, b, p in found.bouts.tolist()]
        bouts += [[video, *bout] for bout in own]
        budget += [[video, label, *_budget(own, label, edges[-1])] for label in classes]
        _write_own(output, name, video, classes, found)
        if elan:
            _write(
                output / f"{name}.eaf", as_elan(Path(video), output, classes, [b[:3] for b in own])
            )
        for file, rows, columns in (("bouts", bouts, BOUTS), ("budget", budget, BUDGET)):
            write_text(output / f"{file}.csv", as_csv(pd.DataFrame(rows, columns=columns), 3))
        note(f"{video}: {len(own):,} bout{'s' * (len(own) != 1)} in {duration(edges[-1])}")
    if failed < len(videos):
        print(f"Bouts: {output / 'bouts.csv'}, with the time budget and timelines beside it.")
    if failed:
        raise InputError(f"{failed} of {len(videos)} files could not be used.")


def _names(videos: Sequence[str]) -> list[str]:
    """Short names for their files, no two alike."""
    stems = [Path(os.path.abspath(video)).stem[:150] for video in videos]
    folded = [stem.casefold() for stem in stems]
    return [f"{i + 1}-" * (len(set(folded)) < len(stems)) + stem for i, stem in enumerate(stems)]


def _budget(bouts: Sequence[Any], label: str, seconds: float) -> list[float | None]:
    own = [(start, end - start) for name, start, end, _ in bouts if name == label]
    total = float(sum(length for _, length in own))
    return [
        len(own),
        total,
        total / seconds,
        *((total / len(own), own[0][0]) if own else (None, None)),
    ]


def _write_own(
    folder: Path, name: str, video: str, classes: Sequence[str], found: Timeline
) -> None:
    edges = found.index.edges
    table = pd.DataFrame(np.column_stack([edges[:-1], edges[1:], found.probabilities]))
    table.columns = ["start", "end", *map(spreadsheet, classes)]
    write_text(folder / f"{name}.probabilities.csv", as_csv(table, 3))
    draw(video, classes, edges, found.probabilities, found.bouts).savefig(
        png := io.BytesIO(), dpi=DPI
    )
    _write(folder / f"{name}.png", png.getvalue())


def _write(path: Path, content: bytes) -> None:
    with whole(path) as partial:
        partial.write_bytes(content)
