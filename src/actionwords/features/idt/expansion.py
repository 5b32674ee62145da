"""Farneback's polynomial expansion of an image, which is the first step of his optical flow.

The expansion approximates the grey values around each pixel by a quadratic polynomial.
"""

import numpy as np

from actionwords.compiled.jit import kernel
from actionwords.compiled.simd import LANES, load, splat, store, transpose, within
from actionwords.features.borders import replicate_ends

RADIUS = 7
_offsets = np.arange(RADIUS + 1)
_gauss = np.exp(-(_offsets**2) / (2 * 1.5**2))
_gauss /= 2 * _gauss.sum() - _gauss[0]
_m2, _m4 = (2 * (_offsets**power * _gauss).sum() for power in (2, 4))

# The right halves of three filters, with the normal equations' constants folded in.
SMOOTH = _gauss.astype(np.float32)
SLOPE = (_offsets * _gauss / _m2).astype(np.float32)
CURVE = ((_offsets**2 - _m2) * _gauss / (_m4 - _m2**2)).astype(np.float32)


@kernel
def expand(image: np.ndarray) -> np.ndarray:
    """Approximate the neighbourhood of each pixel by a quadratic polynomial.

    The polynomial is c + b_x x + b_y y + a_xx x^2 + a_yy y^2 + a_xy x y.

    The least-squares weight is a Gaussian of sigma 1.5 on 15 x 15 pixels, so each
    coefficient is a separable filter (Farneback 2003, section 2). Borders replicate.

    Args:
        image: (h, w) float32.

    Returns:
        (h, w, 5) float32: b_x, b_y, a_xx, a_yy, a_xy. Memory for one more row is allocated after
        the array, so that an eight-value SIMD load at the last pixel stays in bounds.
    """
    h, w = image.shape
    out = np.empty((h + 1, w, 5), np.float32)
    columns = np.empty((3, w + 2 * RADIUS), np.float32)
    zero = splat(0)
    for y in range(h):
        for start in range(0, w, LANES):
            x = within(start, w)
            centre = load(image, (y, x))
            smooth, slope, curve = SMOOTH[0] * centre, zero, CURVE[0] * centre
            for k in range(1, RADIUS + 1):
                above, below = load(image, (max(y - k, 0), x)), load(image, (min(y + k, h - 1), x))
                smooth += SMOOTH[k] * (below + above)
                slope += SLOPE[k] * (below - above)
                curve += CURVE[k] * (below + above)
            store(columns, (0, x + RADIUS), smooth)
            store(columns, (1, x + RADIUS), slope)
            store(columns, (2, x + RADIUS), curve)
        replicate_ends(columns, RADIUS)
        for start in range(0, w, LANES):
            x = within(start, w) + RADIUS
            b_x, a_xx = zero, CURVE[0] * load(columns, (0, x))
            b_y, a_xy = SMOOTH[0] * load(columns, (1, x)), zero
            a_yy = SMOOTH[0] * load(columns, (2, x))
            for k in range(1, RADIUS + 1):
                left, right = load(columns, (0, x - k)), load(columns, (0, x + k))
                b_x += SLOPE[k] * (right - left)
                a_xx += CURVE[k] * (right + left)
                left, right = load(columns, (1, x - k)), load(columns, (1, x + k))
                b_y += SMOOTH[k] * (right + left)
                a_xy += SLOPE[k] * (right - left)
                a_yy += SMOOTH[k] * (load(columns, (2, x - k)) + load(columns, (2, x + k)))
            pixels = transpose((b_x, b_y, a_xx, a_yy, a_xy, zero, zero, zero))
            for i in range(LANES):
                store(out, (y, x - RADIUS + i, 0), pixels[i])
    return out[:h]
