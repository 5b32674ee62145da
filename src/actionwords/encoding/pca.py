"""PCA and whitening (Eq. 1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.errors import InputError

#: Section 4.3's dimensions that are not half: STIP's HOG, HOF and both, and all four of iDT.
PAPER_SIZES = {72: 40, 90: 60, 162: 100, 396: 200}
PIECE = 4096  # rows that are held as float64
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
        # Importing scikit-learn's PCA would take longer than this does.
        mean = sample.mean(axis=0, dtype=float)
        pieces = (sample[start : start + PIECE] - mean for start in range(0, n, PIECE))
        variance, axes = np.linalg.eigh(sum(piece.T @ piece for piece in pieces) / (n - 1))
        variance, axes = variance[::-1][:kept], axes[:, ::-1][:, :kept]
        axes = axes * np.sign(axes[abs(axes).argmax(axis=0), range(kept)])  # LAPACK's signs vary
        scale = np.where(variance > NOISE * variance[0], variance, np.inf) ** -0.5 if whiten else 1
        return cls(mean.astype(np.float32), (axes * scale).astype(np.float32))

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        """(n, M) to (n, N). Any further columns, such as a feature's place, pass unchanged."""
        if self.matrix is None:
            return descriptors
        size = len(self.matrix)
        projected = (descriptors[:, :size] - self.mean) @ self.matrix
        extra = descriptors[:, size:]
        return np.hstack([projected, extra]) if extra.shape[1] else projected

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The arguments that make it again."""
        return {name: array for name, array in vars(self).items() if array is not None}
