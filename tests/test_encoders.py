from dataclasses import replace

import literal
import numpy as np
import pytest
from skimage.feature import fisher_vector
from sklearn.base import clone
from sklearn.linear_model import lars_path
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from actionwords.encoding.bag import BagOfWords
from actionwords.encoding.block import Block
from actionwords.encoding.codebook import Codebook, fit_codebook
from actionwords.encoding.encoder import accumulate
from actionwords.encoding.half import to_half, to_single
from actionwords.encoding.kernels import smallest
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.registry import ENCODERS
from actionwords.errors import InputError

K, D = 30, 11


@pytest.fixture
def video(rng):
    return rng.normal(size=(25, D)).astype(np.float32)


def codebook_for(name):
    sample = np.random.default_rng(1).normal(size=(2000, D)).astype(np.float32)
    return replace(fit_codebook(ENCODERS[name].codebook, sample, K, 0), spread=np.ones(()))


def encode(name, video, codebook, pooling="sum", **options):
    """In uneven pieces, so that joining them is tested too."""
    encoder = ENCODERS[name](**options)
    [pooled] = accumulate([encoder], codebook, np.split(video, [0, 1, 10]))
    return encoder.finish(pooled[pooling][None])[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("vq", "sa", "sa-k", "sc", "gsc", "omp", "llc")),
        ("sa", {"beta": 0.2}),
        ("sa-k", {"k": 9, "beta": 0.3}),
        ("sc", {"k": 2}),
        ("gsc", {"groups": 8}),
        ("omp", {"k": 3}),
        ("llc", {"k": 14, "ridge": 0.01}),
        *((name, {"penalty": value}) for name in ("spc", "lcc") for value in (0.1, 1.0, 4.0)),
    ],
    ids=str,
)
def test_codes_follow_their_equations(video, name, options):
    codebook, equation = codebook_for(name), getattr(literal, name.replace("-", "_"))
    codes = np.array([equation(x, codebook.words.astype(float), **options) for x in video])
    assert codes.any()
    np.testing.assert_allclose(
        ENCODERS[name](**options).codes(Block(video, codebook)).toarray(), codes, atol=2e-4
    )
    for pooling in ("sum", "max"):
        pooled = encode(name, video, codebook, pooling, **options)[:, 0]
        np.testing.assert_allclose(pooled, getattr(codes, pooling)(axis=0), atol=1e-3)


@pytest.mark.parametrize("family", ["vlad", "svc"])
@pytest.mark.parametrize(
    ("variant", "assign"), [("", literal.vq), ("-k", literal.sa_k), ("-all", literal.sa)]
)
def test_residual_encoders_follow_their_equations(video, family, variant, assign):
    codebook = codebook_for(family)
    expected = getattr(literal, family)(video, codebook.words.astype(float), assign)
    np.testing.assert_allclose(encode(family + variant, video, codebook), expected, atol=2e-5)


def test_ltc_follows_its_equation(video):
    codebook, options = codebook_for("ltc"), {"penalty": 0.5, "tangents": 4, "alpha": 0.3}
    expected = sum(
        literal.ltc(x, codebook.words.astype(float), codebook.tangents, **options) for x in video
    )
    np.testing.assert_allclose(encode("ltc", video, codebook, **options), expected, atol=1e-3)


def test_fv_follows_its_equation(video):
    mixture = codebook_for("fv")
    expected = sum(
        literal.fv(x.astype(float), mixture.priors, mixture.words, mixture.variances) for x in video
    )
    np.testing.assert_allclose(encode("fv", video, mixture), expected, rtol=1e-4, atol=2e-4)


def test_fv_agrees_with_scikit_image(rng):
    x = rng.normal(50, 1, (600, D))  # a large mean, which float32 handles badly
    gmm = GaussianMixture(5, covariance_type="diag", random_state=0).fit(x)
    by_mean, by_deviation = fisher_vector(x[:99], gmm)[5:].reshape(2, 5, D)
    mixture = Codebook(np.float32(gmm.means_), priors=gmm.weights_, variances=gmm.covariances_)
    np.testing.assert_allclose(
        encode("fv", x[:99], mixture) / 99, np.c_[by_mean, -by_deviation], atol=1e-4
    )


def test_sparse_coding_among_thousands_of_atoms_agrees_with_lars(rng):
    atoms = rng.normal(size=(2000, 48)).astype(np.float32)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    x = rng.normal(size=(6, 48)).astype(np.float32)
    expected = [
        lars_path(atoms.T.astype(float), row.astype(float), alpha_min=0.5 / 48, method="lasso")[2][
            :, -1
        ]
        for row in x
    ]
    codes = ENCODERS["spc"](penalty=1.0).codes(Block(x, Codebook(atoms)))
    assert codes.nnz > 6 * 24  # more than one round's candidates
    np.testing.assert_allclose(codes.toarray(), expected, atol=2e-3)


@pytest.mark.parametrize("size", [1, 5, 8, 67, 1000])
def test_smallest_is_a_stable_sort(rng, size):
    values = rng.integers(-40, 40, (50, size)).astype(np.float32)
    assert (smallest(values, min(size, 6)) == np.argsort(values, kind="stable")[:, :6]).all()


