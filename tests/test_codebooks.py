import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from actionwords.encoding.block import Block
from actionwords.encoding.codebook import Codebook, fit_codebook
from actionwords.encoding.dictionary import fit_dictionary
from actionwords.encoding.gmm import improve
from actionwords.encoding.kmeans import fit_kmeans
from actionwords.encoding.omp import OMP
from actionwords.encoding.pca import Projection, kept_dimensions
from actionwords.encoding.sample import Draw


def test_pca_sizes_are_the_papers_or_half():
    sizes = {72: 40, 90: 60, 162: 100, 96: 48, 108: 54, 396: 200, 30: 15, 200: 100}
    assert {size: kept_dimensions(size, True) for size in sizes} == sizes


@pytest.mark.parametrize("whiten", [False, True])
def test_pca_centres_and_decorrelates(rng, whiten):
    x = (rng.normal(size=(500, 8)) @ rng.normal(size=(8, 8)) + 100).astype(np.float32)
    projected = Projection.fit(x, True, whiten)(x)
    variances = np.ones(4) if whiten else np.linalg.eigvalsh(np.cov(x.T))[:3:-1]
    np.testing.assert_allclose(projected.mean(axis=0), 0, atol=1e-3)
    np.testing.assert_allclose(np.cov(projected.T), np.diag(variances), atol=1e-3)


def test_pca_equals_scikit_learns(rng):
    x = (rng.normal(size=(9000, 8)) @ rng.normal(size=(8, 8)) + 100).astype(np.float32)
    theirs = PCA(4, whiten=True, svd_solver="full").fit_transform(x.astype(float))
    np.testing.assert_allclose(Projection.fit(x)(x), theirs, atol=1e-3)


@pytest.mark.parametrize(("words", "steps"), [(12, 4), (400, 20)])  # of 400, most soon stay
def test_kmeans_takes_scikit_learns_steps(rng, words, steps):
    x = rng.normal(size=(5000, 9)).astype(np.float32)
    start = fit_kmeans(x, words, 0, iterations=0).words
    theirs = KMeans(words, init=start, max_iter=steps, tol=0).fit(x).cluster_centers_
    np.testing.assert_allclose(fit_kmeans(x, words, 0, steps).words, theirs, atol=1e-4)


def test_duplicates_waste_no_words(rng):
    x = np.vstack([np.zeros((500, 3)), rng.normal(size=(500, 3))]).astype(np.float32)
    assert len(set(Block(x, fit_kmeans(x, 20, 0)).nearest(1).flat)) == 20


def test_whitening_does_not_inflate_a_direction_without_variance(rng):
    x = (rng.normal(size=(500, 2)) @ rng.normal(size=(2, 6))).astype(np.float32)
    assert not Projection.fit(x, 4)(rng.normal(size=(5, 6)))[:, 2:].any()


@pytest.mark.filterwarnings("ignore:Best performing")
def test_em_takes_scikit_learns_steps(rng):
    x = (rng.normal(size=(3000, 9)) + 3 * rng.integers(0, 2, (3000, 9)) + 1000).astype(np.float32)
    start = Codebook(x[:6], priors=np.full(6, 1 / 6), variances=np.ones((6, 9)))
    theirs = GaussianMixture(
        6,
        covariance_type="diag",
        max_iter=3,
        weights_init=start.priors,
        means_init=x[:6].astype(float),
        precisions_init=start.variances,
    ).fit(x.astype(float))
    ours = improve(start, x, 3)
    np.testing.assert_allclose(ours.priors, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours.words, theirs.means_, atol=1e-3)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, atol=1e-3)
    np.testing.assert_allclose(
        Block(x, ours).posteriors()[1], theirs.score_samples(x.astype(float)), atol=1e-2
    )


def test_a_mixture_does_not_depend_on_the_unit(rng):
    x = rng.normal(size=(500, 3)).astype(np.float32)
    large, small = (fit_codebook("gmm", x * scale, 4, 0) for scale in (1, 2.0**-10))
    np.testing.assert_allclose(small.variances * 2**20, large.variances, rtol=1e-3)


def test_learning_improves_a_dictionary(rng):
    x = (rng.laplace(size=(2000, 40)) ** 3 @ rng.normal(size=(40, 20))).astype(np.float32)
    start, learned = (fit_dictionary(x, 40, 0, passes) for passes in (0, 6))
    before, after = (
        np.sum((x - OMP().codes(Block(x, d)) @ d.words) ** 2) for d in (start, learned)
    )
    assert after < 0.5 * before
    np.testing.assert_allclose(np.linalg.norm(learned.words, axis=1), 1, rtol=1e-5)


def test_tangents_lie_along_the_data(rng):
    x = (rng.normal(size=(500, 1)) * [3, 4, 0] + 0.01 * rng.normal(size=(500, 3))).astype(
        np.float32
    )
    np.testing.assert_allclose(
        abs(fit_codebook("tangents", x, 3, 0).tangents[..., 0]), [[0.6, 0.8, 0]] * 3, atol=0.01
    )


def test_a_streamed_sample_is_the_sample_drawn_at_once():
    rows = np.arange(5000)[:, None]
    expected = rows[np.argsort(np.random.default_rng(3).random(5000))[:70]]
    draw = Draw(70, 3)
    for chunk in np.split(rows, range(0, 5000, 33)):
        draw.add(chunk)
    assert (draw.sample() == expected).all()
