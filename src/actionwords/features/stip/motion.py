"""The coarse Lucas-Kanade optical flow from which the HOF of interest points is computed."""

from functools import lru_cache

import numpy as np

from actionwords.features.stip.lucas_kanade import follow, pyramid

GRID = 5  # pixels between the points that are tracked
AT_REST = 0.4  # a point whose flow is shorter than this many pixels counts as not moving


class Motion:
    """Computes optical flow on a coarse grid, and assigns it to the bins of HOF histograms.

    To save time, the flow is computed only around interest points. First call the method `need` to
    mark those regions, and then `labels` to compute the flow in them.
    """

    def __init__(self, frames: np.ndarray, window: int) -> None:
        self.frames, self.window = frames, window
        n, h, w = frames.shape
        self._needed = np.zeros((n, h // GRID, w // GRID), bool)

    def need(self, xs: np.ndarray, ys: np.ndarray, ts: np.ndarray) -> None:
        """Mark the space-time patches around some interest points as needing optical flow.

        Nothing is computed until the method `labels` is called.

        `xs`, `ys` and `ts` hold the edges of each patch's histogram cells along x, y and time.
        """
        (_, h, w), (_, rows, columns) = self.frames.shape, self._needed.shape
        xs, ys = xs.clip(0, w - 1) * columns // w, ys.clip(0, h - 1) * rows // h
        for x, y, t in zip(xs, ys, ts, strict=True):
            self._needed[t[0] : t[-1] + 1, y[0] : y[-1] + 1, x[0] : x[-1] + 1] = True

    def labels(self, last: int) -> np.ndarray:
        """Compute the optical flow on a coarse grid, and return its histogram bin at each point.

        Only the regions that were marked with the method `need` are computed. The rest is 0.

        Args:
            last: the index of the clip's final frame. That frame and any after it get the flow
                between the clip's last two frames.

        Returns:
            (frames, rows, columns) uint8, which is 0 for a point at rest, and otherwise 1 plus the
            quadrant of the flow's direction.
        """
        labels = np.zeros(self._needed.shape, np.uint8)
        levels = lru_cache(2)(lambda t: pyramid(self.frames[t], self.window))
        for t in np.flatnonzero(self._needed.any(axis=(1, 2))):
            y, x = np.nonzero(self._needed[t])
            start = (GRID * (np.column_stack([x, y]) + 0.5)).astype(np.float32)
            earlier = min(int(t), last - 1)
            u, v = (follow(levels(earlier), levels(earlier + 1), start, self.window) - start).T
            behind = (v < 0) | (v == 0) & (u < 0)  # 180 degrees or more
            quadrant = np.where(behind, 2 + (u >= 0), u <= 0)
            labels[t, y, x] = np.where(u * u + v * v < AT_REST**2, 0, 1 + quadrant)
        return labels
