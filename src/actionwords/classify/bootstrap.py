"""Bootstrap intervals that resample groups, not the clips within them."""

import numpy as np
from scipy.special import ndtr, stdtrit

RESAMPLES = 2000
CONFIDENCE = 0.95
FEWEST_UNITS = 5  # with fewer, intervals cover far less often than they say


class Bootstrap:
    """One set of resamples. Scoring two methods under its weights pairs them.

    Args:
        units: (videos,), what is drawn whole: a group, or else a video.
        tested: indices of the videos that are ever scored.

    Attributes:
        units: how many there are among those.
        weights: (resamples, videos), how often each video is drawn.
    """

    def __init__(
        self, units: np.ndarray, tested: np.ndarray, seed: int, resamples: int = RESAMPLES
    ) -> None:
        distinct, unit = np.unique(units[tested], return_inverse=True)
        rng, n = np.random.default_rng(seed), len(distinct)
        self.units, self.weights = n, np.zeros((resamples, len(units)))
        self.weights[:, tested] = rng.multinomial(n, [1 / n] * n, resamples)[:, unit]
        self._unseen = 100 * np.subtract(*rng.poisson(1, (2, resamples))) / len(tested)

    def difference(self, first: np.ndarray, second: np.ndarray, metric: str) -> np.ndarray:
        """(resamples,): one method's resampled scores less another's.

        No resample holds a video that only one method gets right unless the data do. So for
        accuracy one of each kind is imagined, as in Bonett and Price 2012.
        """
        return first - second + self._unseen * (metric == "accuracy")

    def interval(self, values: np.ndarray, among: int = 1) -> tuple[float, float]:
        """The expanded percentile interval (Hesterberg 2015): Student's, where units are few.

        Args:
            values: (resamples,).
            among: how many intervals must hold together, by Bonferroni's rule.
        """
        n = max(self.units, 2)
        tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, (1 - CONFIDENCE) / 2 / among))
        low, high = np.nanquantile(values, [tail, 1 - tail])
        return low, high
