"""Computing the trajectory descriptors of a mirrored video without tracking it again."""

import numpy as np

ORIENTATIONS = 8


def mirrored(name: str, values: np.ndarray, cells: int) -> np.ndarray:
    """Transform n trajectory descriptors, (n, D), into those of the left-right mirrored video.

    A histogram descriptor has a grid of spatial cells. The grid's columns change places, and so do
    the orientation bins in each cell. A gradient or a flow vector at angle a turns to 180 - a, so
    bin k goes to 4 - k. MBHx is the gradient of the horizontal flow u, which also changes its sign,
    so there bin k goes to -k. HOF's bin for pixels at rest stays where it is.

    Args:
        name: the descriptor's name, such as "hog".
        cells: the number of histogram cells along x.
    """
    if name == "shape":
        return values * np.resize(np.array([-1, 1], np.float32), values.shape[1])
    bins = np.arange(ORIENTATIONS + (name == "hof"))
    bins[:ORIENTATIONS] = (4 * (name != "mbhx") - bins[:ORIENTATIONS]) % ORIENTATIONS
    order = np.arange(values.shape[1]).reshape(-1, cells, cells, len(bins))[:, ::-1][..., bins]
    return values.take(order.ravel(), axis=1)
