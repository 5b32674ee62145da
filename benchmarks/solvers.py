"""Measure how far the solvers stop from a converged solution, on real descriptors.

    python benchmarks/solvers.py results/download/jhmdb-KEY.json results/extract/idt-step1-*

It uses 100 HOF descriptors from each video that trains in all folds, once whitened and once as
they are. Codebooks learn from half of those videos. Their objective is given for that half and
for the other, and the mAP is that of 5-fold cross-validation over both.
"""

import sys
from unittest.mock import patch

import numpy as np
from penalties import quality
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from actionwords.classify.svm import fit_svms, spread
from actionwords.datasets.manifest import Manifest
from actionwords.encoding import gmm
from actionwords.encoding.bag import BagOfWords
from actionwords.encoding.block import Block, blocks
from actionwords.encoding.codebook import fit_codebook
from actionwords.encoding.dictionary import PASSES, fit_dictionary
from actionwords.encoding.kmeans import ITERATIONS, fit_kmeans
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.encoding.registry import ENCODERS
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.features.channel import Channel
from actionwords.features.shard import Shard

OBJECTIVES = {
    "vlad": lambda block: np.square(block.offsets(1)).sum(),
    "fv": lambda block: -block.posteriors()[1].sum(),
    "omp": lambda block: np.square(block.x - ENCODERS["omp"]().codes(block) @ block.words).sum(),
}


def codebooks(sample, seed):
    """Yield each encoder's codebook as shipped, and after many more iterations."""
    for iterations in (ITERATIONS, 1000):
        yield "vlad", f"k-means, up to {iterations}", fit_kmeans(sample, 64, seed, iterations)
    yield "fv", "EM, as shipped", (mixture := gmm.fit_gmm(sample, 64, seed))
    with patch.object(gmm, "TOLERANCE", 1e-5):
        yield "fv", "EM, up to 300 more", gmm.improve(mixture, sample, 300)
    for passes in (PASSES, 40):
        yield "omp", f"dictionary, {passes} passes", fit_dictionary(sample, 256, seed, passes)


def lasso_violation(name, sample, x):
    """Return the worst violation of the optimality conditions, as a share of the penalty."""
    encoder = ENCODERS[name]()
    block = Block(x, fit_codebook(encoder.codebook, sample, 2000, 0))
    codes, words = encoder.codes(block).toarray().astype(float), block.words.astype(float)
    penalty = np.full(codes.shape, encoder.penalty * block.codebook.spread)
    pull = 2 * (x - codes @ words) @ words.T
    if name == "lcc":
        penalty *= np.array([np.linalg.norm(words - row, axis=1) for row in x])
        largest = np.abs(codes).argmax(axis=1)[:, None]
        pull -= np.take_along_axis(pull - penalty * np.sign(codes), largest, 1)
    excess = np.where(codes, np.abs(pull - penalty * np.sign(codes)), np.abs(pull) - penalty)
    return (excess / penalty).max()


def compare_svms(videos, truth):
    """Print the SVM's error as a share of its scores' deviation, and the mAP at each cost."""
    for name, words in (("fv", 64), ("vq", 2000)):
        bag = BagOfWords(name, words).fit(videos[::2])
        for bag.norm in ("l1", "l2"):
            vectors = bag.transform(videos)
            gram = (vectors @ vectors.T).astype(float)
            known, unknown, scale = gram[::2, ::2], gram[1::2, ::2], spread(gram)
            svm = SVC(C=100, kernel="precomputed", tol=1e-9)
            exact = np.transpose(
                [svm.fit(known, column).decision_function(unknown) for column in truth[::2].T]
            )
            error = np.abs(fit_svms(known, truth[::2], 100).scores(unknown) - exact) / exact.std(0)
            by_cost = ", ".join(
                f"{cost:g}: {quality(vectors * (cost / 100 / scale) ** 0.5, truth):.1f}"
                for cost in np.logspace(-3, 4, 8)
            )
            print(f"{name}, {bag.norm}: spread {scale:.1g}, error {error.max():.1g}; {by_cost}")


def main(manifest, *files):
    data, channel = Manifest.load(manifest), Channel(["hof"], cap=100)
    shards = {key: shard for shard in map(Shard, files) for key in shard.videos}
    training = data.never_tested(range(len(data.folds)))
    videos = [
        np.vstack([np.empty((0, 108), np.float32), *channel.rows([shards[key]], key)])
        for key in (data.videos[i].key for i in training)
    ]
    halves = np.vstack(videos[::2]), np.vstack(videos[1::2])
    ours = Projection.fit(halves[0])(halves[1])
    exact = PCA(54, whiten=True, svd_solver="full").fit(halves[0].astype(float))
    print(
        f"{len(videos)} videos; PCA errs by {np.abs(ours - exact.transform(halves[1])).max():.1g}"
    )
    compare_svms(videos, data.truth[training])
    for whitened in (True, False):
        projection = Projection.fit(halves[0], whitened)
        sample, unseen = map(projection, halves)
        for name in ("spc", "lcc"):
            violation = lasso_violation(name, sample[::2], unseen[::100])
            print(f"{whitened=}, {name}: violation {violation:.1g}")
        for seed in range(3):
            for name, title, codebook in codebooks(sample, seed):
                seen, other = (
                    sum(map(OBJECTIVES[name], blocks(x, codebook))) / len(x)
                    for x in (sample, unseen)
                )
                encode = Representation(
                    Vocabulary(projection, codebook), ENCODERS[name](), "sum", Normalisation()
                )
                score = quality(np.stack([encode([v]) for v in videos]), data.truth[training])
                figures = f"objective {seen:.4g}, unseen {other:.4g}, mAP {score:.1f}"
                print(f"{whitened=}, {seed=}, {title}: {figures}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
