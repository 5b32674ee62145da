"""Trajectories' descriptors as they would be in the video's mirror image, without tracking it."""

import numpy as np

ORIENTATIONS = 8


def mirrored(name: str, values: np.ndarray, cells: int) -> np.ndarray:
    """A descriptor, (n, D), once left and right are swapped.

    The cells' columns change places, and so do the orientations. A gradient or a flow vector at
    angle a turns to 180 - a, so bin k goes to 4 - k. MBHx is the gradient of u, which also changes
    its sign, so there k goes to -k. HOF's bin for pixels at rest stays.

    Args:
        cells: of the histograms' grid, along x.
    """
    if name == "shape":
        return values * np.resize(np.array([-1, 1], np.float32), values.shape[1])
    bins = np.arange(ORIENTATIONS + (name == "hof"))
    bins[:ORIENTATIONS] = (4 * (name != "mbhx") - bins[:ORIENTATIONS]) % ORIENTATIONS
    order = np.arange(values.shape[1]).reshape(-1, cells, cells, len(bins))[:, ::-1][..., bins]
    return values.take(order.ravel(), axis=1)
