"""Progress of long jobs, in whole lines because several jobs share the terminal."""

import sys
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
INTERVAL = 30  # seconds


def progress(items: Collection[Item], unit: str) -> Iterator[Item]:
    """The same items. Jobs that end within the interval print nothing."""
    start = shown = time.monotonic()
    for done, item in enumerate(items):
        if (now := time.monotonic()) - shown > INTERVAL and done:
            left = (now - start) * (len(items) - done) / done / 60
            job = Path(
                sys.argv[sys.argv.index("-o") + 1] if "-o" in sys.argv else "check"
            ).with_suffix("")
            print(f"{job}: {done} of {len(items)} {unit}, about {left:.0f} min left", flush=True)
            shown = now
        yield item
