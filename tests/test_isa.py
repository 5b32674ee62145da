from itertools import product

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.ndimage import uniform_filter1d
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from actionwords.errors import InputError
from actionwords.learning import whitening
from actionwords.learning.convisa import LOF, LOP
from actionwords.learning.isa import ISA, activate, loss


def planted(rng, group, n=6000, width=12):
    """Whitened samples whose groups each share a random amplitude, and the groups' directions."""
    sources = rng.normal(size=(n, width)) * rng.exponential(size=(n, width // group)).repeat(
        group, axis=1
    )
    mixing = np.linalg.qr(rng.normal(size=(width, width)))[0]
    return sources / sources.std(axis=0) @ mixing, mixing


@pytest.mark.parametrize("group", [1, 2, 3])
def test_gradient_matches_finite_differences(rng, group):
    z, w = rng.normal(size=(40, 6)), rng.normal(size=(6, 6))
    value, by_response = loss(z @ w.T, group)
    assert value == pytest.approx(
        np.sqrt(1e-4 + ((z @ w.T) ** 2).reshape(40, -1, group).sum(axis=2)).sum() / 40
    )
    nudges = 1e-6 * np.eye(36).reshape(36, 6, 6)
    numeric = [
        (loss(z @ (w + h).T, group)[0] - loss(z @ (w - h).T, group)[0]) / 2e-6 for h in nudges
    ]
    np.testing.assert_allclose((by_response.T @ z).ravel(), numeric, atol=1e-6)


@pytest.mark.parametrize("steps", [1, 30, 1000])
def test_w_stays_orthonormal(rng, steps):
    w = ISA(2, steps).fit(planted(rng, 2)[0]).components_
    np.testing.assert_allclose(w @ w.T, np.eye(12), atol=1e-6)


@pytest.mark.parametrize("group", [1, 2])
def test_planted_subspaces_are_recovered(rng, group):
    z, mixing = planted(rng, group)
    found = ISA(group).fit(z).components_.reshape(-1, group, 12)
    for subspace in mixing.reshape(-1, group, 12):
        assert min(np.degrees(subspace_angles(subspace.T, each.T)).max() for each in found) < 5


def projected_gradient(z, group, rng):
    """Le et al.'s optimiser."""

    def orthonormal(w):
        left, _, right = np.linalg.svd(w)
        return left @ right

    w, step, history = orthonormal(rng.normal(size=(z.shape[1],) * 2)), 1.0, []
    while len(history) < 51 or history[-1] < 0.999 * history[-51]:
        gradient = loss(z @ w.T, group)[1].T @ z
        gradient -= w @ gradient.T @ w
        tried = [(step * f, orthonormal(w - step * f * gradient)) for f in (3 / 4, 1, 4 / 3)]
        step, w = min(tried, key=lambda pair: loss(z @ pair[1].T, group)[0])
        history.append(loss(z @ w.T, group)[0])
    return history[-1]


@pytest.mark.parametrize("group", [1, 2])
def test_adam_reaches_the_loss_of_projected_gradient_descent(rng, group):
    z, _ = planted(rng, group, 4000, 20)
    assert loss(z @ ISA(group).fit(z).components_.T, group)[0] < 1.002 * projected_gradient(
        z, group, rng
    )


def test_faint_groups_are_found_as_in_layer_2(rng):
    """Layer 2's real inputs are nearly Gaussian, so even a random rotation has nearly the loss."""
    amplitudes = np.exp(0.25 * rng.normal(size=(16_000, 8))).repeat(2, axis=1)
    sources = rng.normal(size=amplitudes.shape) * amplitudes
    z = np.float32(sources / sources.std(axis=0))
    random, ours = (loss(z @ ISA(2, steps).fit(z).components_.T, 2)[0] for steps in (0, 1000))
    best = loss(z, 2)[0]  # that of the planted groups
    assert ours - best < 0.02 * (random - best)


def test_activation(rng):
    y = rng.normal(0, 0.8, (50, 6))
    expected = np.minimum(1, np.sqrt(1e-4 + np.minimum(1, y**2).reshape(50, 3, 2).sum(axis=2)))
    np.testing.assert_allclose(activate(y, 2), expected, atol=1e-6)


@pytest.mark.parametrize("memory", [0, 1e9])
def test_streamed_whitening_is_pca(rng, monkeypatch, memory):
    monkeypatch.setattr(whitening, "MEMORY", memory)
    x = rng.normal(size=(1500, 400)) / np.arange(1, 401) @ rng.normal(size=(400, 400))
    x = (x + rng.normal(size=400) + 9 * rng.normal(size=(1500, 1))).astype(np.float32)
    matrix, bias, z = whitening.whiten(lambda: iter(np.split(x, 5)), 10, rng)
    np.testing.assert_allclose(x @ matrix + bias, z, atol=1e-3)
    centred = x - x.mean(axis=1, keepdims=True)
    exact = np.linalg.svd(centred - centred.mean(axis=0), full_matrices=False)[0][:, :10]
    np.testing.assert_allclose(abs(z), abs(exact) * np.sqrt(1499), atol=1e-2)


@pytest.mark.parametrize(
    ("network", "strides"),
    [
        (LOP((4, 2), width=9, size=6, steps=5), (4, 2)),
        (LOF((4, 3), (2, 1), width=9, size=6, steps=5), (2, 1)),
        (LOF((6, 4), width=9, size=6, steps=5), (2, 2)),
    ],
    ids=str,
)
def test_convolution_equals_the_naive_loop(rng, network, strides):
    volumes = rng.normal(size=(90, 1 + (network.stream == "flow"), 6, 8, 8)).astype(np.float32)
    network.fit(volumes)
    (pixels, frames), (space, time) = network.field, strides
    corners = list(product(range(0, 7 - frames, time), *[range(0, 9 - pixels, space)] * 2))
    for volume, ours in zip(volumes, network.transform(volumes), strict=True):
        first, is_flow = [], network.stream == "flow"
        if is_flow:
            length = np.hypot(*volume)
            volume = uniform_filter1d(volume * np.arcsinh(length) / length, 3, 1, mode="nearest")
        for t, y, x in corners:
            block = volume[:, t : t + frames, y : y + pixels, x : x + pixels]
            response = (
                np.tensordot(block - (not is_flow) * block.mean(), network.filters_, 4)
                + network.bias_
            )
            first += list(np.minimum(1, np.sqrt(1e-4 + np.minimum(1, response**2))))
        z = (first - np.mean(first)) @ network.whitening_ + network.offset_
        second = np.minimum(
            1, np.sqrt(1e-4 + np.minimum(1, (network.rotation_ @ z) ** 2).reshape(3, 2).sum(axis=1))
        )
        second = second @ network.output_whitening_ + network.output_offset_
        np.testing.assert_allclose(ours, [*second, *z[:3]], atol=1e-4)


def test_lof_sees_steady_motion_along_both_diagonals(rng):
    steady = rng.normal(size=(300, 2, 1, 1, 1)) + 0.1 * rng.normal(size=(300, 2, 6, 8, 8))
    network = LOF((4, 3), width=4, size=4, steps=5).fit(np.float32(steady))
    flows = np.float32([[0, 0], [1, 1], [1, -1]])[..., None, None, None] * np.ones((6, 8, 8), "f")
    still, rising, falling = network.convolve(flows)
    assert min(abs(rising - still).max(), abs(falling - still).max()) > 0.1


def test_a_stored_lof_without_averaging_takes_the_flow_as_it_is(rng):
    volumes = rng.normal(size=(90, 2, 6, 8, 8)).astype(np.float32)
    arrays = LOF((4, 3), width=9, size=6, steps=5).fit(volumes).arrays
    del arrays["averaging_"]
    response = np.tensordot(volumes[0, :, :3, :4, :4], arrays["filters_"], 4) + arrays["bias_"]
    first = LOF((4, 3), width=9, size=6).restore(arrays).convolve(volumes)[0, :9]
    np.testing.assert_allclose(first, np.sqrt(1e-4 + response**2).clip(0, 1), atol=1e-4)


def test_networks_of_one_first_layer_apply_it_once_to_the_same_effect(rng, monkeypatch):
    volumes = rng.normal(size=(90, 2, 6, 8, 8)).astype(np.float32)
    options = [{}, {"stride": (2, 1)}, {"size": 4}, {"field": (6, 4)}, {"stride": (2, 3)}]
    usual = {"field": (4, 3), "width": 9, "size": 6, "steps": 5}
    networks = [LOF(**usual | each).fit(volumes) for each in options]
    alone, calls, first_layer = [each.transform(volumes) for each in networks], [], LOF._first_layer
    monkeypatch.setattr(LOF, "_first_layer", lambda *a: calls.append(1) or first_layer(*a))
    for together, expected in zip(LOF.transform_all(networks, volumes), alone, strict=True):
        np.testing.assert_allclose(together, expected, atol=1e-4)
    assert len(calls) == 2


def test_the_default_network_has_the_papers_shape(rng):
    network = LOP(steps=1).fit(rng.random((320, 1, 15, 32, 32), np.float32))
    assert network.filters_.shape == (1, 5, 16, 16, 300)
    assert network.whitening_.shape == (3600, 200)
    assert network.transform(np.zeros((2, 1, 15, 32, 32), np.float32)).shape == (2, 200)


def test_a_small_field_caps_the_width(rng):
    network = make_pipeline(LOP((2, 2), size=4, steps=5), StandardScaler())
    volumes = rng.random((60, 1, 4, 4, 4), np.float32)
    fitted = clone(network).fit(volumes)
    assert fitted[0].filters_.shape[-1] == 7
    assert np.isfinite(fitted.transform(volumes)).all()


def test_too_few_volumes_are_refused(rng):
    with pytest.raises(InputError, match="width 300 needs more training volumes than the 20"):
        LOP().fit(rng.random((20, 1, 15, 32, 32), np.float32))
