from itertools import product

import cv2
import numpy as np
import pytest
from helpers import actionwords, film, relative_error, texture
from scipy import ndimage

from actionwords.features.extractor import count
from actionwords.features.stip import gaussian, lucas_kanade, points
from actionwords.features.stip.points import InterestPoints
from actionwords.video.clip import Clip


def by_place(rows):
    places = np.column_stack([rows[name] for name in ("y", "x", "frame", "sigma2", "tau2")])
    return {tuple(place): i for i, place in enumerate(places.astype(int).tolist())}


def test_agreement_with_the_binary(shared, tmp_path):
    actionwords(
        "extract",
        shared / "reference/walk-complex.avi",
        "--features",
        "stip",
        "-o",
        tmp_path / "a.npz",
    )
    ours, theirs = (
        dict(np.load(tmp_path / "a.npz")),
        np.loadtxt(shared / "reference/walk-complex.stip.txt.gz"),
    )
    assert set(ours) == {"frame", "x", "y", "sigma2", "tau2", "hog", "hof"}
    last = {2: 104 - 13, 4: 104 - 17}  # that the binary can report, by tau2
    a = {place: i for place, i in by_place(ours).items() if 14 <= place[2] <= last[place[4]]}
    b = {
        tuple(place): i
        for i, place in enumerate(theirs[:, 4:9].astype(int).tolist())
        if place[2] >= 14
    }
    common = a.keys() & b.keys()
    assert len(common) >= 0.95 * max(len(a), len(b))
    i, j = [a[place] for place in common], [b[place] for place in common]
    assert np.median(relative_error(ours["hof"][i], theirs[j, 81:])) < 0.02
    assert relative_error(ours["hog"][i], theirs[j, 9:81]).max() < 0.02


