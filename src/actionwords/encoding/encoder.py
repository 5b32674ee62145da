"""The base class of encoders, and the pooling of a video's codes one batch at a time.

An encoder describes a local descriptor by its relation to the visual words of a codebook, and the
result is called a code. Pooling takes the sum or the maximum of all codes of a video.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
import scipy

from actionwords.encoding.block import Block, Codes, blocks
from actionwords.encoding.codebook import Codebook
from actionwords.errors import InputError

#: Pooled codes. Each kind of pooling, "sum" or "max", maps to an array (K, B) with a row per word.
Statistics = dict[str, np.ndarray]
VOTING, RECONSTRUCTION, SUPER_VECTOR = "voting", "reconstruction", "super vector"


@dataclass(frozen=True)
class Encoder:
    """The base class of methods that turn local descriptors into codes over visual words.

    A subclass's dataclass fields are its options. Voting and reconstruction encoders, which give
    one value for each word, define `codes`. Super vector encoders, which give several values for
    each word, define `statistics`.

    Attributes:
        name: the name by which the user's configuration selects the encoder.
        title, family, formula, dimension: the encoder's row in Table 1 of Peng et al. 2014. The
            formula and the dimension are written in LaTeX.
        codebook: the kind of codebook that the encoder needs, such as "kmeans" or "gmm".

    Example:
        >>> class Nearest(Encoder):
        ...     name = "nearest"
        ...     def codes(self, block):
        ...         return block.hard()
        >>> from actionwords import BagOfWords
        >>> BagOfWords(Nearest(), words=4).fit_transform([np.eye(10)]).shape
        (1, 4)
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""
    family: ClassVar[str] = VOTING
    formula: ClassVar[str] = ""
    dimension: ClassVar[str] = "K"
    codebook: ClassVar[str] = "kmeans"

    def __post_init__(self) -> None:
        if not type(self).__module__.startswith("actionwords."):
            return  # a plugin's options may be anything
        for option, value in vars(self).items():
            whole = isinstance(getattr(type(self), option), int)
            if not (isinstance(value, int if whole else int | float) and 0 < value < np.inf):
                kind = "whole number" if whole else "number"
                raise InputError(
                    f"The encoder {self.name}: {option} must be a positive {kind}, not {value!r}. "
                    "Correct it in `encoder_options`."
                )

    def codes(self, block: Block) -> "Codes | np.ndarray":
        """Compute the codes, (n, K), of a batch of n descriptors over the K visual words."""
        raise NotImplementedError(
            f"The encoder {type(self).__name__} defines neither codes nor statistics. Add one of "
            "these two methods to the class."
        )

    def statistics(self, block: Block) -> Statistics:
        """Pool the codes of a batch of descriptors, and return them under "sum" and "max".

        The poolings are those of Peng et al. 2014, section 2.5. Super vector encoders override this
        method and give only the sum.
        """
        codes = scipy.sparse.csr_array(self.codes(block))
        return {
            "sum": codes.sum(axis=0)[:, None],
            "max": codes.max(axis=0).toarray().reshape(-1, 1),
        }

    def segment_sums(self, codebook: Codebook, x: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Encode the descriptors x, (n, D), and sum the codes within each run of consecutive rows.

        Args:
            bounds: (segments + 1,), the row at which each segment begins, and the number of rows.

        Returns:
            An array (segments, K, B), where each run of rows is one segment. K is the number of
            visual words, and B is the number of values that the encoder gives for each word.
        """
        segments = (x[start:end] for start, end in pairwise(bounds))
        return np.array([accumulate([self], codebook, [part])[0]["sum"] for part in segments])

    def finish(self, pooled: np.ndarray) -> np.ndarray:
        """Turn the videos' pooled codes, (videos, K, B), into the values that are then normalised.

        K is the number of visual words, and B is the number of values that the encoder gives for
        each word. Most encoders leave the pooled codes as they are.
        """
        return pooled

    @property
    def accumulator(self) -> "Encoder":
        """The encoder that computes this encoder's sums (or maxima) over a video's descriptors.

        By default that is the encoder itself. Super vector coding names VLAD instead, because its
        `finish` method only needs to rescale VLAD's sums. Encoders that name the same accumulator
        share one copy of the sums, which saves time and disk space.
        """
        return self


def accumulate(
    encoders: Sequence[Encoder], codebook: Codebook, chunks: Iterable[np.ndarray]
) -> list[Statistics]:
    """Encode one video with several encoders, and pool each encoder's codes.

    Args:
        chunks: the video's projected descriptors, as arrays (n, D).

    Returns:
        A dict for each encoder, which maps "sum", and "max" where it applies, to the pooled codes,
        (K, B). K is the number of visual words, and B is the number of values that the encoder
        gives for each word. The codes are zero if the video has no descriptors.
    """
    totals: list[Statistics] = [{} for _ in encoders]
    for block in (block for chunk in chunks for block in blocks(chunk, codebook)):
        for encoder, total in zip(encoders, totals, strict=True):
            for pooling, values in encoder.statistics(block).items():
                combine = np.maximum if pooling == "max" else np.add
                total[pooling] = combine(total[pooling], values) if pooling in total else values
    for encoder, total in zip(encoders, totals, strict=True):
        if not total:
            shapes = encoder.statistics(Block(codebook.words[:1], codebook))
            total |= {pooling: np.zeros_like(like) for pooling, like in shapes.items()}
        if not all(np.isfinite(values).all() for values in total.values()):
            raise InputError(
                f"The encoder {encoder.name} gave values that are not finite (NaN or infinite). "
                "Check its options and, if it is a plugin, its code."
            )
    return [{name: part.astype(np.float32) for name, part in total.items()} for total in totals]
