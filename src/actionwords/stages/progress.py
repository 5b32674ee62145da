"""Reporting the progress of long jobs, in whole lines because several jobs share the terminal."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

from actionwords.support.events import tell

Item = TypeVar("Item")
INTERVAL = 30  # seconds between two printed lines


class Progress:
    """Reports how much of a job's `total` is done, in some `unit`. Short jobs print nothing."""

    def __init__(self, total: int, unit: str) -> None:
        self.total, self.unit, self.done = total, unit, 0
        self._job = sys.argv[sys.argv.index("-o") + 1] if "-o" in sys.argv[:-1] else "check"
        self._start = self._shown = self._told = time.monotonic()
        self._heard = False

    def advance(self, done: int = 1) -> None:
        """Add some finished units to the count, and report the progress if it is time to."""
        self.done, now = self.done + done, time.monotonic()
        if not 0 < self.done < self.total:
            return
        if now - self._told > 1:
            self._heard, self._told = (
                tell("progress", job=self._job, share=self.done / self.total),
                now,
            )
        if now - self._shown > INTERVAL and not self._heard:
            left, self._shown = (now - self._start) * (self.total / self.done - 1) / 60, now
            message = f"{self.done:,} of {self.total:,} {self.unit}, about {left:.0f} min left"
            print(f"{self._job}: {message}", flush=True)


def progress(items: Collection[Item], unit: str) -> Iterator[Item]:
    """Yield the items of a collection, and report progress as they are used up."""
    counter = Progress(len(items), unit)
    for item in items:
        yield item
        counter.advance()
