"""Lines by which a run's processes tell how far they are, and how long they took."""

import json
import os
import re
from pathlib import Path
from typing import Any

#: Set by a command that reads these lines. It is also how each begins.
LISTENING = "ACTIONWORDS_EVENTS"
#: The last line of a finished job's log is a number and this.
CPU_SECONDS = "seconds of CPU time"


def tell(event: str, **facts: Any) -> bool:
    """Print an event if anyone listens, and say whether."""
    if listening := LISTENING in os.environ:
        print(f"{LISTENING} {json.dumps({'event': event, **facts})}\n", end="", flush=True)
    return listening


def cpu_seconds(log: Path) -> float | None:
    """What the job with this log took; None if it did not finish, or its log is gone."""
    text = log.read_text(errors="replace") if log.exists() else ""
    found = re.search(rf"^([\d.]+) {CPU_SECONDS}$", text, re.MULTILINE)
    return float(found[1]) if found else None
