"""Fixing the arbitrary sign of each PCA axis, by making the axis's largest entry positive."""

import numpy as np


def conventional_signs(axes: np.ndarray) -> np.ndarray:
    """Find the signs that make the largest entry of every principal axis positive.

    An eigenvector is defined only up to its sign, and builds of LAPACK choose differently.
    Multiplying the axes by these signs gives the same axes on every machine.

    Args:
        axes: (values, components), with one axis in each column.

    Returns:
        (components,), each +1 or -1.
    """
    return np.sign(axes[abs(axes).argmax(axis=0), range(axes.shape[1])])
