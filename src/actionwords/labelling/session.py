"""A labelling session, which keeps a detector and a queue in step with a user's labels."""

import logging
import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.detection.bouts import time_within
from actionwords.errors import InputError
from actionwords.index.steps import Status as StepStatus
from actionwords.index.stored import Index
from actionwords.labelling.library import Indexing, Library
from actionwords.labelling.model import Learner, Model
from actionwords.labelling.pieces import NO_SPANS, TOUCHING, Span, random_spans, spans_by_footage
from actionwords.labelling.queue import AT_RANDOM, Queue
from actionwords.labelling.records import Label, Piece, Prediction
from actionwords.labelling.report import Report, make_report
from actionwords.search.example import hits_like
from actionwords.search.text import TextSearch
from actionwords.search.videos import Footage, Hit, Videos
from actionwords.support.stretches import runs


class Status(NamedTuple):
    """What a session is doing.

    Attributes:
        indexing: the progress of each recording.
        version: rises whenever predictions, guesses or the report may have changed.
        fitting: whether the model or the queue is behind the latest labels or indexes.
        no_model: a sentence on why there is no model yet, or "" if there is one.
    """

    indexing: list[Indexing]
    version: int
    fitting: bool
    no_model: str


class _Fitted(NamedTuple):
    """The result of one refit. `model` is None if `no_model` gives a reason."""

    version: int
    indexes: Mapping[Footage, Index]
    model: Model | None
    no_model: str


class Session:
    """Indexes recordings and refits a detector in the background. Any thread may use it.

    No method waits for a refit, except `wait`. Each uses the latest model that is finished.

    Args:
        recordings: the videos, or regions of them, in the order in which they are indexed.
    """

    def __init__(self, recordings: Iterable[Footage]) -> None:
        self._labels: Sequence[Label] = ()
        self._fitted = _Fitted(0, {}, None, "The model is being prepared.")
        self._queue = Queue({})
        self._wanted, self._finished, self._closed = 0, 0, False  # counts of requests to refit
        self._condition, self._rng = threading.Condition(), np.random.default_rng()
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
        with self._condition:
            progress, fitted = list(self._library.progress.values()), self._fitted
            return Status(progress, fitted.version, self._finished < self._wanted, fitted.no_model)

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
            (start, end, status.name.lower().replace("_", " "))
            for status in list(StepStatus)[1:]
            for start, end in index.edges[runs(index.status == status)].tolist()
        )
        if not fitted.model:
            return Prediction((), index.edges, np.empty((len(index.status), 0)), [], unobserved)
        probabilities, bouts = fitted.model.detect(footage)
        return Prediction(fitted.model.classes, index.edges, probabilities, bouts, unobserved)

    def next_pieces(self, count: int, excluded: Iterable[Piece | Span] = ()) -> list[Piece]:
        """Propose up to `count` unreviewed pieces to label, none of which overlaps `excluded`.

        Recordings that are not indexed yet get their share of the pieces too, up to half of them.
        Those pieces are drawn at random, and have no guess.
        """
        labels, queue, library, taken = self._labels, self._queue, self._library, list(excluded)
        usable = library.usable_seconds()
        waiting = {key: length for key, length in usable.items() if key not in queue.recordings}
        share = min(sum(waiting.values()) / max(sum(usable.values()), 1), 0.5)
        early = self._random(waiting, int(self._rng.binomial(count, share)), taken)
        chosen = queue.propose(labels, taken, count - len(early), self._rng)
        pieces = [piece for piece in chosen if piece.footage in usable] + early
        pieces += self._random(usable, count - len(pieces), [*taken, *pieces])
        return [self.piece(*piece[:3], piece.reason) for piece in pieces]

    def blind_pieces(self, count: int, excluded: Iterable[Piece | Span] = ()) -> list[Piece]:
        """Draw up to `count` unreviewed pieces at random, without a guess, for the blind check."""
        pieces = self._random(self._library.usable_seconds(), count, excluded)
        reason = "It was drawn at random for the blind check."
        return [piece._replace(reason=reason) for piece in pieces]

    def piece(self, footage: Footage, start: float, end: float, reason: str = "") -> Piece:
        """Make a piece of any span, with the latest model's guess if the recording is indexed."""
        model = self._fitted.model
        guess = model.guess(footage, start, end) if model and footage in model.indexes else None
        return Piece(footage, start, end, guess, reason)

    def report(self) -> Report:
        """Say for each class how much is labelled, how well it is found, and what to do next."""
        return make_report(self._labels, self._fitted.model, len(self._library.usable_seconds()))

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
        hits = TextSearch(Videos(self._library.usable_seconds())).described_by(text)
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

    def _random(
        self, seconds: Mapping[Footage, float], count: int, excluded: Iterable[Piece | Span]
    ) -> list[Piece]:
        """Draw unreviewed pieces from the recordings whose lengths are given."""
        if not count:
            return []
        taken = spans_by_footage([*self._labels, *excluded])
        spans = random_spans(seconds, self._fitted.indexes, taken, count, self._rng)
        return [Piece(*span, None, AT_RANDOM) for span in spans]

    def _unreviewed(self, hits: Iterable[Hit], count: int, reason: str) -> list[Piece]:
        """Make pieces of the first `count` hits that overlap no reviewed time."""
        reviewed = spans_by_footage(self._labels)
        free = (
            hit
            for hit in hits
            if time_within(reviewed.get(hit.footage, NO_SPANS), np.array([hit[1:3]]))[0] <= TOUCHING
        )
        return [self.piece(*hit[:3], reason) for hit in islice(free, count)]

    def _request_fit(self) -> None:
        with self._condition:
            self._wanted += 1
            self._condition.notify_all()

    def _keep_fitting(self) -> None:
        """Refit after each change. All changes that come during one refit share the next one."""
        learner = Learner()
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._closed or self.status().fitting)
                if self._closed:
                    return
                version = self._wanted
            indexes = {footage: kept.full for footage, kept in self._library.indexed.items()}
            try:
                # Further threads would mostly wait for cores that playing and indexing need.
                with threadpool_limits(1):
                    self._refit(learner, version, self._labels, indexes)
            except Exception as error:  # labelling must go on, and the next labels may fit
                logging.getLogger(__name__).exception("The model could not be fitted.")
                self._fitted = _Fitted(
                    version, indexes, None, f"Fitting the model failed: {error!r}"
                )
            with self._condition:
                self._finished = version
                self._condition.notify_all()

    def _refit(
        self,
        learner: Learner,
        version: int,
        labels: Sequence[Label],
        indexes: Mapping[Footage, Index],
    ) -> None:
        """Publish a new model first, since the user waits for it, and then a new queue."""
        try:
            self._fitted = _Fitted(version, indexes, learner.fit(labels, indexes), "")
        except InputError as error:
            self._fitted = _Fitted(version, indexes, None, str(error))
        self._queue = Queue(indexes, self._fitted.model, labels, self._rng, earlier=self._queue)
