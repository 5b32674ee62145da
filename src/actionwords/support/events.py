"""Writing and parsing the lines in which the workflow's jobs report their progress and CPU time."""

import json
import os
import re
from pathlib import Path
from typing import Any

#: A command that reads the events sets this environment variable. Each event begins with the name.
LISTENING = "ACTIONWORDS_EVENTS"
#: The last line of a finished job's log is a number followed by these words.
CPU_SECONDS = "seconds of CPU time"


def tell(event: str, **facts: Any) -> bool:
    """Print a line of JSON that reports a workflow job's progress, for the progress display.

    The line is printed only if the `actionwords` command that started Snakemake has asked for such
    lines, by setting an environment variable. The result says whether the line was printed.
    """
    if listening := LISTENING in os.environ:
        print(f"{LISTENING} {json.dumps({'event': event, **facts})}\n", end="", flush=True)
    return listening


def cpu_seconds(log: Path) -> float | None:
    """Read a workflow job's CPU time from its log, or None if it did not finish or has no log."""
    text = log.read_text(errors="replace") if log.exists() else ""
    match = re.search(rf"^([\d.]+) {CPU_SECONDS}$", text, re.MULTILINE)
    return float(match[1]) if match else None