def bouncing(rng, frames, h=43, w=53):
    """Bright squares that turn every few frames."""
    video = rng.integers(20, 24, (frames, h, w), np.uint8)
    for _ in range(3):
        path = rng.integers(-2, 3, (frames // 5 + 1, 2)).repeat(5, axis=0).cumsum(
            axis=0
        ) + rng.integers(5, 30, 2)
        for frame, (x, y) in zip(video, path.clip(0, 35), strict=False):
            frame[y : y + 7, x : x + 7] = 230
    return video


def extract(video, **options):
    return InterestPoints(**options).extract([np.dstack([frame] * 3) for frame in video])


def slow_points(video, sigma2, tau2):
    """Place -> (HOG, HOF), at full resolution, over the whole clip at once."""
    n, h, w = video.shape

    def smooth(volume, space, time):
        radius = [int(3 * time**0.5), *[round(8 * space**0.5 + 1) // 2] * 2]
        return ndimage.gaussian_filter(
            volume, np.sqrt([time, space, space]), radius=radius, mode="nearest"
        )

    def flow_bins(t):
        grid = np.float32(
            [[x + 2.5, y + 2.5] for y in range(0, h - 4, 5) for x in range(0, w - 4, 5)]
        )
        moved = cv2.calcOpticalFlowPyrLK(
            video[t], video[t + 1], grid, None, winSize=(5, 5), maxLevel=3, criteria=(1, 1, 0)
        )[0]
        u, v = cv2.resize(
            (moved - grid).reshape(h // 5, w // 5, 2), (w, h), interpolation=cv2.INTER_NEAREST
        ).transpose(2, 0, 1)
        return np.where(
            np.hypot(u, v) < 0.4, 0, 1 + np.degrees(np.arctan2(v, u, dtype=float)) % 360 // 90
        )

    pad, r1, r2 = 20, int(3 * tau2**0.5), int(3 * (2 * tau2) ** 0.5)
    big = smooth(np.pad(video / 255, [(pad, pad), (0, 0), (0, 0)], "edge"), sigma2, tau2)
    dx, dy = (
        sigma2**0.5 / 2 * np.array([ndimage.sobel(f, axis, mode="nearest") for f in big])
        for axis in (1, 0)
    )
    gradient = [dx, dy, tau2**0.5 * np.gradient(big, axis=0)]
    m = np.array(
        [[smooth(a * b, 2 * sigma2, 2 * tau2) for a in gradient] for b in gradient]
    ).transpose(2, 3, 4, 0, 1)
    strength = np.linalg.det(m) - 0.0005 * np.trace(m, axis1=3, axis2=4) ** 3
    peaks = (strength == ndimage.maximum_filter(strength, 3)) & (strength > 1e-9)
    projections = np.array(
        [abs(dx * np.cos(a) + dy * np.sin(a)) for a in np.radians([0, 45, 90, 135])]
    )[:, pad:]
    bins = np.array([flow_bins(min(t + r1, n - 2)) for t in range(n + 9)], int)

    def cell(centre, extent, cells, j, low, high):
        first, last = (int(round(centre - extent / 2 + i * extent / cells, 6)) for i in (j, j + 1))
        return np.arange(first, last + 1).clip(low, high)

    found = {}
    for t, y, x in np.argwhere(peaks[pad:]).tolist():
        if r2 < t < n - 1 and 5 <= x < w - 5 and 5 <= y < h - 5:
            hog, hof = [], []
            for ix, iy, it in product(range(3), range(3), range(2)):
                box = np.ix_(
                    cell(t, 8 * tau2**0.5, 2, it, t + 1 - r2, None),
                    cell(y, 18 * sigma2**0.5, 3, iy, 0, h - 1),
                    cell(x, 18 * sigma2**0.5, 3, ix, 0, w - 1),
                )
                votes = projections[:, *box].reshape(4, -1)
                hog += list(
                    np.bincount(votes.argmax(axis=0), votes.max(axis=0), 4)
                    / votes.max(axis=0).sum()
                )
                hof += list(np.bincount(bins[box].ravel(), minlength=5) / bins[box].size)
            found[y, x, t, sigma2, tau2] = hog, hof
    return found


@pytest.mark.parametrize("stretch", [8, 64])
def test_streaming_equals_the_slow_version(rng, monkeypatch, stretch):
    video = bouncing(rng, 53)
    monkeypatch.setattr(points, "VOXELS", stretch * video[0].size)
    rows = extract(video, levels=1)
    expected = {
        k: v for scales in product((4, 8), (2, 4)) for k, v in slow_points(video, *scales).items()
    }
    assert len(expected) > 15
    assert by_place(rows).keys() == expected.keys()
    for place, i in by_place(rows).items():
        np.testing.assert_allclose(rows["hog"][i], expected[place][0], atol=2e-3)
        np.testing.assert_allclose(rows["hof"][i], expected[place][1], atol=1e-5)


@pytest.mark.parametrize("width", [11, 39, 40, 93])
@pytest.mark.parametrize("variance", [4, 8, 16])
def test_smoothing_in_space_equals_scipys(rng, width, variance):
    images, taps = rng.random((2, 13, width), np.float32), gaussian.spatial_taps(variance)
    gaussian.smooth_in_space(images, taps, ours := np.empty_like(images))
    expected = ndimage.gaussian_filter(
        images, variance**0.5, radius=len(taps) - 1, axes=(1, 2), mode="nearest"
    )
    np.testing.assert_allclose(ours, expected, atol=1e-6)


@pytest.mark.parametrize("h", [11, 36, 120, 121])
def test_half_the_rows_suffice_for_smooth_products(rng, h):
    products = ndimage.gaussian_filter1d(rng.random((h, 50)), 8**0.5, 0, 1, mode="nearest") ** 2
    rows, weights, _ = gaussian.column_filter(h, 16, thin=True)
    expected = ndimage.gaussian_filter1d(products, 4, 0, radius=16, mode="nearest")
    assert len(rows) <= h / 2 + gaussian.RAMP + 2
    assert abs(weights @ products[rows] - expected).max() < 3e-4 * expected.max()


@pytest.mark.parametrize(("size", "window"), [((60, 83), 5), ((11, 13), 5), ((97, 70), 11)])
def test_lucas_kanade_equals_opencvs(rng, size, window):
    earlier = texture(rng, *size)
    earlier[:9, :20] = 7  # no gradient
    later = np.roll(earlier, (1, -2), (0, 1))
    start = np.float32(np.argwhere(np.ones(size))[::7, ::-1] + 0.5).copy()
    settings = {"winSize": (window, window), "maxLevel": 3, "criteria": (1, 1, 0)}
    theirs = cv2.calcOpticalFlowPyrLK(earlier, later, start, None, **settings)[0]
    pyramids = (lucas_kanade.pyramid(each, window) for each in (earlier, later))
    np.testing.assert_allclose(lucas_kanade.follow(*pyramids, start, window), theirs, atol=0.01)


def test_a_clip_too_short_for_the_binary_has_points(rng):
    assert count(extract(bouncing(rng, 15))) > 0


@pytest.mark.parametrize(
    "settings", [{"velocity": (0, 0)}, {"frames": 1}, {"size": (10, 10), "side": 4}], ids=str
)
def test_static_short_and_tiny_videos_give_no_rows(tmp_path, settings):
    assert InterestPoints().extract(Clip(film(tmp_path / "a.avi", **settings)))["hof"].shape == (
        0,
        90,
    )
