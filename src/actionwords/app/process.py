"""Running one `actionwords` command in the background, and following what it prints."""

import os
import pty
import re
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

KEPT_LINES = 300
CONTROL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Console:
    """Runs commands one after another on a pseudo-terminal, where they show their progress.

    Attributes:
        lines: the latest lines that stay on the screen.
        progress: the line of progress that the command keeps replacing.
    """

    def __init__(self, folder: Path) -> None:
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        self.progress, self._folder = "", folder
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, arguments: Sequence[str]) -> int:
        """Run `actionwords` with some arguments until it ends, and return its exit status."""
        reading, writing = pty.openpty()
        # Without translation of line ends, a lone carriage return still marks a line of progress.
        with open(reading, encoding="utf-8", errors="replace", newline="") as screen:
            with open(writing, "wb") as terminal:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "actionwords", *arguments],
                    cwd=self._folder,
                    env={**os.environ, "COLUMNS": "200"},
                    stdin=subprocess.DEVNULL,
                    stdout=terminal,
                    stderr=terminal,
                    start_new_session=True,
                )
            line = ""
            with suppress(OSError):  # Linux reports the end of the output as an error
                while character := screen.read(1):
                    line += character
                    self.progress = CONTROL_CODE.sub("", line).rstrip().rpartition("\r")[2]
                    if character == "\n":
                        self.lines.append(self.progress)
                        line = self.progress = ""
                    elif line.endswith("\r\x1b[K"):
                        line = ""
        self.progress = ""
        return self._process.wait()

    def interrupt(self) -> None:
        """Stop the running command and its jobs as Ctrl-C would, so that finished work is kept."""
        if self._process and self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGINT)
