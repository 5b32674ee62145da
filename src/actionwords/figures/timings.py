"""Confidence intervals for how much faster some encoders are than others."""

from collections.abc import Sequence

import numpy as np

from actionwords.evaluation.bootstrap import FEWEST_UNITS, Bootstrap
from actionwords.figures.results import Data

SHORTEST = 1e-9  # seconds; a coarse clock may report zero, which has no logarithm


class Timings:
    """The encoders' CPU times on one data set, with bootstrap resamples of the timed videos.

    This class compares times in the way that `Intervals` compares scores. All encoders were timed
    on the same videos, so the comparisons are paired.

    Attributes:
        obstacle: the reason why the times cannot have intervals, or "" if they can.
    """

    def __init__(self, data: Data, seed: int) -> None:
        self.data, count = data, len(next(iter(data.exhibits.values())))
        self.bootstrap = Bootstrap(np.arange(count), np.arange(count), seed)
        too_few = count < FEWEST_UNITS
        self.obstacle = f"an interval needs {FEWEST_UNITS} timed videos, not {count}" * too_few
        self._weights = np.vstack([np.ones(count), self.bootstrap.weights])

    def seconds(self, cell: str) -> np.ndarray:
        """Give each video's encoding time, (videos,), for a cell such as `peng_fig7/idt/fv/16`."""
        return self.data.exhibits[cell.partition("/")[2]][:, 0]

    def difference(
        self, first: Sequence[str], second: Sequence[str], metric: str
    ) -> tuple[float, np.ndarray]:
        """Measure how much faster the `first` experiments are than the `second` ones.

        A side's time is the geometric mean of its experiments' total times, and the result is
        log2(second side's time / first side's time). So +1 means that the first is twice as fast.

        Args:
            metric: unused. It lets this class stand in for `Intervals`.

        Returns:
            A pair: that logarithm, and its bootstrap distribution, (resamples,).
        """
        first_time, second_time = (
            np.log2([self._weights @ self.seconds(cell) + SHORTEST for cell in side]).mean(axis=0)
            for side in (first, second)
        )
        doublings = second_time - first_time
        return doublings[0], self.bootstrap.draws(doublings[:1], doublings[None, 1:])
