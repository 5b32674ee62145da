"""Progress of long jobs, in whole lines because several jobs share the terminal."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

from actionwords.events import tell

Item = TypeVar("Item")
INTERVAL = 30  # seconds


def progress(items: Collection[Item], unit: str) -> Iterator[Item]:
    """The same items. Jobs that end within the interval print nothing."""
    job = sys.argv[sys.argv.index("-o") + 1] if "-o" in sys.argv[:-1] else "check"
    start = shown = told = time.monotonic()
    listening = False
    for done, item in enumerate(items):
        if (now := time.monotonic()) - told > 1:
            listening, told = tell("progress", job=job, share=done / len(items)), now
        if now - shown > INTERVAL and done and not listening:
            left = (now - start) * (len(items) - done) / done / 60
            print(f"{job}: {done} of {len(items)} {unit}, about {left:.0f} min left", flush=True)
            shown = now
        yield item
