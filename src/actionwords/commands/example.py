"""The command `actionwords example`, which writes synthetic recordings to practise on."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from actionwords.datasets.manifest import Video
from actionwords.datasets.synthetic.demo import record
from actionwords.errors import InputError

#: The recordings in each of the two folders. An interval over subjects needs at least five.
RECORDINGS_IN_FOLDER = 6
#: Made-up conditions. The recordings do not differ between them, except by chance.
CONDITIONS = ("control", "treated")


def example(folder: Path) -> None:
    """Write the recordings of docs/tutorial-behaviour.md into a new or empty folder.

    Each recording shows a different stick figure. The subfolder `first` has recordings to label and
    train on, and `later` has recordings to apply the detector to.
    """
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder for the practice recordings.")
    recordings = record(folder, 2 * RECORDINGS_IN_FOLDER)
    first, later = recordings[:RECORDINGS_IN_FOLDER], recordings[RECORDINGS_IN_FOLDER:]
    _move_and_annotate(first, folder / "first")
    _move_and_annotate(later, folder / "later")
    sheet = [
        (video.id, video.group, CONDITIONS[number % len(CONDITIONS)])
        for number, video in enumerate(later)
    ]
    columns = ["path", "subject", "condition"]
    pd.DataFrame(sheet, columns=columns).to_csv(folder / "later/sheet.csv", index=False)
    print(
        f"Wrote {len(recordings)} synthetic recordings, each of a different stick figure.\n"
        f"  {folder / 'first'} has {len(first)} to label and train on.\n"
        f"  {folder / 'later'} has {len(later)} to apply the detector to, and their sheet.csv.\n"
        "In both folders, true-bouts.csv says what the figures really did."
    )


def _move_and_annotate(recordings: Sequence[Video], folder: Path) -> None:
    """Move recordings into a new folder, and write their true bouts as a table of events."""
    folder.mkdir()
    for video in recordings:
        Path(video.path).rename(folder / video.id)
    events = [
        (video.id, label, start, end, video.group)
        for video in recordings
        for label, start, end, _ in video.bouts or []
    ]
    columns = ["path", "label", "start", "end", "subject"]
    pd.DataFrame(events, columns=columns).to_csv(folder / "true-bouts.csv", index=False)
