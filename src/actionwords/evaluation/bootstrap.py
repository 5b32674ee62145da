"""Bootstrap confidence intervals, which resample whole groups of videos and not single clips.

A group is a set of videos that share a subject or scene.
"""

import numpy as np
from scipy.special import gammaincinv, ndtr, ndtri, stdtrit

RESAMPLES = 2000
CONFIDENCE = 0.95
UPPER = (1 + CONFIDENCE) / 2
FEWEST_UNITS = 5  # With fewer groups, intervals miss the true value far more often than stated.


class Bootstrap:
    """A fixed set of bootstrap resamples of the test videos, expressed as weights.

    Scoring two methods under the same weights gives a paired comparison.

    Args:
        units: (videos,), the unit that each video is drawn with: its group (a subject or scene), or
            else itself.
        tested: the indices of the videos that are tested in any fold.

    Attributes:
        units: the number of distinct units among the tested videos.
        weights: (resamples, videos), how often each video is drawn in each resample.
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
        """Simulate how a score, averaged over seeds, would vary with other test videos and seeds.

        A seed is the random seed of one repetition of the experiment. The bootstrap resamples are
        shifted to centre on the measured mean, because a resample that lacks a class makes mean
        average precision too optimistic. The variation between seeds is added as normal noise,
        whose 95% range equals Student's t interval for the mean over seeds.

        Args:
            values: (seeds,), the score or difference that each seed gave on the test videos.
            resampled: (seeds, resamples), the same quantity under each resample's weights.

        Returns:
            One simulated value for each resample.
        """
        mean, seeds = resampled.mean(axis=0), len(values)
        centred = mean - np.nanmean(mean) + values.mean()
        if seeds == 1:
            return centred
        reach = stdtrit(seeds - 1, UPPER) * values.std(ddof=1) / np.sqrt(seeds)
        return centred + self._normal * reach / ndtri(UPPER)

    def difference(self, draws: np.ndarray, metric: str) -> np.ndarray:
        """Widen the bootstrap draws of a difference in accuracy, to allow for unseen disagreements.

        If two methods agree on every test video, all resamples show a difference of zero, although
        other videos could show one. So for each method, one video that it alone gets right is
        imagined, as in Bonett and Price 2012. Draws of other metrics are returned unchanged.
        """
        return draws + self._unseen * (metric == "accuracy")

    def interval(self, values: np.ndarray, among: int = 1) -> tuple[float, float]:
        """Compute a 95% confidence interval from bootstrap draws.

        This is the expanded percentile interval (Hesterberg 2015), which widens like Student's t
        interval when there are few groups (subjects or scenes) among the test videos.

        Args:
            values: (resamples,), the score in each bootstrap resample.
            among: the number of intervals that must hold together, for Bonferroni's correction.
        """
        n = max(self.units, 2)
        tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, (1 - CONFIDENCE) / 2 / among))
        low, high = np.nanquantile(values, [tail, 1 - tail])
        return low, high


def wilson(percent: float, trials: float) -> tuple[float, float]:
    """Compute Wilson's 95% confidence interval for a success rate, in percent.

    For a rate p in independent trials, it is (p + k / 2 +- sqrt(k p (1 - p) + k^2 / 4)) / (1 + k),
    with k = z^2 / trials and z = 1.96.
    """
    p, k = percent / 100, ndtri(UPPER) ** 2 / trials
    reach = np.sqrt(max(k * p * (1 - p), 0) + k**2 / 4)
    return 100 * (p + k / 2 - reach) / (1 + k), 100 * (p + k / 2 + reach) / (1 + k)


def poisson(count: float) -> tuple[float, float]:
    """Compute the exact 95% confidence interval for the mean of a Poisson count (Garwood's)."""
    return gammaincinv(count, 1 - UPPER) if count else 0.0, gammaincinv(count + 1, UPPER)
