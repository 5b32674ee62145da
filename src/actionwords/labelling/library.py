"""The recordings of a labelling session and their indexes, which a background process computes."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from actionwords.errors import InputError
from actionwords.index.stored import Index
from actionwords.search.videos import Footage
from actionwords.video.timing import declared_seconds

#: For each view (way of encoding a recording) of an index, whether it uses where in the picture
#: something moves.
POSITIONS = (False, True)
GRACE = 3  # seconds that the background process gets to delete its unfinished files


class Indexing(NamedTuple):
    """How far the indexing of one recording has come.

    Attributes:
        task: what is being done in the state "working", such as "finding features".
        share: how much of that task is done, from 0 to 1.
        notes: the error in the state "failed", or any warnings in the state "indexed".
    """

    footage: Footage
    state: Literal["waiting", "working", "indexed", "failed"]
    task: str = ""
    share: float = 0
    notes: tuple[str, ...] = ()


class Indexed(NamedTuple):
    """The message that a recording has been indexed.

    Attributes:
        vocabulary: a key that all indexes share whose vectors can be compared.
        matching: the index with the short vectors by which spans are compared with an example.
    """

    footage: Footage
    vocabulary: tuple[str, ...]
    full: Index
    matching: Index
    notes: Sequence[str]


class Stopped(NamedTuple):
    """The message that no further recording can be indexed."""

    cause: str


Message = Indexing | Indexed | Stopped


class Library:
    """Keeps the indexes of some recordings in memory, while a background process adds to them.

    The attributes are replaced and never changed, so any thread may read them without a lock.

    Args:
        changed: is called, on another thread, whenever a recording has been indexed or has failed.

    Attributes:
        seconds: the length of each recording. It is 0 if the recording cannot be read, or if its
            length is unknown until it is indexed.
        progress: how far the indexing of each recording has come.
        indexed: the recordings that have an index.
    """

    def __init__(self, changed: Callable[[], object]) -> None:
        self.seconds: Mapping[Footage, float] = {}
        self.progress: Mapping[Footage, Indexing] = {}
        self.indexed: Mapping[Footage, Indexed] = {}
        self._changed, self._lock = changed, threading.RLock()
        self._worker: tuple[subprocess.Popen[bytes], threading.Thread] | None = None
        self._stopping = False

    def set_recordings(self, recordings: Iterable[Footage]) -> None:
        """Start to index these recordings, in this order, and forget all others."""
        recordings = list(dict.fromkeys(recordings))
        with self._lock:
            self.close()
            self.seconds = {footage: self._length(footage) for footage in recordings}
            self.progress = {footage: Indexing(footage, "waiting") for footage in recordings}
            self.indexed = {key: kept for key, kept in self.indexed.items() if key in self.seconds}
            if recordings:
                command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                reader = threading.Thread(target=self._read, args=(process,), daemon=True)
                self._worker, self._stopping = (process, reader), False
                reader.start()
                self._send(recordings)
        self._changed()

    def usable_seconds(self) -> dict[Footage, float]:
        """Return the length of each recording, except of those that could not be read."""
        return {key: length for key, length in self.seconds.items() if length}

    def prefer(self, footage: Footage) -> None:
        """Index this recording before the others that are waiting."""
        if footage in self.progress and self.progress[footage].state == "waiting":
            self._send(footage)

    def close(self) -> None:
        """Stop the background process. The recordings that it has finished stay in the cache."""
        with self._lock:
            if self._worker:
                (process, reader), self._worker, self._stopping = self._worker, None, True
                assert process.stdin
                with suppress(BrokenPipeError):
                    process.stdin.close()
                reader.join(GRACE)
                process.kill()
                reader.join()

    def _length(self, footage: Footage) -> float:
        with suppress(InputError, OSError):
            return self.seconds.get(footage) or declared_seconds(footage.path)
        return 0

    def _send(self, command: object) -> None:
        with self._lock, suppress(BrokenPipeError):
            if self._worker and (commands := self._worker[0].stdin):
                pickle.dump(command, commands)
                commands.flush()

    def _read(self, process: subprocess.Popen[bytes]) -> None:
        """Take in the background process's messages until it ends."""
        assert process.stdout
        with process.stdout, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._receive(pickle.load(process.stdout))
        status = process.wait()
        if not self._stopping:
            cause = f"Indexing stopped with the exit status {status}, perhaps for lack of memory."
            self._receive(Stopped(f"{cause} Start the command again to go on."))

    def _receive(self, message: Message) -> None:
        if isinstance(message, Indexed):
            footage, vocabulary = message.footage, message.vocabulary
            kept = {key: old for key, old in self.indexed.items() if old.vocabulary == vocabulary}
            self.seconds = {**self.seconds, footage: float(message.full.edges[-1])}
            self.indexed = kept | {footage: message}
            updates = [Indexing(footage, "indexed", share=1, notes=tuple(message.notes))]
        elif isinstance(message, Stopped):
            updates = [Indexing(key, "failed", notes=(message.cause,)) for key in self.progress]
        else:
            updates = [message]
            if message.state == "failed":
                self.seconds = {**self.seconds, message.footage: 0}
        unfinished = {
            update.footage: update
            for update in updates
            if self.progress[update.footage].state in ("waiting", "working")
        }
        self.progress = {**self.progress, **unfinished}
        if any(update.state in ("indexed", "failed") for update in unfinished.values()):
            self._changed()