@pytest.mark.parametrize(
    ("local", "k", "same"),
    [
        ("sa-k", 1, "vq"),
        ("vlad-k", 1, "vlad"),
        ("svc-k", 1, "svc"),
        ("sa-k", K, "sa"),
        ("vlad-k", K, "vlad-all"),
        ("svc-k", K, "svc-all"),
    ],
)
def test_k_neighbours_span_hard_to_global_assignment(video, local, k, same):
    codebook = codebook_for(local)
    np.testing.assert_allclose(
        encode(local, video, codebook, k=k), encode(same, video, codebook), atol=1e-5
    )


def test_a_shared_search_changes_no_result(video):
    encoders, codebook = (
        [ENCODERS[name]() for name in ("vq", "gsc", "sa-k", "llc", "vlad-all")],
        codebook_for("vq"),
    )
    alone = [accumulate([encoder], codebook, [video])[0] for encoder in encoders]
    np.testing.assert_equal(accumulate(encoders, codebook, [video]), alone)


def test_power_and_l2_give_hellingers_kernel(rng):
    """Eq. 34."""
    histograms = rng.poisson(2, (4, 50, 1)).astype(np.float32)
    rooted, shares = (
        Normalisation(0.5, norm="l2")(histograms),
        Normalisation(1, norm="l1")(histograms),
    )
    np.testing.assert_allclose(rooted @ rooted.T, np.sqrt(shares) @ np.sqrt(shares).T, rtol=1e-5)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("intra", [False, True])
@pytest.mark.parametrize("power", [0.3, 0.5, 1])
def test_normalisation_is_power_then_intra_then_global(rng, power, intra, norm):
    blocks = rng.normal(size=(3, 5, 4))
    p = np.sign(blocks) * np.abs(blocks) ** power
    p = (p / np.linalg.norm(p, axis=2, keepdims=True) if intra else p).reshape(3, 20)
    expected = p / np.linalg.norm(p, norm, axis=1, keepdims=True)
    np.testing.assert_allclose(Normalisation(power, intra, f"l{norm}")(blocks), expected, atol=1e-6)


def test_intra_normalisation_leaves_rounding_noise_at_zero():
    blocks = np.float32([[[300, -400], [3e-5, 1e-5], [0, 0], [0, 0.1]]])
    np.testing.assert_allclose(
        Normalisation(1, True)(blocks),
        np.array([[0.6, -0.8, 0, 0, 0, 0, 0, 1]]) / 2**0.5,
        atol=1e-6,
    )


@pytest.mark.parametrize("name", ENCODERS)
class TestEveryEncoder:
    def test_learns_in_a_pipeline(self, rng, name):
        labels = np.arange(40) % 2
        videos = [
            rng.normal(size=(rng.integers(40, 80), 8)) + 2.5 * label * np.eye(8)[0]
            for label in labels
        ]
        pipeline = clone(make_pipeline(BagOfWords(name, 12), LinearSVC()))
        assert pipeline.fit(videos[:20], labels[:20]).score(videos[20:], labels[20:]) >= 0.9

    def test_has_the_dimension_that_it_states(self, video, name):
        sizes = {"K": 1, "KD": D, "2KD": 2 * D, "K(1+D)": 1 + D, "K(1+C)": 1 + D}
        assert encode(name, video, codebook_for(name)).shape == (K, sizes[ENCODERS[name].dimension])

    def test_odd_videos_give_finite_vectors(self, rng, name):
        bag = BagOfWords(name, 6, pca=False).fit([rng.normal(size=(200, 4))])
        on_a_word = np.repeat(bag.codebook_.words[:1], 30, axis=0)
        empty, far, farther, same = bag.transform(
            [np.empty((0, 4)), np.full((2, 4), 1e4), np.full((1, 4), -1e8), on_a_word]
        )
        assert not empty.any()
        assert np.isfinite([far, farther, same]).all()

    def test_duplicates_that_leave_words_empty_give_finite_vectors(self, rng, name):
        descriptors = np.repeat([[0, 0, 0, 0], *rng.normal(size=(2, 4))], 20, axis=0)
        for pca in (False, 3):
            vectors = (
                BagOfWords(name, 8, pca=pca)
                .fit([descriptors])
                .transform([descriptors, rng.normal(size=(9, 4))])
            )
            assert np.isfinite(vectors).all()

    def test_one_word_is_enough(self, rng, name):
        assert np.isfinite(BagOfWords(name, 1).fit_transform([rng.normal(size=(50, 6))])).all()

    def test_bad_input_is_named(self, rng, name):
        x = rng.normal(size=(20, 4))
        with pytest.raises(
            InputError, match=r"50 words needs at least as many descriptors.*give 20"
        ):
            BagOfWords(name, 50).fit([x])
        with pytest.raises(InputError, match="no descriptors"):
            BagOfWords(name, 2).fit([x[:0]])
        bag = BagOfWords(name, 2).fit([x])
        for bad, message in (
            (x * np.nan, "NaN"),
            (x * 1e30, "no larger than"),
            (x[:, :3], "3 values, not 4"),
        ):
            with pytest.raises(ValueError, match=message):
                bag.transform([bad])


def test_half_precision_keeps_the_range_and_rounds_to_nearest(rng):
    values = np.float32([0, *(rng.normal(size=999) * 10.0 ** rng.integers(-20, 20, 999))])
    assert to_half(values).nbytes == values.nbytes / 2
    np.testing.assert_allclose(to_single(to_half(values)), values, rtol=2**-8)
