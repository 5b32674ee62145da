"""Connecting the app to the library `labelling`, and putting its answers into the page's terms."""

import base64
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from actionwords.app.folder import Folder
from actionwords.app.labels.work import Recording, Work
from actionwords.errors import InputError
from actionwords.labelling import Footage, Label, Piece, Session

#: A recording's id, and a start and an end in seconds.
Place = tuple[str, float, float]
HITS = 40  # of one search
SPARE_PIECES = 4  # proposals that can stand in for pieces whose video is still being converted


class Learning:
    """Keeps a labelling session in step with the user's work."""

    def __init__(self, folder: Folder, work: Work) -> None:
        self._folder, self._work = folder, Work()
        self._footage: dict[str, Footage] = {}
        self._ids: dict[Footage, str] = {}
        self._following, self._searching = threading.Lock(), threading.Lock()
        self.session = Session([])
        self.follow(work)

    def follow(self, work: Work) -> None:
        """Tell the session of the latest recordings and labels, if they have changed."""
        with self._following:
            if work is self._work:
                return
            videos = set(self._folder.videos)
            present = [listed for listed in work.recordings.values() if listed.path in videos]
            footage = {listed.id: self._footage_of(listed) for listed in present}
            self._work, self._footage = work, footage
            self._ids = {value: id for id, value in footage.items()}
            self.session.set_recordings(footage.values())
            self.session.set_labels(
                Label(footage[listed.id], *row[:4]) for listed in present for row in listed.rows
            )

    def status(self) -> dict[str, Any]:
        """Say how far indexing and fitting have come."""
        status, ids = self.session.status(), self._ids
        indexing = {
            ids[footage]: {"state": state, "task": task, "share": round(share, 2), "notes": notes}
            for footage, state, task, share, notes in status.indexing
            if footage in ids
        }
        return status._asdict() | {"indexing": indexing}

    def report(self) -> dict[str, Any]:
        """Say for each class how much is labelled, how well it is found, and what to do next."""
        report = self.session.report()
        return report._asdict() | {"classes": [entry._asdict() for entry in report.classes]}

    def prediction(self, recording: str) -> dict[str, Any] | None:
        """Apply the latest model to a recording, or return None if that is not indexed yet.

        Each class's probabilities are one byte for each time step, from 0 to 255, in Base64.
        """
        footage = self._known(recording)
        self.session.prefer(footage)
        version = self.session.status().version
        if not (found := self.session.prediction(footage)):
            return None
        levels = np.rint(255 * np.nan_to_num(found.probabilities.T)).astype(np.uint8)
        return {
            "version": version,
            "classes": found.classes,
            "edges": np.round(found.edges.astype(float), 3).tolist(),
            "probabilities": [base64.b64encode(row.tobytes()).decode() for row in levels],
            "bouts": _bouts(found.bouts),
            "unobserved": found.unobserved,
        }

    def suggested(self, count: int, excluded: Sequence[Place]) -> list[dict[str, Any]]:
        """Propose pieces to label, and prefer those that can be played at once."""
        is_converting = not all(map(self._can_play_all, self._folder.videos))
        wanted = count + SPARE_PIECES * is_converting
        pieces = self.session.next_pieces(wanted, self._spans(excluded))
        return self._listed(sorted(pieces, key=lambda piece: not self._can_play(piece))[:count])

    def blind(self, count: int, excluded: Sequence[Place]) -> list[dict[str, Any]]:
        """Draw pieces at random, without the model's guess."""
        return self._listed(self.session.blind_pieces(count, self._spans(excluded)))

    def like(self, example: Place) -> list[dict[str, Any]]:
        """Find unreviewed pieces that move like an example."""
        recording, start, end = example
        return self._listed(self.session.like(self._known(recording), start, end, HITS))

    def described_by(self, text: str) -> list[dict[str, Any]]:
        """Find unreviewed pieces that a text describes. The first search can take minutes."""
        if not self._searching.acquire(blocking=False):
            raise InputError("An earlier search by words is still running. Wait until it ends.")
        try:
            return self._listed(self.session.described_by(text, HITS))
        finally:
            self._searching.release()

    def guess(self, place: Place) -> list[list[Any]] | None:
        """Give the latest model's bouts in a span, or None if there is no model for it yet."""
        recording, start, end = place
        guess = self.session.piece(self._known(recording), start, end).guess
        return None if guess is None else _bouts(guess)

    def _footage_of(self, recording: Recording) -> Footage:
        return Footage(
            str(self._folder.root / recording.path), recording.region and recording.region[1:]
        )

    def _known(self, recording: str) -> Footage:
        if recording not in self._footage:
            raise InputError("That recording is not in the folder any more.")
        return self._footage[recording]

    def _spans(self, places: Iterable[Place]) -> list[tuple[Footage, float, float]]:
        footage = self._footage
        return [(footage[id], start, end) for id, start, end in places if id in footage]

    def _can_play_all(self, video: str) -> bool:
        playback = self._folder.opened(video)
        return not playback or playback.complete

    def _can_play(self, piece: Piece) -> bool:
        recording = self._work.recordings.get(self._ids.get(piece.footage, ""))
        playback = recording and self._folder.opened(recording.path)
        return not playback or playback.can_play(piece.end)

    def _listed(self, pieces: Iterable[Piece]) -> list[dict[str, Any]]:
        ids = self._ids
        return [
            {
                "recording": ids[footage],
                "start": float(start),
                "end": float(end),
                "guess": None if guess is None else _bouts(guess),
                "reason": reason,
            }
            for footage, start, end, guess, reason in pieces
            if footage in ids
        ]


def _bouts(bouts: Iterable[tuple[str, float, float, float]]) -> list[list[Any]]:
    """List each bout's class, start, end and probability as plain values."""
    return [[name, *(round(float(number), 4) for number in numbers)] for name, *numbers in bouts]
