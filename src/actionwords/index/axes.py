"""The PCA that reduces a window's long feature vector to the compact one that is stored.

A window is a few consecutive time steps of a recording. The compact vectors of all steps make up
the recording's index.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from actionwords.encoding.pca import Projection
from actionwords.features.axes import conventional_signs

WINDOW = 3  # steps around each step whose features make its vector
SIZE = 256  # the most values that the index keeps of a view
SAMPLED_WINDOWS = 2000  # of the training recordings, on which the axes are fitted
NOISE = 1e-5  # an axis with less than this share of the greatest variance holds only rounding


def fit_axes(sample: np.ndarray) -> Projection:
    """Fit PCA to a sample of the feature vectors of time windows, (windows, values).

    A vector has far more values than there are windows, so the axes come from the eigenvectors U of
    the centred sample's Gram matrix X X': they are the normalised columns of X' U. They are not
    whitened, so distances between the reduced vectors approximate those between the full vectors.
    They are stored in 16 bits, since they make up most of a model's file.
    """
    from scipy.linalg import eigh  # slow to import, and applying a model does not need it

    mean = sample.mean(axis=0, dtype=float).astype(np.float32)
    centred = sample - mean
    if centred.shape[1] < len(centred):
        centred = np.linalg.qr(centred, "r")  # has the same axes, and a smaller Gram matrix
    # Unlike NumPy, SciPy stays in 32 bits and can leave out the axes that are not needed.
    leading = max(len(centred) - SIZE, 0), len(centred) - 1
    with threadpool_limits(1):  # so that the result is the same on any number of cores
        variances, directions = eigh(centred @ centred.T, subset_by_index=leading)
    kept = max((variances > NOISE * variances[-1]).sum(), 1)
    axes = centred.T @ directions[:, : -kept - 1 : -1]
    axes /= np.linalg.norm(axes, axis=0).clip(1e-20)
    return Projection(mean, (axes * conventional_signs(axes)).astype(np.float16))
