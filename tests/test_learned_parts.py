"""Whatever a stage learns must reach the result: noise in its place changes the result a lot.

The noise has the scale of what was learned. A part that is drowned by a larger one fails here,
even though it is computed correctly.
"""

from dataclasses import replace

import numpy as np
import pytest
from direct import Build
from helpers import film, write_csv

from actionwords.classify.choice import Choice
from actionwords.classify.method import Candidate, Classification
from actionwords.classify.ridge import Ridge
from actionwords.classify.training import fit
from actionwords.encoding.codebook import fit_codebook
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.encoding.registry import ENCODERS
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.evaluation.metrics import accuracy
from actionwords.model.model import Model

#: Of the typical distance between two videos' vectors.
SUBSTANTIAL = 0.2


def noise_like(rng, values):
    """Normal noise with the values' root mean square, kept positive if they all are."""
    noise = np.float32(rng.normal(size=values.shape) * np.sqrt(np.mean(values**2)))
    return np.abs(noise) if (values > 0).all() else noise


@pytest.fixture
def videos(rng):
    """Each video mixes the same kinds of rooted histograms in its own proportions."""
    kinds = rng.gamma(2, size=(12, 16)) * rng.uniform(0.3, 5, (12, 1))
    shares = rng.dirichlet(np.geomspace(0.2, 3, 12), 10)
    counts = np.array([rng.gamma(kinds[rng.choice(12, 100, p=p)] + 0.2) for p in shares])
    return np.sqrt(counts / counts.sum(axis=2, keepdims=True)).astype(np.float32)


def learn(name, videos):
    sample = np.vstack(videos)
    projection = Projection.fit(sample)
    return Vocabulary(projection, fit_codebook(ENCODERS[name].codebook, projection(sample), 16, 0))


def encode(name, vocabulary, videos):
    representation = Representation(vocabulary, ENCODERS[name](), "sum", Normalisation())
    return np.stack([representation([video]) for video in videos])


def change(before, after):
    """How far vectors move, as a share of how far apart different videos' vectors are."""
    return np.linalg.norm(after - before) / np.linalg.norm(before - np.roll(before, 1, axis=0))


@pytest.mark.parametrize(
    ("name", "owner", "part"),
    [
        *((name, "codebook", "words") for name in ENCODERS),
        ("fv", "codebook", "priors"),
        ("fv", "codebook", "variances"),
        ("ltc", "codebook", "tangents"),
        *((name, "projection", part) for name in ("fv", "vq") for part in ("mean", "matrix")),
    ],
)
def test_each_part_of_a_vocabulary_reaches_the_vector(rng, videos, name, owner, part):
    vocabulary = learn(name, videos)
    learned = getattr(vocabulary, owner)
    noisy = replace(learned, **{part: noise_like(rng, getattr(learned, part))})
    after = encode(name, replace(vocabulary, **{owner: noisy}), videos)
    assert change(encode(name, vocabulary, videos), after) > SUBSTANTIAL


@pytest.mark.parametrize("pca", [True, False])
@pytest.mark.parametrize("name", ["vq", "llc", "omp", "vlad", "svc-k", "ltc", "fv"])
def test_the_places_of_features_reach_the_vector(rng, videos, name, pca):
    """The places spread as in real clips. Only a mixture takes them unscaled."""
    placed, moved = (
        np.dstack([videos, np.float32(rng.uniform(0.15, 0.85, (10, 100, 3)))]) for _ in range(2)
    )
    projection = Projection.fit(np.vstack(videos), pca)
    sample = projection(np.vstack(placed))
    if name != "fv":
        projection, sample = projection.with_scaled_places(sample)
        np.testing.assert_allclose(projection(np.vstack(placed)), sample)
        np.testing.assert_allclose(sample.var(axis=0)[-3:], sample.var(axis=0).mean(), rtol=1e-3)
    codebook = fit_codebook(ENCODERS[name].codebook, sample, 16, 0)
    vocabulary = Vocabulary(Projection(**projection.arrays), codebook)
    assert change(encode(name, vocabulary, placed), encode(name, vocabulary, moved)) > SUBSTANTIAL


@pytest.mark.parametrize("pca", [True, False])
def test_a_histogram_joined_to_a_learned_descriptor_survives_pca(rng, videos, pca):
    joined = np.hstack([np.vstack(videos), rng.normal(size=(1000, 24))]).astype(np.float32)
    noisy = np.hstack([rng.permutation(joined[:, :16]), joined[:, 16:]])
    plain, balanced = (
        change(projection(joined), projection(noisy))
        for projection in (
            Projection.fit(joined, pca),
            Projection.fit_balanced(joined, [16, 24], pca),
        )
    )
    assert plain < 0.1
    assert balanced > 0.4


