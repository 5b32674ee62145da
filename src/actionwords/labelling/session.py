"""A labelling session, which keeps a detector and a queue in step with a user's labels."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from actionwords.errors import InputError
from actionwords.index.steps import Status as StepStatus
from actionwords.index.stored import Index
from actionwords.labelling.library import Indexing, Library
from actionwords.labelling.model import Model, fit_model
from actionwords.labelling.pieces import Span, random_spans, spans_by_footage
from actionwords.labelling.records import Label, Piece, Prediction
from actionwords.labelling.report import ClassReport, Report
from actionwords.search.example import hits_like
from actionwords.search.text import TextSearch
from actionwords.search.videos import Footage, Hit, Videos
from actionwords.support.stretches import runs


class Status(NamedTuple):
    """What a session is doing.

    Attributes:
        indexing: the progress of each recording.
        version: rises whenever predictions, guesses or the report may have changed.
        fitting: whether the model is still to catch up with the latest labels or indexes.
        no_model: a sentence on why there is no model yet, or "" if there is one.
    """

    indexing: list[Indexing]
    version: int
    fitting: bool
    no_model: str


@dataclass(frozen=True)
class _Fitted:
    version: int = 0
    indexes: Mapping[Footage, Index] = field(default_factory=dict)
    model: Model | None = None
    no_model: str = "Nothing has been labelled yet."


class Session:
    """Indexes recordings and refits a detector in the background. Any thread may use it."""

    def __init__(self, recordings: Iterable[Footage]) -> None:
        self._labels: Sequence[Label] = ()
        self._fitted, self._wanted, self._closed = _Fitted(), 0, False
        self._condition = threading.Condition()
        self._library = Library(self._request_fit)
        self._library.set_recordings(recordings)
        self._fitter = threading.Thread(target=self._keep_fitting, daemon=True)
        self._fitter.start()

    def set_recordings(self, recordings: Iterable[Footage]) -> None:
        """Replace the list of recordings, and restart indexing if the list has changed."""
        if list(recordings := dict.fromkeys(recordings)) != list(self._library.progress):
            self._library.set_recordings(recordings)

    def set_labels(self, labels: Iterable[Label]) -> None:
        """Replace all labels. This returns at once, and the model is refitted in the background."""
        self._labels = tuple(labels)
        self._request_fit()

    def prefer(self, footage: Footage) -> None:
        """Index this recording before the others that are waiting, as when it is on screen."""
        self._library.prefer(footage)

    def status(self) -> Status:
        """Say how far indexing and fitting have come."""
        progress, fitted = list(self._library.progress.values()), self._fitted
        return Status(progress, fitted.version, fitted.version < self._wanted, fitted.no_model)

    def wait(self, timeout: float | None = None, *, indexed: bool = False) -> bool:
        """Wait until the model has caught up, and tell whether it did so within `timeout` seconds.

        Args:
            indexed: whether to wait also until every recording has been indexed or has failed.
        """

        def ready() -> bool:
            status = self.status()
            busy = any(progress.state in ("waiting", "working") for progress in status.indexing)
            return self._closed or not (status.fitting or (indexed and busy))

        with self._condition:
            return self._condition.wait_for(ready, timeout)

    def prediction(self, footage: Footage) -> Prediction | None:
        """Apply the latest model to a recording, or return None if it is not indexed yet."""
        fitted = self._fitted
        if not (index := fitted.indexes.get(footage)):
            return None
        unobserved = sorted(
            (*index.edges[span].tolist(), status.name.lower().replace("_", " "))
            for status in list(StepStatus)[1:]
            for span in runs(index.status == status)
        )
        if not fitted.model:
            return Prediction((), index.edges, np.empty((len(index.status), 0)), [], unobserved)
        return Prediction(
            fitted.model.classes, index.edges, *fitted.model.detect(index), unobserved
        )

    def next_pieces(self, count: int, excluded: Iterable[Piece | Span] = ()) -> list[Piece]:
        """Propose up to `count` unreviewed pieces to label, none of which overlaps `excluded`."""
        pieces = self.blind_pieces(count, excluded)
        return [self.piece(*piece[:3], "It was drawn at random.") for piece in pieces]

    def blind_pieces(self, count: int, excluded: Iterable[Piece | Span] = ()) -> list[Piece]:
        """Draw up to `count` unreviewed pieces at random, without a guess, for the blind check."""
        taken, library = spans_by_footage([*self._labels, *excluded]), self._library
        rng = np.random.default_rng()
        spans = random_spans(library.seconds, self._fitted.indexes, taken, 2, count, rng)
        return [Piece(*span, None, "It was drawn at random for the blind check.") for span in spans]

    def piece(self, footage: Footage, start: float, end: float, reason: str = "") -> Piece:
        """Make a piece of any span, with the latest model's guess."""
        prediction, guess = self.prediction(footage), None
        if prediction and prediction.classes:
            guess = tuple(
                bout._replace(start=max(bout.start, start), end=min(bout.end, end))
                for bout in prediction.bouts
                if bout.start < end and bout.end > start
            )
        return Piece(footage, start, end, guess, reason)

    def report(self) -> Report:
        """Say for each class how much is labelled, how well it is found, and what to do next."""
        classes = []
        for name in sorted({label.name for label in self._labels} - {""}):
            spans = spans_by_footage(label for label in self._labels if label.name == name)
            rows = np.vstack(list(spans.values()))
            amount = float(np.diff(rows).sum()), len(rows), len(spans)
            classes.append(ClassReport(name, *amount, 0, None, None, None, 0, ""))
        reviewed = sum(np.diff(rows).sum() for rows in spans_by_footage(self._labels).values())
        return Report(classes, float(reviewed), 0, 0, "")

    def like(self, footage: Footage, start: float, end: float, count: int = 20) -> list[Piece]:
        """Find the unreviewed spans of indexed recordings that move most like an example."""
        indexes = {key: indexed.matching for key, indexed in self._library.indexed.items()}
        if footage not in indexes:
            raise InputError(f"{footage.path} is not indexed yet. Try again when it is.")
        hits = hits_like(footage, start, end, indexes[footage], indexes.items())
        return self._unreviewed(hits, count, "It moves like your example.")

    def described_by(self, text: str, count: int = 20) -> list[Piece]:
        """Find the unreviewed spans that a text describes best.

        The first search runs a video network over all recordings, and can take minutes.
        """
        hits = TextSearch(Videos(self._library.seconds)).described_by(text)
        return self._unreviewed(hits, count, "It matches your text.")

    def close(self) -> None:
        """Stop the background work. The recordings that were indexed stay in the cache."""
        self._library.close()
        with self._condition:
            self._closed = True
            self._condition.notify_all()
        self._fitter.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _unreviewed(self, hits: Iterable[Hit], count: int, reason: str) -> list[Piece]:
        return [self.piece(*hit[:3], reason) for hit in list(hits)[:count]]

    def _request_fit(self) -> None:
        with self._condition:
            self._wanted += 1
            self._condition.notify_all()

    def _keep_fitting(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._closed or self.status().fitting)
                if self._closed:
                    return
                version = self._wanted
            indexes = {footage: kept.full for footage, kept in self._library.indexed.items()}
            try:
                model = fit_model(self._labels, indexes)
                no_model = "" if model else "No indexed recording has a labelled class yet."
            except InputError as error:
                model, no_model = None, str(error)
            with self._condition:
                self._fitted = _Fitted(version, indexes, model, no_model)
                self._condition.notify_all()
