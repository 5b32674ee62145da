"""The whole bag of visual words as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from actionwords.encoding.codebook import KINDS, fit_codebook
from actionwords.encoding.encoder import Encoder, accumulate
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.encoding.registry import ENCODERS, check_pooling, default_words
from actionwords.encoding.sample import draw
from actionwords.errors import InputError


class BagOfWords(TransformerMixin, BaseEstimator):
    """From a list of descriptor arrays, (n, M) for each video, to (videos, K B).

    The parameters mean what they do in a study (docs/configuration.md). `encoder` is a name
    or an instance, such as `SAk(k=10)`.

    Attributes:
        projection_, codebook_: what was learned.
    """

    def __init__(
        self,
        encoder: str | Encoder = "fv",
        words: int | None = None,
        *,
        pca: bool | int = True,
        whiten: bool = True,
        pooling: str = "sum",
        power: float = 0.5,
        intra: bool = False,
        norm: str = "l2",
        codebook_samples: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.encoder = encoder
        self.words = words
        self.pca = pca
        self.whiten = whiten
        self.pooling = pooling
        self.power = power
        self.intra = intra
        self.norm = norm
        self.codebook_samples = codebook_samples
        self.random_state = random_state

    def fit(self, X: Sequence[np.ndarray], y: object = None) -> Self:
        """Learn the projection and the codebook from a sample of the videos' descriptors."""
        if isinstance(self.encoder, str) and self.encoder not in ENCODERS:
            raise InputError(f"Unknown encoder {self.encoder!r}. There are: {', '.join(ENCODERS)}.")
        if self.norm not in ("l1", "l2") or not 0 < self.power <= 1:
            raise InputError("norm must be 'l1' or 'l2', and power above 0 and at most 1.")
        encoder = ENCODERS[self.encoder]() if isinstance(self.encoder, str) else self.encoder
        check_pooling(encoder, self.pooling, self.intra)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        size = self.codebook_samples or KINDS[encoder.codebook][1]
        sample = draw(map(_checked, X), size, np.random.default_rng(seed))
        self.encoder_, self.n_features_in_ = encoder, sample.shape[1]
        self.projection_ = Projection.fit(sample, self.pca, self.whiten)
        words = self.words or default_words(encoder)
        self.codebook_ = fit_codebook(encoder.codebook, self.projection_(sample), words, seed)
        return self

    def transform(self, X: Sequence[np.ndarray]) -> np.ndarray:
        """One row for each video; zeros for one without descriptors."""
        check_is_fitted(self)
        normalise = Normalisation(self.power, self.intra, self.norm)
        vectors = []
        for video in map(_checked, X):
            if video.shape[1] != self.n_features_in_:
                raise InputError(
                    f"Descriptors have {video.shape[1]} values, not {self.n_features_in_}."
                )
            [pooled] = accumulate([self.encoder_], self.codebook_, [self.projection_(video)])
            vectors.append(normalise(self.encoder_.finish(pooled[self.pooling][None])))
        return np.concatenate(vectors)


def _checked(video: np.ndarray) -> np.ndarray:
    return check_array(video, dtype=np.float32, ensure_min_samples=0)
