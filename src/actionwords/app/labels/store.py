"""Saving each edit before it is confirmed, undoing edits, and noticing other programs' changes."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from actionwords.app.labels import tables
from actionwords.app.labels.files import ChangedMeanwhileError, Contents, LabelFiles
from actionwords.app.labels.work import Work
from actionwords.errors import InputError
from actionwords.support.wording import counted

UNDO_STEPS = 500


class Change(NamedTuple):
    """The outcome of an edit.

    Attributes:
        work: the work after the edit or, in the history, the work to go back to.
        description: says what was done, such as "Marked groom".
        place: the id of the recording and the span in seconds, if the edit concerns one.
    """

    work: Work
    description: str
    place: tuple[str, float, float] | None = None


class Store:
    """Holds the user's work, and keeps it equal to what the files on disk say.

    Attributes:
        current: the work, with a random word (the revision) that changes whenever the work does.
        problem: why the files cannot be read at present, or "". Edits are refused meanwhile.
        notice: tells of the latest change by another program, until the user dismisses it.
        undo_steps, redo_steps: the history, with the latest step last.
    """

    def __init__(self, folder: Path, videos: Sequence[str]) -> None:
        self.files, self._lock = LabelFiles(folder, videos), threading.RLock()
        self.problem = self.notice = ""
        self.undo_steps: deque[Change] = deque(maxlen=UNDO_STEPS)
        self.redo_steps: deque[Change] = deque(maxlen=UNDO_STEPS)
        self._unreadable: Contents | None = None
        empty = Work(self.files.classes())
        self._seen = self.files.contents(self.files.copies)
        if any(self._seen):
            with suppress(InputError):  # damaged copies cost nothing but the comparison
                self._adopt(self.files.read(empty, self.files.copies)[0])
                self.refresh()
                return
        self._seen = self.files.contents()
        work, disagree = self.files.read(empty)
        self._adopt(work)
        if disagree:
            self.notice = (
                f"{self.files.paths[0].name} and {self.files.paths[1].name} gave a recording "
                "different subjects or regions, and the former was followed. Both files as they "
                f"were are kept in {self.files.keep(self._seen)}."
            )
            self._save(work, rewrite=True)
        self.files.remember(self._seen)

    @property
    def work(self) -> Work:
        """The classes, recordings and labels as they are now."""
        return self.current[0]

    def refresh(self) -> None:
        """Take over what another program, such as a spreadsheet, has written to the files."""
        with self._lock:
            try:
                contents = self.files.contents()
                if contents == self._seen:
                    self.problem, self._unreadable = "", None
                elif contents != self._unreadable:
                    self._take_over(contents)
            except (InputError, OSError) as error:
                self.problem = str(error)

    def edit(self, revision: str, edit: Callable[[Work], Change]) -> Change:
        """Apply an edit to the work of a given revision, and return once it is on the disk."""
        with self._lock:
            self._require(revision)
            before, change = self.work, edit(self.work)
            if change.work != before:
                self._save(change.work)
                self.undo_steps.append(change._replace(work=before))
                self.redo_steps.clear()
            return change

    def go_back(self, revision: str, redo: bool = False) -> Change:
        """Undo the latest edit, or with `redo` make the latest undone edit again."""
        with self._lock:
            self._require(revision)
            steps, opposite = self.undo_steps, self.redo_steps
            if redo:
                steps, opposite = opposite, steps
            if not steps:
                raise InputError(f"There is nothing to {'redo' if redo else 'undo'}.")
            before = self.work
            self._save(steps[-1].work)
            opposite.append((step := steps.pop())._replace(work=before))
            return step._replace(
                description=f"{'Redone' if redo else 'Undone'}: {step.description}"
            )

    def restore(self) -> None:
        """Replace files that cannot be read by the last readable ones, and keep the former."""
        with self._lock:
            unreadable = self.files.contents()
            kept = self.files.keep(unreadable)
            self._seen = unreadable
            try:
                self._save(self.work, rewrite=True)
            except InputError:
                self._seen = self.files.contents(self.files.copies)
                raise
            self.problem, self._unreadable = "", None
            self.notice = f"The last readable labels are back. The other files are kept in {kept}."

    def latest(self) -> Work:
        """Return the work as the files have it now, or raise an error if they cannot be read."""
        self.refresh()
        if self.problem:
            raise InputError(f"Nothing was done, since the labels cannot be read. {self.problem}")
        return self.work

    def _require(self, revision: str) -> None:
        """Refuse an edit if the files are unreadable, or if its page shows outdated labels."""
        self.latest()
        if revision != self.current[1]:
            raise ChangedMeanwhileError(
                "The labels were changed in another tab or program, so this edit was not saved. "
                "You now see the latest labels. Make the edit again if it is still needed."
            )

    def _save(self, work: Work, rewrite: bool = False) -> None:
        """Write the work. Unless `rewrite` is set, a file whose meaning stays is not touched."""
        new, old = _contents_of(work), _contents_of(self.work)
        contents = Contents(
            *(
                text if rewrite or text != before or seen is None else seen
                for text, before, seen in zip(new, old, self._seen, strict=True)
            )
        )
        try:
            self.files.write(contents, self._seen, work.classes)
        except OSError as error:
            raise InputError(
                f"Not saved: {self.files.paths[0]} cannot be written ({error.strerror}). Your "
                "earlier labels are intact. Make room or allow writing, and repeat the edit."
            ) from None
        self._seen = contents
        self._adopt(work)

    def _take_over(self, contents: Contents) -> None:
        """Read changed files, as a step that can be undone, and keep the version before them."""
        before, self._unreadable = self.work, contents
        work, disagree = self.files.read(before)
        self.problem, self._unreadable = "", None
        if work != before:
            self.notice = (
                f"Another program has changed your labels: {_difference(before, work)}. Undo takes "
                f"that back. The version before it is kept in {self.files.keep(self._seen)}."
            )
            self.undo_steps.append(Change(before, "The change by another program"))
            self.redo_steps.clear()
            self._adopt(work)
        self._seen = contents
        self.files.remember(contents)
        if disagree:
            self._save(work, rewrite=True)

    def _adopt(self, work: Work) -> None:
        self.current = work, uuid4().hex


def _contents_of(work: Work) -> Contents:
    return Contents(tables.events_text(work).encode(), tables.sheet_text(work).encode())


def _difference(before: Work, after: Work) -> str:
    """Say how many rows of labels were added and removed. A changed row counts as both."""
    old, new = (
        Counter((id, *row[:3]) for id, listed in work.recordings.items() for row in listed.rows)
        for work in (before, after)
    )
    if old == new:
        return "the times are the same, but subjects, regions or other columns differ"
    return f"{counted((new - old).total(), 'row')} added and {(old - new).total():,} removed"
