"""Making Python's garbage collector run rarely, so that short commands and jobs end sooner."""

import atexit
import gc

#: The number of new objects after which the collector runs. Python's default is 2,000 or fewer.
THRESHOLD = 50_000


def collect_garbage_rarely() -> None:
    """Make the garbage collector run rarely, and not at all when the process ends.

    With Python's defaults, collecting during the imports and at exit takes a third of the time
    of a short command or job.
    """
    gc.set_threshold(THRESHOLD)
    atexit.register(gc.freeze)
