"""What the commands that apply a model have in common."""

import os
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from actionwords.commands.terminal import QUIET, duration
from actionwords.datasets.own.folders import videos_under
from actionwords.errors import InputError, VideoWarning
from actionwords.model.model import Model


def open_model(path: Path, **options: Any) -> Model:
    """With its caveats told, and with warnings about videos in plain words from now on."""
    model = Model(path, **options)
    for caveat in model.header.caveats:
        note(f"This model was trained on {caveat}.")
    if not (model.conditions or model.header.precomputed):
        note(
            "This model does not record the size and frame rate of its training videos, so new "
            "ones cannot be brought to them. Build `models` again for one that does."
        )
    warnings.simplefilter("always", VideoWarning)
    warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
    return model


def within_folders(names: Sequence[str], precomputed: bool) -> Iterator[str]:
    """The videos that are named, or that lie in the folders that are."""
    for name in names:
        if not os.path.isdir(name):
            yield name
        elif found := list(videos_under(Path(name), precomputed)):
            yield from map(str, found)
        else:
            raise InputError(f"The folder {name} holds no videos.")


def note(text: str) -> None:
    """Tell the user, apart from the output."""
    print("\r\033[K" * sys.stderr.isatty() + text, file=sys.stderr)


class Meter:
    """Shows how far each part of the work on a recording is. Zero frames say that one begins."""

    def __init__(self, name: str) -> None:
        self.name, self._doing, self._done = name, "", 0
        self._start = self._last = self._shown = time.monotonic()

    def __call__(self, doing: str, frames: int, total: int) -> None:
        if doing != self._doing:
            self._doing, self._done = doing, 0
            self._start = self._last if frames else time.monotonic()
        self._done, self._last = self._done + frames, time.monotonic()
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
