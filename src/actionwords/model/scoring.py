"""A trained model's linear classifiers, which turn feature vectors into a score for each class.

A vector may describe a whole clip or a time window of a long recording. If the model has several
classifiers, each for its own descriptor types, their scores are fused.
"""

from collections.abc import Mapping

import numpy as np

from actionwords.classify.fusion import fuse_scores


class KernelClassifiers:
    """A linear classifier for each kernel, and the rule that fuses their scores.

    A kernel is the group of feature channels (descriptor types) that one classifier sees.

    Args:
        arrays: the model's arrays under `kernels/`.
        kernels: the number of kernels.

    Attributes:
        weights: (values, classes) by the kernel's number. A kernel that training gave no weight is
            left out, and needs no vectors.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], kernels: int, score_mean: str) -> None:
        self.weights = {
            kernel: arrays[name]
            for kernel in range(kernels)
            if (name := f"{kernel}/weights") in arrays
        }
        self._intercepts = [arrays[f"{kernel}/intercept"] for kernel in range(kernels)]
        self._empty, self._score_mean = (
            [arrays.get(f"{kernel}/empty", 0) for kernel in range(kernels)],
            score_mean,
        )

    def scores(self, vectors: Mapping[int, np.ndarray]) -> np.ndarray:
        """Score n clips or windows, giving (n, classes).

        Args:
            vectors: (n, values) by the number of each kernel (the group of descriptor types that
                one classifier sees) that has weights. A row of zeros has no features, and gets the
                score that training learned for that case.
        """
        count = len(next(iter(vectors.values()), [None]))
        parts = [np.tile(intercept, (count, 1)) for intercept in self._intercepts]
        for kernel, weights in self.weights.items():
            lacking = ~vectors[kernel].any(axis=1, keepdims=True)
            parts[kernel] = (
                parts[kernel] + vectors[kernel] @ weights + lacking * self._empty[kernel]
            )
        return fuse_scores(parts, self._score_mean)
