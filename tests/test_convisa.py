"""What each learned part of a ConvISA network contributes to the descriptor after PCA."""

from copy import copy
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.ndimage import gaussian_filter
from scipy.stats import ortho_group

from actionwords.encoding.pca import Projection
from actionwords.errors import InputError
from actionwords.learning import convisa
from actionwords.learning.convisa import LOF, LOP
from actionwords.learning.isa import ISA
from actionwords.learning.whitening import whiten
from actionwords.study.config import read_study

OPTIONS = {"field": (4, 2), "width": 16, "size": 24, "steps": 60}


def blobs(kind, seed):
    """Make synthetic volumes of a few smooth blobs each, whose strength varies by volume."""
    rng, shape = np.random.default_rng(seed), (2000, 1 + (kind is LOF), 4, 8, 8)
    spikes = rng.normal(size=shape) * (rng.random(shape) < 0.05)
    strength = rng.uniform(1, 4, (len(spikes), 1, 1, 1, 1))
    return np.float32(strength * gaussian_filter(spikes, (0, 0, 0.5, 0.8, 0.8)))


@pytest.fixture(scope="module", params=[LOP, LOF])
def fitted(request):
    """A network, its training volumes, and other volumes to describe."""
    training, unseen = blobs(request.param, 0), blobs(request.param, 1)
    return request.param(**OPTIONS).fit(training), training, unseen


def agreement(first, second, volumes):
    """Compute the mean canonical correlation of two networks' descriptors after PCA."""
    descriptors = (network.transform(volumes) for network in (first, second))
    return np.cos(subspace_angles(*(Projection.fit(rows)(rows) for rows in descriptors))).mean()


def test_the_second_layer_gets_half_of_the_weight_of_a_pca(fitted):
    """The share is exact on the training volumes. On other volumes it varies with the sample."""
    network, training, unseen = fitted

    def share(volumes):
        weights = Projection.fit(network.transform(volumes), whiten=False).matrix ** 2
        return weights[:12].sum() / weights.sum()

    assert share(training) == pytest.approx(0.5, abs=0.01)
    assert 0.25 < share(unseen) < 0.75


def test_both_halves_of_the_descriptor_are_white(fitted):
    network, training, _ = fitted
    for half in np.split(network.transform(training), 2, axis=1):
        np.testing.assert_allclose(half.T @ half / len(half), np.eye(12), atol=0.01)


@pytest.mark.parametrize("layer", [1, 2])
def test_a_random_isa_layer_gives_another_descriptor(fitted, monkeypatch, layer):
    """All that follows the random layer is fitted again, so it could make up for it."""
    network, training, unseen = fitted
    monkeypatch.setattr(
        convisa, "ISA", lambda group, steps, seed: ISA(group, steps * (group != layer), seed)
    )
    assert agreement(network, type(network)(**OPTIONS).fit(training), unseen) < 0.8


# The last whitening drops no dimension, so a random matrix there mixes the same outputs.
@pytest.mark.parametrize(
    ("replaced", "most"), [(0, 0.8), (1, 0.8), (2, 0.9)], ids=["volumes", "layer 1", "layer 2"]
)
def test_a_random_matrix_in_place_of_a_whitening_gives_another_descriptor(
    fitted, monkeypatch, replaced, most
):
    """The random matrix gives unit variance on average, so that scale alone explains nothing."""
    network, training, unseen = fitted
    calls = iter(range(3))

    def whiten_or_project(samples, width, rng, own_mean=True):
        learned = whiten(samples, width, rng, own_mean)
        if next(calls) != replaced:
            return learned
        rows = np.vstack(list(samples()))
        matrix = np.random.default_rng(1).standard_normal((rows.shape[1], width), np.float32)
        matrix /= (rows @ matrix).std(axis=0)
        bias = -rows.mean(axis=0) @ matrix
        return matrix, bias, rows @ matrix + bias

    monkeypatch.setattr(convisa, "whiten", whiten_or_project)
    assert agreement(network, type(network)(**OPTIONS).fit(training), unseen) < most


def test_without_its_scaling_the_second_layer_would_not_count(fitted):
    """This shows that `agreement` can tell, since it finds the fault of release 0.3.0."""
    unscaled = copy(fitted[0])
    del unscaled.output_whitening_
    random = copy(unscaled)
    random.rotation_ = ortho_group.rvs(24, random_state=0)
    assert agreement(unscaled, random, fitted[2]) > 0.99


def test_the_control_differs_only_from_the_second_layer_on(fitted):
    network, training, unseen = fitted
    control = type(network)(**OPTIONS, second_layer="random").fit(training)
    for name in ("filters_", "bias_", "whitening_", "offset_"):
        np.testing.assert_array_equal(getattr(control, name), getattr(network, name))
    np.testing.assert_allclose(control.rotation_ @ control.rotation_.T, np.eye(24), atol=1e-5)
    assert agreement(network, control, unseen) < 0.8


def test_an_experiment_can_ask_for_the_control():
    def second_layer(value):
        experiment = {"descriptors": "lop", "descriptor_options": {"second_layer": value}}
        study = read_study(
            {"datasets": {"a": {"format": "demo"}}, "experiments": {"e": experiment}}
        )
        return study.methods.learned(study.cells(study.targets["experiments"])["e"])["lop"]

    assert second_layer("random").second_layer == "random"
    with pytest.raises(InputError, match="second_layer must be learned or random, not 'noise'"):
        second_layer("noise")


@pytest.mark.parametrize("kind", [LOP, LOF])
def test_networks_of_release_0_3_give_the_descriptors_that_they_gave(kind):
    """Commit 929b0b4 wrote the file, with its networks and their descriptors of some volumes."""
    with np.load(Path(__file__).with_name("convisa-0.3.0.npz")) as stored:
        prefix = f"{kind.name}/network/"
        arrays = {name.removeprefix(prefix): stored[name] for name in stored if prefix in name}
        volumes, expected = stored[f"{kind.name}/volumes"], stored[f"{kind.name}/descriptors"]
    network = kind(field=(3, 2), width=5, size=6).restore(arrays)
    for descriptors in (network.transform(volumes), *kind.transform_all([network], volumes)):
        np.testing.assert_allclose(descriptors, expected, atol=1e-4)
