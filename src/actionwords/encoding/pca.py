"""PCA and whitening of descriptors (Peng et al. 2014, Eq. 1).

A feature's position (x, y, t) may be appended to its descriptor. It bypasses PCA, and can be scaled
to vary as much as the descriptor's values do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from actionwords.errors import InputError
from actionwords.features.axes import conventional_signs

#: The dimensions that Peng et al. 2014 (section 4.3) keep, by descriptor length, where that is not
#: half: for STIP's HOG, HOF and both together, and for iDT's four descriptors together.
PAPER_SIZES = {72: 40, 90: 60, 162: 100, 396: 200}
PIECE = 4096  # This many rows at a time are converted to float64.
#: Directions with less than this share of the largest variance are zeroed rather than whitened.
NOISE = 1e-10
PLACE = 3  # The option xyt appends this many values to a descriptor: its x, y and time.


def kept_dimensions(size: int, pca: bool | int) -> int:
    """Count the dimensions that PCA keeps of a descriptor with `size` values.

    An integer `pca` is the count itself, and False keeps all dimensions. True keeps as many as Peng
    et al. 2014 did for a descriptor of this size, or half if they used no such descriptor.
    """
    return PAPER_SIZES.get(size, max(size // 2, 1)) if pca is True else pca or size


@dataclass(frozen=True)
class Projection:
    """The linear map x = (f - mean) @ matrix, which is applied to a descriptor f before encoding.

    Attributes:
        mean, matrix: (M,) and (M, N), for descriptors of M values of which PCA keeps N. Without
        them, x = f.
        place_scale: (3,), the factors for the position (x, y, t) that is appended to a descriptor,
            or None to leave the position unscaled.
    """

    mean: np.ndarray | None = None
    matrix: np.ndarray | None = None
    place_scale: np.ndarray | None = None

    @classmethod
    def fit(cls, sample: np.ndarray, pca: bool | int = True, whiten: bool = True) -> Self:
        """Learn the principal axes of a sample of descriptors, (n, M)."""
        if pca is False:
            return cls()
        n, size = sample.shape
        kept = kept_dimensions(size, pca)
        if kept > size:
            raise InputError(
                f"PCA cannot keep {kept} dimensions of a descriptor that has {size}. Set `pca` to "
                f"{size} or less."
            )
        if kept >= n:
            raise InputError(
                f"PCA to {kept} dimensions needs more descriptors than the {n} there are. Add "
                "training videos, or set `pca` to fewer dimensions."
            )
        if (sample == sample[0]).all():
            raise InputError(
                "PCA needs descriptors that differ, but all are the same. Check that the training "
                "videos are not blank or frozen."
            )
        # Importing scikit-learn's PCA would take longer than this does.
        mean = sample.mean(axis=0, dtype=float)
        pieces = (sample[start : start + PIECE] - mean for start in range(0, n, PIECE))
        variance, axes = np.linalg.eigh(sum(piece.T @ piece for piece in pieces) / (n - 1))
        variance, axes = variance[::-1][:kept], axes[:, ::-1][:, :kept]
        axes = axes * conventional_signs(axes)
        scale = np.where(variance > NOISE * variance[0], variance, np.inf) ** -0.5 if whiten else 1
        return cls(mean.astype(np.float32), (axes * scale).astype(np.float32))

    @classmethod
    def fit_balanced(
        cls, sample: np.ndarray, widths: Sequence[int], pca: bool | int = True, whiten: bool = True
    ) -> Self:
        """Scale each of several concatenated descriptors to a mean variance of 1, and learn PCA.

        A descriptor from a ConvISA network varies about 200 times as much as a histogram descriptor
        such as HOG does, so PCA would otherwise keep nothing of the histogram.

        Args:
            sample: (n, M), the descriptors side by side.
            widths: the number of values of each descriptor, which sum to M.
        """
        variances = np.split(sample.var(axis=0, dtype=float), np.cumsum(widths)[:-1])
        factors = np.array([(part.mean() or 1) ** -0.5 for part in variances], np.float32)
        scale = np.repeat(factors, widths)
        scaled = cls.fit(sample * scale, pca, whiten)
        if scaled.mean is None or scaled.matrix is None:
            return cls(np.zeros_like(scale), np.diag(scale))
        return cls(scaled.mean / scale, scale[:, None] * scaled.matrix)

    def with_scaled_places(self, projected: np.ndarray) -> tuple[Self, np.ndarray]:
        """Scale the appended position (x, y, t) so that it varies as much as the other values do.

        Each of x, y and t gets the mean variance of the projected descriptor's values. Unscaled,
        they are fractions of the clip's width, height and duration, with a variance of about 0.04,
        which would hardly change a distance between whitened descriptors.

        Args:
            projected: (n, N + 3), a sample that this projection has been applied to.

        Returns:
            The new projection, and the sample as that projection gives it.
        """
        descriptor, place = np.split(projected.var(axis=0, dtype=float), [-PLACE])
        ratio = np.divide(descriptor.mean() or 1, place, out=np.ones(PLACE), where=place > NOISE)
        scale = np.sqrt(ratio).astype(np.float32)
        return replace(self, place_scale=scale), _scale_places(projected, scale)

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        """Project n descriptors from M to N values, keeping any appended position columns."""
        if self.matrix is not None:
            size = len(self.matrix)
            projected = (descriptors[:, :size] - self.mean) @ self.matrix
            extra = descriptors[:, size:]
            descriptors = np.hstack([projected, extra]) if extra.shape[1] else projected
        if self.place_scale is None:
            return descriptors
        return _scale_places(descriptors, self.place_scale)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The projection's arrays, as keyword arguments from which `Projection` can rebuild it."""
        return {name: array for name, array in vars(self).items() if array is not None}


def _scale_places(rows: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.hstack([rows[:, :-PLACE], rows[:, -PLACE:] * scale])
