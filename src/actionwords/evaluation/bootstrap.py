"""Bootstrap intervals that resample groups, not the clips within them."""

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

RESAMPLES = 2000
CONFIDENCE = 0.95
UPPER = (1 + CONFIDENCE) / 2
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
        self._normal = rng.standard_normal(resamples)

    def draws(self, values: np.ndarray, resampled: np.ndarray) -> np.ndarray:
        """(resamples,): what a mean over seeds might be with other test videos and other seeds.

        The resamples are moved to centre on the measured mean, since one that lacks a class
        flatters mAP. The seeds add normal noise, whose 95% range is Student's for their mean.

        Args:
            values: (seeds,), the score or difference that each gave on the test videos.
            resampled: (seeds, resamples), the same under the weights.
        """
        mean, seeds = resampled.mean(axis=0), len(values)
        centred = mean - np.nanmean(mean) + values.mean()
        if seeds == 1:
            return centred
        reach = stdtrit(seeds - 1, UPPER) * values.std(ddof=1) / np.sqrt(seeds)
        return centred + self._normal * reach / ndtri(UPPER)

    def difference(self, draws: np.ndarray, metric: str) -> np.ndarray:
        """The draws of a difference between two methods, (resamples,), with room for the unseen.

        No resample holds a video that only one method gets right unless the data do. So for
        accuracy one of each kind is imagined, as in Bonett and Price 2012.
        """
        return draws + self._unseen * (metric == "accuracy")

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


def wilson(percent: float, trials: float) -> tuple[float, float]:
    """Wilson's interval for a share of independent trials, in percent.

    It is (p + k / 2 +- sqrt(k p (1 - p) + k^2 / 4)) / (1 + k), with k = z^2 / trials.
    """
    p, k = percent / 100, ndtri(UPPER) ** 2 / trials
    reach = np.sqrt(max(k * p * (1 - p), 0) + k**2 / 4)
    return 100 * (p + k / 2 - reach) / (1 + k), 100 * (p + k / 2 + reach) / (1 + k)
