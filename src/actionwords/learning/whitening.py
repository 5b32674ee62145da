"""PCA whitening for data whose samples, or whose covariance matrix, do not fit in memory."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import qr

from actionwords.errors import InputError
from actionwords.features.axes import conventional_signs

POWER_STEPS = 2
OVERSAMPLING = 100
NOISE = 1e-9  # of the greatest variance; whitening would blow weaker directions up
MEMORY = 4e9  # bytes of samples that are kept between passes


def whiten(
    samples: Callable[[], Iterator[np.ndarray]],
    width: int,
    rng: np.random.Generator,
    own_mean: bool = True,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Subtract each sample's own mean, then whiten by randomised PCA (Halko et al. 2011).

    No covariance matrix is formed: for ConvISA's second layer at a stride of 4 pixels and 2 frames,
    it would have 45,000 rows.

    Args:
        samples: a function that yields the same chunks of samples, (n, M), at every call.
        width: the number of principal components to keep.
        rng: draws the random basis from which the search for those components starts.
        own_mean: whether to subtract each sample's own mean.

    Returns:
        A matrix (M, width), a bias (width,), and the whitened samples (all n, width), which
        equal `sample @ matrix + bias`.
    """
    kept: list[np.ndarray] | None = []

    def chunks() -> Iterator[np.ndarray]:
        nonlocal kept
        if kept:
            yield from kept
            return
        for chunk in samples():
            yield (chunk := chunk - own_mean * chunk.mean(axis=1, keepdims=True))
            if kept is not None:
                kept = [*kept, chunk] if sum(part.nbytes for part in kept) < MEMORY else None

    size = next(samples()).shape[1]
    basis = rng.standard_normal((size, min(width + OVERSAMPLING, size)), np.float32)
    for _ in range(POWER_STEPS + 1):
        product, total, n = np.zeros_like(basis), np.zeros(size), 0
        for chunk in chunks():
            product += chunk.T @ (chunk @ basis)
            total, n = total + chunk.sum(axis=0), n + len(chunk)
        if n <= width:
            raise InputError(
                f"A learned descriptor's layer of width {width} needs more training volumes "
                f"than the {n} there are (a volume is the patches along one trajectory). "
                "Train on more videos, or set the descriptor's `width` or `size` lower."
            )
        mean = total / n
        basis = qr(product - np.outer(total, mean @ basis), mode="economic")[0].astype(np.float32)

    projected = np.concatenate(
        [chunk @ basis - (mean @ basis).astype(np.float32) for chunk in chunks()]
    )
    covariance = np.atleast_2d(np.cov(projected.T))
    variance, axes = (part[..., : -width - 1 : -1] for part in np.linalg.eigh(covariance))
    axes = axes * conventional_signs(basis @ axes)  # LAPACK's signs vary in both factors
    axes = axes / np.sqrt(np.where(variance > NOISE * variance[0], variance, np.inf))
    matrix = basis @ axes
    matrix -= own_mean * matrix.mean(axis=0)  # so a sample's own mean has no effect
    return (
        matrix.astype(np.float32),
        (-mean @ matrix).astype(np.float32),
        projected @ axes.astype(np.float32),
    )