def test_the_workflow_and_its_model_scale_places_and_joined_descriptors(tmp_path):
    for i in range(4):
        film(tmp_path / f"{i}.y4m", i, velocity=[(1, 0), (0, 1)][i % 2])
    rows = [[f"{i}.y4m", i % 2, "train" if i < 2 else "test"] for i in range(4)]
    write_csv(tmp_path / "videos.csv", [["path", "label", "split"], *rows])
    recipe = {
        **{"features": "dt", "descriptors": ["hog", "lof"], "fusion": "descriptor", "xyt": True},
        **{"encoder": "vlad", "words": 2, "pca": False, "training_volumes": 9999},
        "descriptor_options": {"width": 2, "size": 2, "steps": 1},
    }
    datasets = {"d": {"format": "csv", "path": "videos.csv", "shards": 1}}
    build = Build(tmp_path, "models/d-e", datasets=datasets, experiments={"e": recipe})
    model = Model(build.files["models/d-e"])
    scale = model.arrays["channels/0/projection/matrix"].diagonal()
    assert scale[0] > 5 * scale[-1]  # of HOG and of LOF
    assert model.arrays["channels/0/projection/place_scale"].min() > 3
    assert [model.scores(tmp_path / f"{i}.y4m").argmax() for i in range(4)] == [0, 1, 0, 1]


def kernels(rng, *signals, classes=4):
    """For each signal, the products of 160 unit vectors with the first 80; and the labels."""
    truth, grams = np.arange(160)[:, None] % classes == np.arange(classes), []
    for signal in signals:
        x = truth @ np.eye(classes, 200) * np.pad(signal, (0, 200 - classes))
        x += rng.normal(size=x.shape)
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        grams.append(x @ x[:80].T)
    return grams, truth


def ridge(count):
    return Classification(100, "", True, [Candidate(str(i), 1) for i in range(count)])


@pytest.mark.parametrize("scale", [1, 1e-5], ids=["l2", "l1"])
@pytest.mark.parametrize(
    "method",
    [Classification(100, "geometric", True), Classification("cv", "geometric", False), ridge(2)],
    ids=["svm", "tuned", "ridge"],
)
def test_each_of_two_fused_classifiers_reaches_the_labels(rng, method, scale):
    """Each kernel knows three of six classes, and the second has vectors of another length."""
    (first, second), truth = kernels(rng, [8] * 3 + [0] * 3, [0] * 3 + [8] * 3, classes=6)
    grams = [first, scale * second]
    trained = fit([gram[:80] for gram in grams], truth[:80], np.arange(80), False, method)

    def score(classifiers):
        answers = replace(trained, classifiers=classifiers).answers([gram[80:] for gram in grams])
        return accuracy(answers["labels"], truth[80:]).item()

    assert score(trained.classifiers) > 90
    for i, classifier in enumerate(trained.classifiers):
        noisy = list(trained.classifiers)
        noisy[i] = replace(classifier, dual=rng.permutation(classifier.dual))
        assert score(noisy) < 75


def test_the_weights_that_ridge_regression_chooses_matter(rng):
    grams, truth = kernels(rng, [0] * 4, [3.5] * 4)
    model = Ridge([gram[:80] for gram in grams], ridge(2).candidates, truth[:80], False)
    chosen, _ = model.choose(np.split(np.arange(80), 5))

    def score(choice):
        gram = np.tensordot(model.mixture(choice), grams, 1)[80:] + 1
        return accuracy(gram @ model.fit(choice)[0], truth[80:]).item()

    swapped = Choice(chosen.weights[::-1], penalty=chosen.penalty)
    assert 100 - score(swapped) > 2 * (100 - score(chosen)) > 0


@pytest.mark.parametrize(
    ("multi_label", "part"),
    [(False, "scale"), (False, "offset"), (True, "scale"), (True, "offset"), (True, "thresholds")],
)
def test_each_part_of_a_calibration_reaches_the_labels(rng, multi_label, part):
    [gram], truth = kernels(rng, [3] * 4)
    known = np.flatnonzero(~truth[:80, 0] | (np.arange(80) < 24))  # one rare class
    method = Classification(100, "geometric", True)
    trained = fit([gram[np.ix_(known, known)]], truth[known], known, multi_label, method)
    calibration, scores = trained.calibration, trained.scores([gram[80:, known]])
    # An offset is added to the logits, so its noise has their scale.
    like = (
        calibration.scale * scores.std(axis=0) if part == "offset" else getattr(calibration, part)
    )
    noisy = (replace(calibration, **{part: noise_like(rng, like)}) for _ in range(20))
    changed = [(other.labels(scores) != calibration.labels(scores)).any(axis=1) for other in noisy]
    assert np.mean(changed) > 0.2
