"""Each fast kernel against a slow, obvious version, at sizes that are no multiple of a vector."""

import cv2
import numpy as np
import pytest
from helpers import texture
from scipy import ndimage

from actionwords.features.idt.camera import estimate_homography, stabilise, without_camera
from actionwords.features.idt.corners import corner_score, strongest_corners
from actionwords.features.idt.expansion import expand
from actionwords.features.idt.flow import enlarge, pyramid_flow, refine
from actionwords.features.idt.histograms import ALL_BINS, BINS, patch_histograms
from actionwords.features.idt.pyramid import Pyramid

SIZES = [(8, 8), (9, 13), (37, 51)]


def test_pyramid_sizes_are_the_originals():
    sizes = [(320, 240), (226, 170), (160, 120), (113, 85), (80, 60), (57, 42)]
    assert Pyramid(320, 240, 32, 8).sizes == sizes
    assert Pyramid(64, 64, 32, 8).sizes[-1] == (32, 32)


def test_flow_pyramid_is_a_blur_and_a_resize(rng):
    frame, pyramid = texture(rng, 371, 403), Pyramid(403, 371, 32, 8)
    levels = zip(pyramid.smooth(frame), pyramid.scales, (3, 3, 3, 5, 7, 13, 17, 27), strict=True)
    for level, scale, taps in levels:
        blurred = cv2.GaussianBlur(frame.astype(np.float32), (taps, taps), float(scale - 1) / 2)
        np.testing.assert_allclose(level, cv2.resize(blurred, level.shape[::-1]), atol=2e-3)


@pytest.mark.parametrize("size", SIZES)
def test_expansion_is_weighted_least_squares(rng, size):
    image = rng.uniform(0, 255, size).astype(np.float32)
    y, x = np.mgrid[-7:8, -7:8].reshape(2, -1)
    root = np.exp(-(x**2 + y**2) / (4 * 1.5**2))
    basis = np.c_[x, y, x**2, y**2, x * y, np.ones(225)]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 7, "edge"), (15, 15))
    fitted = np.linalg.lstsq(basis * root[:, None], (windows.reshape(-1, 225) * root).T)[0]
    np.testing.assert_allclose(expand(image).reshape(-1, 5), fitted[:5].T, atol=1e-4)


@pytest.mark.parametrize("size", SIZES)
def test_flow_is_median_filtered_with_replicated_borders(rng, size):
    first, second = (expand(rng.uniform(0, 255, size).astype(np.float32)) for _ in range(2))
    unfiltered = np.zeros((2, *size), np.float32)
    for _ in range(2):
        refine(first, second, unfiltered)
    [flow] = pyramid_flow([first], [second])
    assert (flow == ndimage.median_filter(unfiltered, (1, 5, 5), mode="nearest")).all()


def slow_refine(first, second, flow):
    h, w, _ = first.shape
    (u, v), (y, x) = flow.astype(float), np.mgrid[:h, :w]
    inside = (x + u >= 0) & (x + u < w - 1) & (y + v >= 0) & (y + v < h - 1)
    a = first.transpose(2, 0, 1).astype(float)
    b = np.array(
        [ndimage.map_coordinates(second[..., c], [y + v, x + u], order=1) for c in range(5)]
    )
    b = np.where(inside, b, [0 * u, 0 * u, *a[2:]])
    p, q, r = (a[2] + b[2]) / 2, (a[3] + b[3]) / 2, (a[4] + b[4]) / 4
    e_x, e_y = (a[0] - b[0]) / 2 + p * u + r * v, (a[1] - b[1]) / 2 + r * u + q * v
    damping = np.prod(
        [np.select([d < 2, d < 5], [0.14, 0.4472], 1) for d in (x, y, w - 1 - x, h - 1 - y)], axis=0
    )
    p, q, r, e_x, e_y = damping * [p, q, r, e_x, e_y]
    terms = p * p + r * r, q * q + r * r, r * (p + q), p * e_x + r * e_y, r * e_x + q * e_y
    xx, yy, xy, h_x, h_y = (
        ndimage.gaussian_filter(t, 1.5, radius=5, mode="nearest") for t in terms
    )
    return np.array([yy * h_x - xy * h_y, xx * h_y - xy * h_x]) / (xx * yy - xy**2 + 1e-3)


@pytest.mark.parametrize("size", SIZES)
def test_flow_iteration(rng, size):
    first, second = (expand(rng.uniform(0, 255, size).astype(np.float32)) for _ in range(2))
    for flow in (np.zeros((2, *size), np.float32), rng.normal(0, 3, (2, *size)).astype(np.float32)):
        expected = slow_refine(first, second, flow)
        refine(first, second, flow)
        np.testing.assert_allclose(flow, expected, atol=1e-3)


@pytest.mark.parametrize("size", SIZES)
def test_flow_is_enlarged_bilinearly(rng, size):
    coarse = rng.normal(size=(2, round(size[0] / 2**0.5), round(size[1] / 2**0.5)))
    enlarge(coarse.astype(np.float32), fine := np.empty((2, *size), np.float32))
    expected = [2**0.5 * cv2.resize(each, size[::-1]) for each in coarse]
    np.testing.assert_allclose(fine, expected, atol=1e-4)


