"""The spatial scales, and a frame's two pyramids."""

import cv2
import numpy as np

from actionwords.features.borders import mirror, mirror_ends
from actionwords.jit import kernel
from actionwords.simd import LANES, load, splat, store, within


class Pyramid:
    """Levels at scales s_k = sqrt(2)^k, for as long as a patch fits.

    Attributes:
        scales: (levels,) float32.
        sizes: (width, height) of each level.
    """

    def __init__(self, width: int, height: int, patch: int, most: int) -> None:
        # As in the original, float32 leaves s_2 just below 2. That decides rounding ties
        # in the sizes and blur widths, and with them the course of 8% of the trajectories.
        scales = np.cumprod([1] + [np.sqrt(2)] * (most - 1), dtype=np.float32)
        self.scales = scales[min(width, height) / scales >= patch]
        self.sizes = [(round(width / s), round(height / s)) for s in self.scales]
        self._filters = [_gaussian((float(s) - 1) / 2) for s in self.scales]

    def grey(self, frame: np.ndarray) -> list[np.ndarray]:
        """uint8 levels for sampling and HOG, each resized from the one before, without blur."""
        levels = [frame]
        for size in self.sizes[1:]:
            levels.append(cv2.resize(levels[-1], size))
        return levels

    def smooth(self, frame: np.ndarray) -> list[np.ndarray]:
        """float32 levels for optical flow, each blurred by (s_k - 1) / 2 at full size."""
        image = frame.astype(np.float32)
        levels = zip(self._filters, self.sizes, strict=True)
        return [blur_and_resize(image, taps, *size) for taps, size in levels]


def _gaussian(sigma: float) -> np.ndarray:
    taps = max(round(5 * sigma) | 1, 3)
    return cv2.getGaussianKernel(taps, sigma, cv2.CV_32F).ravel()  # sigma = 0: (1, 2, 1) / 4


@kernel
def blur_and_resize(image: np.ndarray, taps: np.ndarray, width: int, height: int) -> np.ndarray:
    """A separable blur with mirrored borders, then a bilinear shrink; only used rows are blurred.

    Args:
        image: (h, w) float32.
        taps: of odd length.

    Returns:
        (height, width) float32.
    """
    h, w = image.shape
    radius = len(taps) // 2
    out = np.empty((height, width), np.float32)
    places = (np.arange(width) + 0.5) * (w / width) - 0.5
    lefts = places.astype(np.uint32)
    shares = (places - lefts).astype(np.float32)
    row, blurred = np.empty((1, w + 2 * radius), np.float32), np.zeros(w + 1, np.float32)
    for y in range(height):
        top, share = divmod((y + 0.5) * (h / height) - 0.5, 1.0)
        row[:] = 0
        for k in range(len(taps) + (share > 0)):
            weight = (1 - share) * taps[k] if k < len(taps) else 0.0
            weight += share * taps[k - 1] if k else 0.0
            source, factor = mirror(int(top) - radius + k, h), np.float32(weight)
            for x in range(w):
                row[0, np.uint64(x + radius)] += factor * image[source, x]
        mirror_ends(row, radius)
        for start in range(0, w, LANES):
            x, total = within(start, w), splat(0)
            for k in range(len(taps)):
                total += taps[k] * load(row, (0, x + k))
            store(blurred, (x,), total)
        for x in range(width):
            left = blurred[lefts[x]]
            out[y, x] = left + shares[x] * (blurred[lefts[x] + 1] - left)
    return out
