"""Ctrl-C without a traceback."""

import os
import shutil
import signal
from pathlib import Path

#: Partial files and temporary folders that exist now.
UNFINISHED: set[Path] = set()


def stop_quietly_on_interrupt() -> None:
    """End the process at once on Ctrl-C, leaving nothing unfinished behind.

    A KeyboardInterrupt would not do: inside a callback of FFmpeg or LLVM, it is printed and lost.
    """

    def stop(*_: object) -> None:
        for path in list(UNFINISHED):
            shutil.rmtree(path, True) if path.is_dir() else path.unlink(missing_ok=True)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGINT)

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as for a shell's background job
        signal.signal(signal.SIGINT, stop)
