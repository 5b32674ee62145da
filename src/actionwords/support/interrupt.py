"""Handling Ctrl-C so that the process ends cleanly and without a traceback."""

import os
import shutil
import signal
from pathlib import Path

#: The partly written files and temporary folders that must be deleted after Ctrl-C.
UNFINISHED: set[Path] = set()


def stop_quietly_on_interrupt() -> None:
    """Make Ctrl-C delete all unfinished files and end the process at once.

    Python's KeyboardInterrupt is not enough: inside a callback from FFmpeg or LLVM, that exception
    is printed and then ignored.
    """

    def stop(*_: object) -> None:
        for path in list(UNFINISHED):
            shutil.rmtree(path, True) if path.is_dir() else path.unlink(missing_ok=True)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGINT)

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as for a shell's background job
        signal.signal(signal.SIGINT, stop)
