"""Encoders and the mixture against their peers: python benchmarks/encoders.py FOLDER_OF_VIDEOS.

It needs the extra `benchmarks`, and VLFeat's library (libvlfeat-dev on Debian).
"""

import ctypes
import ctypes.util
import sys
import warnings

import faiss
import numpy as np
from descriptors import trajectories, whitened
from skimage.feature import fisher_vector
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_info
from timing import cpu_seconds, in_turns

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import accumulate
from actionwords.encoding.fisher import FV
from actionwords.encoding.gmm import improve
from actionwords.encoding.kmeans import fit_kmeans
from actionwords.encoding.registry import SHARED_SEARCHES

SAMPLES, HELD_OUT = 256_000, 20_000  # the second is also about one video's worth
GAUSSIANS, WORDS = 256, 8000
STEPS = 10  # of scikit-learn's EM


def likelihood(mixture, x):
    return np.concatenate([block.posteriors()[1] for block in blocks(x, mixture)]).mean()


def mixture(sample, held_out):
    """Both start from one k-means. Ours runs until it is as likely on held-out descriptors."""
    words = fit_kmeans(sample, GAUSSIANS, 0, 3).words
    start = Codebook(words, priors=np.full(GAUSSIANS, 1 / GAUSSIANS), variances=np.ones_like(words))
    theirs = GaussianMixture(
        GAUSSIANS,
        covariance_type="diag",
        max_iter=STEPS,
        init_params="random_from_data",  # overridden below, and cheaper than its k-means
        weights_init=start.priors,
        means_init=words,
        precisions_init=start.variances,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer = cpu_seconds(theirs.fit, sample)
    goal = theirs.score(held_out)
    ours, steps = improve(start, sample, STEPS - 1), STEPS - 1
    while likelihood(ours, held_out) < goal - 1e-3:  # both stop at that gain
        if steps == 3 * STEPS:
            raise SystemExit("Our EM did not reach scikit-learn's likelihood.")
        ours, steps = improve(ours, sample, 1), steps + 1
    seconds = cpu_seconds(improve, start, sample, steps)
    print(
        f"GMM: {steps} steps in {seconds:.1f} s to {likelihood(ours, held_out):.3f}; scikit-learn "
        f"{theirs.n_iter_} in {peer:.1f} s to {goal:.3f}: {peer / seconds:.1f} times faster"
    )
    return theirs


def vlfeat(x, gmm):
    """vl_fisher_encode, which is as fast as it gets with no flags."""
    library = ctypes.CDLL(ctypes.util.find_library("vl"))
    size, (words, dimension) = ctypes.c_uint64, gmm.words.shape
    out = np.empty((2, words, dimension), np.float32)
    means, variances, priors, data, target = (
        ctypes.c_void_p(each.ctypes.data) for each in (gmm.words, gmm.variances, gmm.priors, x, out)
    )
    library.vl_set_num_threads(size(1))
    library.vl_fisher_encode(
        target, 1, means, size(dimension), size(words), variances, priors, data, size(len(x)), 0
    )
    return np.hstack(out) * len(x)


def fisher(x, fitted):
    parts = fitted.means_, np.ones(()), fitted.weights_, fitted.covariances_
    gmm = Codebook(*(part.astype(np.float32) for part in parts))
    ours = accumulate([FV()], gmm, [x])[0]["sum"]
    error = np.linalg.norm(ours - vlfeat(x, gmm)) / np.linalg.norm(ours)
    seconds, *peers = in_turns(
        lambda: accumulate([FV()], gmm, [x]),
        lambda: fisher_vector(x, fitted),
        lambda: vlfeat(x, gmm),
    )
    print(
        f"FV: {1e6 * seconds / len(x):.2f} microseconds a descriptor: {peers[0] / seconds:.1f} "
        f"times faster than scikit-image, {peers[1] / seconds:.1f} than VLFeat, from which it "
        f"differs by {error:.0e}"
    )


def votes(x, words):
    codebook, index = Codebook(words), faiss.IndexFlatL2(words.shape[1])
    index.add(words)
    faiss.omp_set_num_threads(1)
    out = np.empty((1000, len(words)), np.float32)
    seconds, bare, search = in_turns(
        lambda: accumulate(SHARED_SEARCHES["votes"], codebook, [x]),
        lambda: [np.matmul(part, words.T, out=out) for part in np.split(x, len(x) // len(out))],
        lambda: index.search(x, 5),
        repeats=3,
    )
    print(
        f"VQ, SA-k and LLC: {1e6 * seconds / len(x):.0f} microseconds a descriptor, "
        f"{seconds / bare:.2f} times the bare product; faiss's search alone {search / bare:.2f}"
    )


def main(folder):
    joined = trajectories(folder, SAMPLES + HELD_OUT)
    print(
        "BLAS:",
        *(pool.get("architecture") for pool in threadpool_info() if "blas" in pool["user_api"]),
    )
    sample, held_out = np.split(whitened(joined[:, :96]), [SAMPLES])  # HOG
    fisher(held_out, mixture(sample, held_out))
    words, x = np.split(whitened(joined[: WORDS + HELD_OUT]), [WORDS])
    votes(x, words)


if __name__ == "__main__":
    main(*sys.argv[1:])