def flows(first, second):
    pyramid = Pyramid(*first.shape[::-1], 32, 8)
    return pyramid_flow(*([expand(level) for level in pyramid.smooth(f)] for f in (first, second)))


def test_flow_finds_a_shift(rng):
    image = texture(rng, 96, 128)
    flow = flows(image, np.roll(image, (-2, 3), (0, 1)))[0]
    np.testing.assert_allclose(np.median(flow, axis=(1, 2)), [3, -2], atol=0.02)


def test_flow_along_straight_edges_stays_bounded():
    stripes = [
        (np.add.outer(np.arange(240), np.arange(320) + t) // 7 % 2 * 255).astype(np.uint8)
        for t in (0, 1)
    ]
    assert np.abs(flows(*stripes)[0]).max() < 1000


@pytest.mark.parametrize("size", SIZES)
def test_corner_score(rng, size):
    image = texture(rng, *size)
    ours, theirs = corner_score(image), cv2.cornerMinEigenVal(image, 3)
    np.testing.assert_allclose(ours / ours.max(), theirs / theirs.max(), atol=1e-4)


def test_strongest_corners(rng):
    image, allowed = texture(rng, 60, 83, 1), np.ones((60, 83), bool)
    allowed[10:30, 20:50] = False
    theirs = cv2.goodFeaturesToTrack(image, 90, 0.001, 3, mask=allowed.astype(np.uint8))
    assert (strongest_corners(corner_score(image), allowed, 90) == theirs[:, 0]).all()


def test_stabilise(rng):
    earlier, later = texture(rng, 41, 59), texture(rng, 41, 59)
    homography = np.array([[1.02, 0.03, -2.3], [-0.02, 0.99, 1.7], [2e-4, -1e-4, 1]])
    y, x = np.mgrid[:41, :59]
    px, py, depth = np.tensordot(homography, [x, y, np.ones_like(x)], 1)
    px, py = px / depth, py / depth
    read = ndimage.map_coordinates(later.astype(float), np.rint([32 * py, 32 * px]) / 32, order=1)
    expected = np.where((px > 5) & (px < 53) & (py > 5) & (py < 35), np.floor(read + 0.5), earlier)
    assert (stabilise(earlier, later, homography) == expected).all()


def test_the_cameras_own_flow_is_subtracted(rng):
    homography = np.array([[1.02, 0.03, -2.3], [-0.02, 0.99, 1.7], [2e-4, -1e-4, 1]])
    points = 2.0 * np.dstack(np.mgrid[:21, :29][::-1])
    own = (cv2.perspectiveTransform(points, homography) - points).transpose(2, 0, 1) / 2
    flow = rng.normal(size=own.shape).astype(np.float32)
    np.testing.assert_allclose(without_camera(flow, homography, 2.0), flow - own, atol=1e-4)


def test_boxes_keep_a_large_subject_out_of_the_camera_motion(rng):
    score, flow = corner_score(texture(rng, 120, 160, 1)), np.ones((2, 120, 160), np.float32)
    flow[0, :, :110] = -4
    assert estimate_homography(score, flow, [])[0, 2] == pytest.approx(-4, abs=0.01)
    subject = np.array([[-20, -20], [110, 500]])
    assert estimate_homography(score, flow, [subject])[0, 2] == pytest.approx(1, abs=0.01)
    assert (estimate_homography(score, flow, [subject * 2]) == np.eye(3)).all()


def slow_histogram(dx, dy, left, top, patch, cells, rest):
    side, sums = patch // cells, np.zeros((cells, cells, 8 + rest))
    for i, j in np.ndindex(cells * side, cells * side):
        u, v, cell = dx[top + j, left + i], dy[top + j, left + i], sums[i // side, j // side]
        length, (low, share) = np.hypot(u, v), divmod(np.degrees(np.arctan2(v, u)) % 360 / 45, 1)
        if rest and length <= 0.4:
            cell[8] += 1
        else:
            cell[int(low) % 8] += length * (1 - share)
            cell[int(low + 1) % 8] += length * share
    return np.sqrt((sums + 0.05) / (sums + 0.05).sum())


@pytest.mark.parametrize(("patch", "cells"), [(32, 2), (17, 3), (8, 1)])
def test_histograms(rng, patch, cells):
    grey, flow = texture(rng, 75, 53), rng.normal(0, 0.5, (2, 75, 53)).astype(np.float32)
    grey[:20], flow[:, :20] = 9, 0

    def gradient(image):
        padded = np.pad(image.astype(float), 1, "reflect")
        return padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]

    fields = {
        "hog": gradient(grey),
        "hof": flow,
        "mbhx": gradient(flow[0]),
        "mbhy": gradient(flow[1]),
    }
    for corners in ([[0, 0], [53 - patch, 75 - patch], [5, 9], [3, 9]], [[7, 30]]):
        rows = np.arange(len(corners))[::-1].copy()
        out = np.zeros((len(corners), cells, cells, ALL_BINS), np.float32)
        patch_histograms(grey, flow, np.array(corners), patch, rows, out)
        for name, field in fields.items():
            expected = [
                slow_histogram(*field, *corner, patch, cells, name == "hof") for corner in corners
            ]
            np.testing.assert_allclose(out[rows][..., BINS[name]], expected, atol=1e-3)
