"""PCA and whitening (Eq. 1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.errors import InputError

#: Section 4.3's dimensions that are not half: STIP's HOG, HOF and both, and all four of iDT.
PAPER_SIZES = {72: 40, 90: 60, 162: 100, 396: 200}
NOISE = 1e-10  # of the greatest variance; whitening would blow weaker directions up


def kept_dimensions(size: int, pca: bool | int) -> int:
    """N for a descriptor of M = size values: all, the paper's number or half, or as given."""
    return PAPER_SIZES.get(size, max(size // 2, 1)) if pca is True else pca or size


@dataclass(frozen=True)
class Projection:
    """x = (f - mean) @ matrix, with mean (M,) and matrix (M, N); without a matrix, x = f."""

    mean: np.ndarray | None = None
    matrix: np.ndarray | None = None

    @classmethod
    def fit(cls, sample: np.ndarray, pca: bool | int = True, whiten: bool = True) -> Self:
        """Learn from a sample (n, M)."""
        if pca is False:
            return cls()
        from sklearn.decomposition import PCA  # slow to import, and not needed to apply one

        n, size = sample.shape
        kept = kept_dimensions(size, pca)
        if kept > size:
            raise InputError(f"PCA cannot keep {kept} dimensions of a descriptor that has {size}.")
        if kept >= n:
            raise InputError(
                f"PCA to {kept} dimensions needs more descriptors than the {n} there are."
            )
        if (sample == sample[0]).all():
            raise InputError("PCA needs descriptors that differ, but all are the same.")
        fitted = PCA(kept, svd_solver="covariance_eigh").fit(sample.astype(np.float64))
        variance = fitted.explained_variance_
        scale = np.where(variance > NOISE * variance[0], variance, np.inf) ** -0.5 if whiten else 1
        return cls(
            fitted.mean_.astype(np.float32), (fitted.components_.T * scale).astype(np.float32)
        )

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        """(n, M) to (n, N)."""
        return descriptors if self.matrix is None else (descriptors - self.mean) @ self.matrix

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The arguments that make it again."""
        return {name: array for name, array in vars(self).items() if array is not None}
