"""Synthetic video vectors at UCF101's shape: classes, with variation that they share, and noise."""

import numpy as np

CLASSES, FACTORS = 101, 200


def causes(videos, rng):
    """Each video's class, (videos,), and hidden factors, (videos, FACTORS)."""
    labels = np.arange(videos) % CLASSES
    centres = rng.standard_normal((CLASSES, FACTORS), np.float32)
    return labels, 0.4 * centres[labels] + rng.standard_normal((videos, FACTORS), np.float32)


def vectors(factors, size, rng):
    """Rows of that size and unit length, some hundreds at a time. Half their variance is noise."""
    basis = rng.standard_normal((FACTORS, size), np.float32) / np.float32(FACTORS**0.5)
    for part in np.array_split(factors, -(-len(factors) // 500)):
        rows = part @ basis + rng.standard_normal((len(part), size), np.float32)
        yield rows / np.linalg.norm(rows, axis=1, keepdims=True)
