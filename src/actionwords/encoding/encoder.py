"""What an encoder is, and how a video's codes are pooled without being kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
import scipy

from actionwords.encoding.block import Block, Codes, blocks
from actionwords.encoding.codebook import Codebook
from actionwords.errors import InputError

#: By pooling, "sum" or "max": (K, B) values, one row for each word.
Statistics = dict[str, np.ndarray]
VOTING, RECONSTRUCTION, SUPER_VECTOR = "voting", "reconstruction", "super vector"


@dataclass(frozen=True)
class Encoder:
    """Turns descriptors into codes. A subclass's fields are its options.

    Voting and reconstruction encoders define `codes`; super vectors define `statistics`.

    Attributes:
        name: what a study calls it.
        title, family, formula, dimension: its row in Table 1, the last two in LaTeX.
        codebook: the kind that it needs.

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
                raise InputError(f"{self.name}: {option} must be a positive {kind}, not {value!r}.")

    def codes(self, block: Block) -> "Codes | np.ndarray":
        """(n, K): each descriptor's code s."""
        raise NotImplementedError(f"{type(self).__name__} defines neither codes nor statistics.")

    def statistics(self, block: Block) -> Statistics:
        """The block's codes, pooled in every way that has a meaning (section 2.5)."""
        codes = scipy.sparse.csr_array(self.codes(block))
        return {
            "sum": codes.sum(axis=0)[:, None],
            "max": codes.max(axis=0).toarray().reshape(-1, 1),
        }

    def segment_sums(self, codebook: Codebook, x: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Sum the statistics within each segment of the descriptors x, (n, D), as (segments, K, B).

        Args:
            bounds: (segments + 1,), the row at which each segment begins, and the number of rows.
        """
        segments = (x[start:end] for start, end in pairwise(bounds))
        return np.array([accumulate([self], codebook, [part])[0]["sum"] for part in segments])

    def finish(self, pooled: np.ndarray) -> np.ndarray:
        """Videos' pooled statistics, (videos, K, B), as the blocks of their vectors."""
        return pooled

    @property
    def accumulator(self) -> "Encoder":
        """The encoder whose statistics it finishes. Naming another saves work and disk."""
        return self


def accumulate(
    encoders: Sequence[Encoder], codebook: Codebook, chunks: Iterable[np.ndarray]
) -> list[Statistics]:
    """Each encoder's statistics over a video's descriptors, (n, D) at a time; zero for none."""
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
            raise InputError(f"The encoder {encoder.name} gave values that are not finite.")
    return [{name: part.astype(np.float32) for name, part in total.items()} for total in totals]
