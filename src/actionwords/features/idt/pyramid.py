"""The image pyramids in which trajectories are tracked at several spatial scales."""

import cv2
import numpy as np

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, load, splat, store, within
from actionwords.features.borders import mirror, mirror_ends


class Pyramid:
    """Builds the image pyramids of frames of one size.

    Level k has the scale s_k = sqrt(2)^k. There are at most `most` levels, and none has a side
    shorter than `patch` pixels, the size of the square that is described around a tracked point.

    Attributes:
        scales: (levels,) float32, the factor by which each level is smaller than the frame.
        sizes: (width, height) of each level, in pixels.
    """

    def __init__(self, width: int, height: int, patch: int, most: int) -> None:
        # As in the original, float32 leaves s_2 just below 2. That decides rounding ties
        # in the sizes and blur widths, and with them the course of 8% of the trajectories.
        scales = np.cumprod([1] + [np.sqrt(2)] * (most - 1), dtype=np.float32)
        self.scales = scales[min(width, height) / scales >= patch]
        self.sizes = [(round(width / s), round(height / s)) for s in self.scales]
        self._filters = [_gaussian((float(s) - 1) / 2) for s in self.scales]

    def grey(self, frame: np.ndarray) -> list[np.ndarray]:
        """Build the uint8 pyramid of a grey frame, which serves for sampling points and HOG.

        Each level is resized from the level before it, without blurring.
        """
        levels = [frame]
        for size in self.sizes[1:]:
            levels.append(cv2.resize(levels[-1], size))
        return levels

    def smooth(self, frame: np.ndarray) -> list[np.ndarray]:
        """Build the float32 pyramid of a grey frame, which serves for optical flow.

        For each level, the full-size frame is blurred with sigma = (s_k - 1) / 2 and then resized.
        """
        image = frame.astype(np.float32)
        levels = zip(self._filters, self.sizes, strict=True)
        return [blur_and_resize(image, taps, *size) for taps, size in levels]


def _gaussian(sigma: float) -> np.ndarray:
    taps = max(round(5 * sigma) | 1, 3)
    return cv2.getGaussianKernel(taps, sigma, cv2.CV_32F).ravel()  # sigma = 0: (1, 2, 1) / 4


@kernel
def blur_and_resize(image: np.ndarray, taps: np.ndarray, width: int, height: int) -> np.ndarray:
    """Blur an image with a separable filter, and then shrink it bilinearly.

    Borders are mirrored. Only the rows that the smaller image needs are blurred.

    Args:
        image: (h, w) float32.
        taps: the filter's weights, of which there is an odd number.

    Returns:
        (height, width) float32.
    """
    h, w = image.shape
    radius, offsets = len(taps) // 2, np.arange(len(taps))
    out = np.empty((height, width), np.float32)
    places = (np.arange(width) + 0.5) * (w / width) - 0.5
    lefts = places.astype(np.uint32)
    shares = (places - lefts).astype(np.float32)
    row, blurred = np.empty((1, w + 2 * radius), np.float32), np.zeros(w + 1, np.float32)
    sources, weights = np.empty(len(taps) + 1, np.int64), np.empty(len(taps) + 1, np.float32)
    for y in range(height):
        top, share = divmod((y + 0.5) * (h / height) - 0.5, 1.0)
        used = len(taps) + (share > 0)
        for k in range(used):
            weight = (1 - share) * taps[k] if k < len(taps) else 0.0
            weights[k] = weight + (share * taps[k - 1] if k else 0.0)
            sources[k] = mirror(int(top) - radius + k, h) * w
        _weigh(image.reshape(-1), sources[:used], weights, row[0, radius : radius + w])
        mirror_ends(row, radius)
        _weigh(row[0], offsets, taps, out[y] if width == w else blurred[:w])
        for x in range(width if width < w else 0):
            left = blurred[lefts[x]]
            out[y, x] = left + shares[x] * (blurred[lefts[x] + np.uint32(1)] - left)
    return out


@inline
def _weigh(source: np.ndarray, offsets: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Write a weighted sum of shifted copies of a flat array to `out`.

    out[x] = sum over k of weights[k] source[offsets[k] + x]. Unlike in `stip.gaussian.weigh`, the
    weights need not be symmetric.
    """
    n = len(out)
    for start in range(0, n, 4 * LANES):
        p, q = within(start, n), within(start + LANES, n)
        r, s = within(start + 2 * LANES, n), within(start + 3 * LANES, n)
        a = b = c = d = splat(0)
        for k in range(len(offsets)):
            i, weight = offsets[k], weights[k]
            a, b = a + weight * load(source, (i + p,)), b + weight * load(source, (i + q,))
            c, d = c + weight * load(source, (i + r,)), d + weight * load(source, (i + s,))
        store(out, (p,), a)
        store(out, (q,), b)
        store(out, (r,), c)
        store(out, (s,), d)
