"""Helpers for the commands that apply a model: opening it, and printing warnings and progress."""

import csv
import os
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from actionwords.commands.terminal import QUIET, duration
from actionwords.datasets.own.folders import videos_under
from actionwords.errors import InputError, VideoWarning
from actionwords.model.model import Model


def open_model(path: Path, **options: Any) -> Model:
    """Open a model, and tell the user of any caveats about the data that it was trained on."""
    model = Model(path, **options)
    for caveat in model.header.caveats:
        note(f"This model was trained on {caveat}.")
    if not (model.conditions or model.header.precomputed):
        note(
            "This model does not record the size and frame rate of its training videos, so new "
            "videos cannot be adjusted to match. Train it again for a model that does."
        )
    return model


@contextmanager
def video_warnings() -> Iterator[list[str]]:
    """Print the warnings that are raised inside a `with` block.

    The list that is yielded collects the text of each `VideoWarning`, such as that a video is cut
    off.
    """
    messages: list[str] = []

    def show(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if str(message) not in messages:
            note(f"Warning: {message}")
            messages.extend([str(message)] if issubclass(category, VideoWarning) else [])

    with warnings.catch_warnings(action="always", category=VideoWarning):
        warnings.showwarning = show
        yield messages


def output_table(columns: Sequence[str]) -> Any:
    """Begin a CSV table on standard output, in UTF-8, and return the writer for its rows."""
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(columns)
    return table


def one_line(sentences: Sequence[str]) -> str:
    """Join sentences into a single line, for the column `note` of a table."""
    return " ".join(" ".join(sentences).split())


def within_folders(names: Sequence[str], precomputed: bool) -> Iterator[str]:
    """Yield each named file, and the videos inside each named folder.

    Args:
        precomputed: look for files of features in place of videos.
    """
    for name in names:
        if not os.path.isdir(name):
            yield name
        elif videos := list(videos_under(Path(name), precomputed)):
            yield from map(str, videos)
        else:
            raise InputError(
                f"The folder {name} holds no videos. Name a folder that does, or the video files."
            )


def note(text: str) -> None:
    """Print a message on standard error, in place of any line of progress."""
    print("\r\033[K" * sys.stderr.isatty() + text, file=sys.stderr)


class Meter:
    """Shows the progress of the work on one recording, and estimates the time that is left.

    Args:
        name: the recording's name, with which each line of progress begins.
    """

    def __init__(self, name: str) -> None:
        self.name, self._doing, self._done = name, "", 0.0
        self._start = self._last = self._shown = time.monotonic()

    def __call__(self, doing: str, amount: float, total: float) -> None:
        """Record that some more of a task is done, and show the task's progress.

        Args:
            doing: the name of the task, such as "indexing".
            amount: the work that was finished since the last call. Zero means that the task begins.
            total: all work of the task, in the same unit, such as frames.
        """
        if doing != self._doing:
            self._doing, self._done = doing, 0
            self._start = self._last if amount else time.monotonic()
        self._done, self._last = self._done + amount, time.monotonic()
        share = min(self._done / total, 1)
        line = f"{self.name}: {doing}"
        if share:
            left = duration((self._last - self._start) * (1 / share - 1))
            line += f", {share:.0%}, about {left} left"
        if sys.stderr.isatty():
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
        elif self._last - self._shown > QUIET:
            self._shown = self._last
            note(line)
