"""Solvers against converged references, on whitened descriptors and on small, offset ones.

tests/test_svm.py covers the SVM, and benchmarks/solvers.py measures the gaps on real descriptors.
"""

import literal
import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture

from actionwords.classify.calibration import calibrate
from actionwords.classify.choice import Choice
from actionwords.classify.method import Candidate
from actionwords.classify.ridge import Ridge
from actionwords.encoding.block import Block
from actionwords.encoding.codebook import fit_codebook
from actionwords.encoding.dictionary import fit_dictionary
from actionwords.encoding.pca import Projection
from actionwords.encoding.registry import ENCODERS


@pytest.fixture(params=["whitened", "histograms", "tiny"])
def descriptors(request, rng):
    """Rooted histograms of several kinds, as HOG and HOF are."""
    counts = rng.gamma(rng.gamma(2, size=(20, 16))[rng.integers(20, size=1500)] + 0.2)
    x = np.sqrt(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    return {"whitened": Projection.fit(x)(x), "histograms": x, "tiny": x / 1000}[request.param]


def test_pca_equals_an_exact_svd(descriptors):
    x = descriptors * np.geomspace(1, 0.01, descriptors.shape[1], dtype=np.float32)
    exact = PCA(8, whiten=True, svd_solver="full").fit_transform(x.astype(float))
    np.testing.assert_allclose(Projection.fit(x, 8)(x), exact, atol=1e-3)


def test_kmeans_stops_near_a_local_optimum(descriptors):
    words = fit_codebook("kmeans", descriptors, 12, 0).words
    converged = KMeans(12, init=words, tol=0).fit(descriptors)
    assert (
        np.square(Block(descriptors, fit_codebook("kmeans", descriptors, 12, 0)).offsets(1)).sum()
        < 1.01 * converged.inertia_
    )


def test_em_stops_near_a_local_optimum(descriptors):
    mixture = fit_codebook("gmm", descriptors, 6, 0)
    priors = mixture.priors.astype(float)
    converged = GaussianMixture(
        6,
        covariance_type="diag",
        tol=1e-6,
        reg_covar=0,
        max_iter=2000,
        init_params="random",
        weights_init=priors / priors.sum(),
        means_init=mixture.words.astype(float),
        precisions_init=1 / mixture.variances.astype(float),
    ).fit(descriptors.astype(float))
    reached = Block(descriptors, mixture).posteriors()[1].mean()
    gap = (converged.score(descriptors.astype(float)) - reached) / descriptors.shape[1]
    assert -1e-4 < gap < 0.02  # nats for each dimension


def test_a_dictionary_gets_most_of_the_gain_of_many_more_passes(descriptors):
    def error(passes):
        block = Block(descriptors[:500], fit_dictionary(descriptors[:500], 24, 0, *passes))
        return np.square(block.x - ENCODERS["omp"]().codes(block) @ block.words).sum()

    start, shipped, converged = error([0]), error([]), error([40])
    assert start - shipped > 0.7 * (start - converged)


@pytest.mark.parametrize("name", ["spc", "lcc", "omp", "llc"])
def test_coders_agree_with_a_reference_that_works_at_unit_scale(descriptors, name):
    encoder = ENCODERS[name]()
    codebook, x = fit_codebook(encoder.codebook, descriptors, 30, 0), descriptors[:8]
    unit, has_atoms = float(codebook.spread), encoder.codebook == "dictionary"
    words = codebook.words.astype(float) / (1 if has_atoms else unit)
    options = {"penalty": encoder.penalty} if name in ("spc", "lcc") else {}
    expected = [getattr(literal, name)(row / unit, words, **options) for row in x.astype(float)]
    found = encoder.codes(Block(x, codebook)).toarray() / (unit if has_atoms else 1)
    assert np.any(expected)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("scale", [1e-12, 1e-5, 1e12])
def test_ridge_does_not_depend_on_the_scale_of_a_kernel(rng, scale):
    x, truth = rng.normal(size=(30, 50)), np.arange(30)[:, None] % 3 == np.arange(3)
    plain, scaled = (
        Ridge([np.float32(factor * x @ x.T)], [Candidate("a", 1)], truth, False).fit(
            Choice((1,), 0.1)
        )[0]
        for factor in (1, scale)
    )
    np.testing.assert_allclose(scaled, plain, atol=1e-4)


@pytest.mark.parametrize("scale", [1e-5, 1, 1e5])
def test_the_temperature_is_the_best_on_a_fine_grid(rng, scale):
    truth = np.arange(90)[:, None] % 3 == np.arange(3)
    scores = 1.5 * truth + rng.normal(size=truth.shape)
    targets, slopes = np.where(truth, 91 / 92, 0.5 / 92), np.arange(0.5, 3, 0.002)
    likelihoods = (targets * log_softmax(slopes[:, None, None] * scores, axis=2)).sum(axis=(1, 2))
    calibration, _ = calibrate(scale * scores - 1, truth, False, False)
    assert calibration.scale * scale == pytest.approx(slopes[likelihoods.argmax()], abs=0.003)


@pytest.mark.parametrize("scale", [1e-5, 1, 1e5])
@pytest.mark.parametrize("positives", [4, 1000])
def test_sigmoids_equal_a_converged_logistic_regression(rng, scale, positives):
    truth = np.arange(3000)[:, None] < positives
    scores = 3 * truth + rng.normal(size=truth.shape)
    targets = np.where(truth[:, 0], (positives + 1) / (positives + 2), 1 / (3002 - positives))
    converged = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(
        np.r_[scores, scores], np.arange(6000) < 3000, np.r_[targets, 1 - targets]
    )
    calibration, _ = calibrate(scale * scores - 1, truth, True, True)
    np.testing.assert_allclose(
        calibration.probabilities(scale * scores - 1),
        converged.predict_proba(scores)[:, 1:],
        atol=0.005,
    )


def test_one_long_vector_does_not_drown_the_others_in_ridge_regression(rng):
    """L1 normalisation makes the vector of a video with one descriptor that long."""
    x, truth = rng.normal(size=(30, 500)), np.arange(30)[:, None] % 3 == np.arange(3)
    x[0] *= 30
    ridge = Ridge([x @ x.T], [Candidate("a", 1)], truth, False)
    fitted = (ridge.mixture(ridge.default) * x @ x.T + 1) @ ridge.fit(ridge.default)[0]
    assert fitted[truth].min() > 0
