"""Training detectors on sampled windows, and scoring whole recordings with all of them at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from actionwords.classify.decision import Calibration
from actionwords.classify.inner_folds import groups_per_class, inner_folds, judged
from actionwords.classify.method import Candidate
from actionwords.classify.ridge import Ridge
from actionwords.classify.training import ENOUGH_GROUPS, in_words
from actionwords.datasets.manifest import Manifest
from actionwords.detection.annotation import Annotation
from actionwords.detection.bouts import Segmentation
from actionwords.detection.tuning import LENGTHS, tune
from actionwords.detection.windows import STEP, Windows, window_scores
from actionwords.errors import InputError

WINDOWS = 3000  # that are sampled from all recordings together
MOST_COMPARED = 1500  # of those, on which kernels' weights are chosen
MOST_TUNED = 30_000  # steps, of whole recordings, on which a Segmentation is chosen
INNER_FOLDS = 4
STRETCH = 60  # steps that are held out together, if there are too few groups


@dataclass(frozen=True)
class Detector:
    """A class's score for a window of its own length is sum_k vector_k @ weights_k + intercept.

    Attributes:
        weights: (values, classes) for each kernel; empty for one that has none.
        chosen: its settings, for people.
    """

    weights: Sequence[np.ndarray]
    intercept: np.ndarray
    segmentation: Segmentation
    calibration: Calibration
    chosen: Mapping[str, str]


class Training:
    """Detectors for some sets of a manifest's recordings, which share the encoding of windows.

    Each trains once on all its recordings, and once without each inner fold. The latter's scores
    for what they did not see choose the Segmentation.

    Args:
        windows: opens a recording by its index, with only the kernels whose flag is set.
        advance: is told the steps of each recording that has been read.
    """

    def __init__(
        self,
        manifest: Manifest,
        windows: Callable[[int, Sequence[bool]], Windows],
        candidates: Sequence[Candidate],
        seed: int,
        advance: Callable[[int], object] = lambda _: None,
    ) -> None:
        self.manifest, self.candidates, self.seed = manifest, candidates, seed
        self._windows, self._advance, self._all = windows, advance, [True] * len(candidates)
        self.annotations = [
            Annotation(video, manifest.classes, manifest.partial, windows(i, self._all).edges)
            for i, video in enumerate(manifest.videos)
        ]

    def run(
        self, folds: Sequence[tuple[Sequence[int], Sequence[int]]]
    ) -> Iterator[tuple[Detector, dict[int, np.ndarray]]]:
        """For each pair of training and test recordings: a detector, and the latter's scores."""
        owner, steps, vectors = self._sample(sorted({i for train, _ in folds for i in train}))
        truth = np.array([self.annotations[i].truth[t] for i, t in zip(owner, steps, strict=True)])
        grams = [[(x := each.astype(np.float32)) @ x.T for each in kernel] for kernel in vectors]
        parts = [self._inner_parts(train) for train, _ in folds]
        fitted = [self._fit(grams, truth, owner, steps, each) for each in parts]
        # The weights of all folds and inner folds side by side: (values, folds x fits x classes).
        duals, intercepts = (np.concatenate([each[i] for each in fitted], axis=-1) for i in (0, 1))
        weights = [
            [x.T.astype(np.float32) @ dual for x, dual in zip(kernel, by_length, strict=True)]
            if by_length.any()
            else []
            for kernel, by_length in zip(vectors, duals, strict=True)
        ]
        del vectors, grams
        tuned = [self._tuned_on(train) for train, _ in folds]
        scored = sorted({i for each in (*tuned, *(test for _, test in folds)) for i in each})
        shape = len(LENGTHS), len(folds), 1 + INNER_FOLDS, truth.shape[1]
        scores = {
            i: window_scores(self._open(i, weights), weights, intercepts, LENGTHS).reshape(
                -1, *shape
            )
            for i in scored
        }

        for f, (_, test) in enumerate(folds):
            held_out = [
                scores[i][np.arange(len(parts[f][i])), :, f, 1 + parts[f][i]] for i in tuned[f]
            ]
            segmentation, calibration = tune(held_out, [self.annotations[i] for i in tuned[f]])
            length, classes = [LENGTHS.index(n) for n in segmentation.lengths], np.arange(shape[-1])
            column = np.ravel_multi_index((f, 0, classes), shape[1:])
            own = [
                np.column_stack([w[i][:, c] for i, c in zip(length, column, strict=True)])
                if w
                else np.empty(0)
                for w in weights
            ]
            chosen = fitted[f][2] | self._in_words(segmentation, calibration)
            detector = Detector(own, intercepts[length, column], segmentation, calibration, chosen)
            yield detector, {i: scores[i][:, length, f, 0, classes] for i in test}

    def _open(self, i: int, weights: Sequence[Sequence[np.ndarray]]) -> Windows:
        self._advance(len(self.annotations[i].known))
        return self._windows(i, [bool(each) for each in weights])

    def _sample(
        self, recordings: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray, list[list[np.ndarray]]]:
        """Windows' recordings and steps, (n,); and by kernel and length their vectors as float16.

        Each recording gives as many, and draws them by itself, so that none shapes another's.
        """
        quota, videos = -(-WINDOWS // len(self.manifest.videos)), self.manifest.videos
        drawn = [
            self.annotations[i].sample(
                quota, np.random.default_rng([self.seed, int(videos[i].key, 16)])
            )
            for i in recordings
        ]
        owner, start = np.repeat(recordings, list(map(len, drawn))), 0
        vectors: list[list[np.ndarray]] = []
        for i, centres in zip(recordings, drawn, strict=True):
            for block, found in self._windows(i, self._all).vectors(centres, LENGTHS):
                vectors = vectors or [
                    [np.empty((len(owner), x.shape[1]), np.float16) for x in k] for k in found
                ]
                for kernel, new in zip(vectors, found, strict=True):
                    for held, x in zip(kernel, new, strict=True):
                        held[start : start + len(block)] = x
                start += len(block)
            self._advance(len(self.annotations[i].known))
        return owner, np.concatenate(drawn), vectors

    def _inner_parts(self, train: Sequence[int]) -> dict[int, np.ndarray]:
        """Each training recording's inner fold at each step: by group, or else by time."""
        truth, units = self.manifest.truth[list(train)], self.manifest.units[list(train)]
        folds = inner_folds(truth, units, INNER_FOLDS) if groups_per_class(truth, units) > 1 else []
        steps = {i: np.arange(len(self.annotations[i].known)) for i in train}
        if not folds:
            return {
                i: (t // min(STRETCH, len(t) // INNER_FOLDS + 1) + i) % INNER_FOLDS
                for i, t in steps.items()
            }
        return {
            train[n]: np.full(len(steps[train[n]]), f) for f, held in enumerate(folds) for n in held
        }

    def _fit(
        self,
        grams: Sequence[Sequence[np.ndarray]],
        truth: np.ndarray,
        owner: np.ndarray,
        steps: np.ndarray,
        parts: Mapping[int, np.ndarray],
    ) -> tuple[np.ndarray, np.ndarray, dict[str, str]]:
        """Duals (kernels, lengths, n, m), intercepts (lengths, m), for m fits x classes; words."""
        part = np.array(
            [parts[i][t] if i in parts else -1 for i, t in zip(owner, steps, strict=True)]
        )
        rows, train = np.flatnonzero(part >= 0), list(parts)
        if (always := truth[rows].all(axis=0)).any():
            name = self.manifest.classes[always.argmax()]
            raise InputError(
                f"All known time is '{name}'. Mark some background: rows without a label."
            )

        def ridge(length: int, among: np.ndarray) -> Ridge:
            return Ridge(
                [kernel[length][np.ix_(among, among)] for kernel in grams],
                self.candidates,
                truth[among],
                True,
            )

        compared = ridge(0, some := rows[:: len(rows) // MOST_COMPARED + 1])
        choice, unmirrored = compared.default, np.zeros(truth.shape[1], bool)
        folds = [np.flatnonzero(part[some] == each) for each in np.unique(part[some])]
        groups = groups_per_class(self.manifest.truth[train], self.manifest.units[train])
        if enough := groups >= ENOUGH_GROUPS and judged(truth[some], folds).any():
            choice, unmirrored = compared.choose(folds)
        duals = np.zeros(
            (len(grams), len(LENGTHS), len(truth), 1 + INNER_FOLDS, truth.shape[1]), np.float32
        )
        intercepts = np.zeros(duals.shape[1:2] + duals.shape[3:], np.float32)
        for length, fit in np.ndindex(intercepts.shape[:2]):
            if fit and fit - 1 not in part:
                continue
            among = rows[part[rows] != fit - 1]
            dual, _, mixture = ridge(length, among).fit_classes(choice, unmirrored)
            duals[:, length, among, fit], intercepts[length, fit] = (
                mixture[:, None] * dual,
                dual.sum(axis=0),
            )
        said = in_words(compared.in_words(choice, unmirrored, bool(enough)), self.manifest.classes)
        return duals.reshape(*duals.shape[:3], -1), intercepts.reshape(len(LENGTHS), -1), said

    def _tuned_on(self, train: Sequence[int]) -> list[int]:
        """A seeded choice of whole recordings: enough of them, and some of each class."""
        chosen, seen, steps = [], np.zeros(len(self.manifest.classes), bool), 0
        for i in np.random.default_rng(self.seed).permutation(train).tolist():
            if steps < MOST_TUNED or (self.manifest.truth[i] & ~seen).any():
                chosen.append(i)
                seen, steps = seen | self.manifest.truth[i], steps + len(self.annotations[i].known)
        return sorted(chosen)

    def _in_words(self, segmentation: Segmentation, calibration: Calibration) -> dict[str, str]:
        said = {}
        for j, name in enumerate(self.manifest.classes):
            window, smoothing = STEP * segmentation.lengths[j], STEP * segmentation.smoothing[j]
            said[f"{name}: frames of window, of smoothing"] = f"{window}, {smoothing}"
            said[f"{name}: threshold"] = f"{calibration.thresholds[j]:g}"
        return said
