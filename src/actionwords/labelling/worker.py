"""The background process that indexes the recordings of a labelling session.

It is a process of its own so that it never keeps the session waiting for Python's interpreter lock.
It reads pickles from its standard input: first the list of recordings, and then any recording that
is to be indexed next. It writes the messages of `labelling.library` to its standard output, and
stops as soon as its standard input is closed.
"""

import _thread
import os
import pickle
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

from actionwords.errors import InputError, VideoWarning
from actionwords.labelling.library import POSITIONS, Indexed, Indexing, Message, Stopped
from actionwords.model.cached_video import Advance
from actionwords.search.indexer import MotionIndexer
from actionwords.search.motion import TRAJECTORIES
from actionwords.search.videos import Footage, Videos
from actionwords.support.digests import digest

#: No model can be fitted until the videos for the vocabulary are tracked. So their sample ends
#: after about half an hour of video, even if it has few recordings by then.
ENOUGH_FRAMES = 54_000
PROGRESS_INTERVAL = 0.25  # seconds between two reports of progress


def index_all(
    recordings: list[Footage], preferred: list[Footage], send: Callable[[Message], None]
) -> None:
    """Index some recordings, and send each one's progress, warnings, and index or error.

    Args:
        preferred: recordings to take first, the last one before all others. Another thread may
            append to this list at any time.
    """
    current, notes = recordings[0], {footage: list[str]() for footage in recordings}

    def note(message: Warning | str, category: type[Warning], *_: object) -> None:
        if issubclass(category, VideoWarning) and str(message) not in notes[current]:
            notes[current].append(str(message))

    def progress(footage: Footage) -> Advance:
        nonlocal current
        send(Indexing(current, "waiting"))
        current, done, reported = footage, dict[str, int](), dict[str, float]()

        def advance(task: str, frames: int, total: int) -> None:
            done[task] = done.get(task, 0) + frames
            if time.monotonic() >= reported.get(task, -PROGRESS_INTERVAL) + PROGRESS_INTERVAL:
                reported[task] = time.monotonic()
                send(Indexing(footage, "working", task, min(done[task] / max(total, 1), 1)))

        return advance

    def report(error: Exception) -> None:
        send(Indexing(current, "failed", notes=(str(error),)))

    def in_order() -> Iterator[Footage]:
        waiting = dict.fromkeys(videos.readable)
        while waiting:
            footage = next((f for f in preferred[::-1] if f in waiting), next(iter(waiting)))
            del waiting[footage]
            yield footage

    warnings.simplefilter("always", VideoWarning)
    warnings.showwarning = note  # type: ignore[assignment]
    videos = Videos(recordings, progress, report)
    for footage in set(recordings) - set(videos.readable):
        twin = f"{footage.path} is the same file as another recording, so it is left out."
        send(Indexing(footage, "failed", notes=(twin,)))
    indexer = fit_indexer(videos, videos.readable)
    for footage, index in videos.work_on_all(TRAJECTORIES, indexer.index, in_order()):
        send(Indexed(footage, indexer.key, index, indexer.for_matching(index), notes[footage]))


def fit_indexer(videos: Videos, recordings: Iterable[Footage]) -> MotionIndexer:
    """Fit a session's vocabularies on a sample of some recordings, or read them from the cache."""
    return MotionIndexer(videos, sorted(recordings, key=_rank), POSITIONS, ENOUGH_FRAMES)


def _rank(footage: Footage) -> str:
    """Give a recording an arbitrary rank that does not depend on its name, without reading it."""
    with suppress(OSError):
        return digest(os.path.getsize(footage.path), footage.crop)
    return ""


def _listen(commands: BinaryIO, preferred: list[Footage]) -> None:
    """Collect the preferred recordings, and interrupt the work when the session has gone."""
    with suppress(EOFError):
        while True:
            preferred.append(pickle.load(commands))
    _thread.interrupt_main()


def main() -> None:
    """Index the recordings that the standard input lists."""
    commands, messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get between the messages
    if sys.platform != "win32":
        os.nice(10)

    def send(message: Message) -> None:
        pickle.dump(message, messages)
        messages.flush()

    with suppress(KeyboardInterrupt, BrokenPipeError, EOFError):
        recordings, preferred = pickle.load(commands), list[Footage]()
        threading.Thread(target=_listen, args=(commands, preferred), daemon=True).start()
        try:
            index_all(recordings, preferred, send)
        except (InputError, OSError) as error:
            send(Stopped(str(error)))
    os._exit(0)  # an orderly exit would wait for the thread that reads the commands


if __name__ == "__main__":
    main()
