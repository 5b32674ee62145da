"""Bootstrap intervals that resample groups, not the clips within them."""

import numpy as np

RESAMPLES = 2000
CONFIDENCE = 0.95


def resample(units: np.ndarray, seed: int, resamples: int = RESAMPLES) -> np.ndarray:
    """(resamples, videos): how often each video is drawn when its unit, (videos,), is.

    Scoring two methods under the same weights pairs them.
    """
    distinct, unit = np.unique(units, return_inverse=True)
    n = len(distinct)
    return np.random.default_rng(seed).multinomial(n, [1 / n] * n, resamples)[:, unit].astype(float)


def interval(values: np.ndarray) -> tuple[float, float]:
    """The central CONFIDENCE of a statistic's resampled values."""
    low, high = np.nanquantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return low, high
