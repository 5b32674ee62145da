"""The class `BagOfWords`, a scikit-learn transformer from a video's descriptors to one vector.

It fits PCA and a codebook of visual words, and then encodes, pools and normalises each video's
local descriptors.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from actionwords.encoding.codebook import KINDS, fit_codebook
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.encoding.registry import ENCODERS, check_pooling, default_words
from actionwords.encoding.representation import Representation
from actionwords.encoding.sample import Draw
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.errors import InputError


class BagOfWords(TransformerMixin, BaseEstimator):
    """A transformer that turns the local descriptors of each video into one vector.

    It applies PCA, a codebook, encoding, pooling and normalisation, as in Peng et al. 2014. The
    input is a list that holds an array (n, M) of n descriptors for each video. The output has the
    shape (videos, K B), for K visual words with B values each.

    Args:
        encoder: a name such as "fv", "vlad" or "vq", or an instance such as `SAk(k=10)`.
        words: K, the number of visual words in the codebook. By default 256 for super vector
            encoders, and 8000 for others.
        pca: the dimensions to keep; True for about half, and False for no PCA.
        whiten: whether PCA scales each dimension to unit variance.
        pooling: "sum", or "max" for encoders that give one value for each word.
        power: the exponent of sign(x) |x|^power.
        intra: whether the values of each visual word are L2-normalised on their own.
        norm: "l2" or "l1", over the whole vector.
        codebook_samples: how many descriptors PCA and the codebook are fitted on. By default
            256,000 for a Gaussian mixture, and 100,000 for other codebooks.
        random_state: the seed of the sample and the codebook.

    Attributes:
        projection_: the fitted PCA.
        codebook_: the fitted visual words.

    Example:
        >>> videos = [np.random.default_rng(i).random((50, 8)) for i in range(3)]
        >>> BagOfWords("vlad", words=2).fit_transform(videos).shape
        (3, 8)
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
            raise InputError(
                f"Unknown encoder {self.encoder!r}. Set `encoder` to one of: {', '.join(ENCODERS)}."
            )
        if self.norm not in ("l1", "l2") or not 0 < self.power <= 1:
            raise InputError(
                "BagOfWords' `norm` must be 'l1' or 'l2', and its `power` above 0 and at most 1."
            )
        encoder = ENCODERS[self.encoder]() if isinstance(self.encoder, str) else self.encoder
        check_pooling(encoder, self.pooling, self.intra)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        size = self.codebook_samples or KINDS[encoder.codebook][1]
        draw = Draw(size, seed)
        for video in X:
            draw.add(_checked(video))
        self.projection_ = Projection.fit(sample := draw.sample(), self.pca, self.whiten)
        self.encoder_, self.n_features_in_ = encoder, _checked(X[0]).shape[1]
        words = self.words or default_words(encoder)
        self.codebook_ = fit_codebook(encoder.codebook, self.projection_(sample), words, seed)
        return self

    def transform(self, X: Sequence[np.ndarray]) -> np.ndarray:
        """Encode each video as one row. A video without descriptors gives a row of zeros."""
        check_is_fitted(self)
        representation = Representation(
            Vocabulary(self.projection_, self.codebook_),
            self.encoder_,
            self.pooling,
            Normalisation(self.power, self.intra, self.norm),
        )
        vectors = []
        for video in map(_checked, X):
            if video.shape[1] != self.n_features_in_:
                raise InputError(
                    f"The descriptors have {video.shape[1]} values, not {self.n_features_in_} as "
                    "in `fit`. Pass the same kind of descriptor to `fit` and `transform`."
                )
            vectors.append(representation([video]))
        return np.stack(vectors)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _checked(video: np.ndarray) -> np.ndarray:
    return check_array(video, dtype=np.float32, ensure_min_samples=0)
