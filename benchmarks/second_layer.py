"""Measure whether ConvISA's second layer reaches the codebook, and what it does to the scores.

    python benchmarks/second_layer.py VOLUMES.npz SAMPLE.npz LOP.npz LOF.npz

VOLUMES.npz comes from training_volumes.py, and holds training clips only. The networks are files
under results/learn/, and SAMPLE.npz is the file under results/sample/ that they learned from.
A clip's volumes pass through layer 1 once, and all readings of the descriptor share that pass.
Vocabularies are fitted without labels on all the clips, and the SVMs are cross-validated over the
clips' groups.
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from training_volumes import clips_with_volumes, read_volumes

from actionwords import LOF, LOP, BagOfWords
from actionwords.classify.svm import fit_svms
from actionwords.encoding.pca import Projection
from actionwords.evaluation.bootstrap import Bootstrap
from actionwords.evaluation.inner_folds import inner_folds
from actionwords.evaluation.metrics import accuracy, mean_average_precision
from actionwords.features.shard import Shard
from actionwords.learning.convisa import GROUP
from actionwords.learning.isa import ISA, activate
from actionwords.stages.learn import StoredVolumes
from actionwords.support.storage import Archive

SEEDS = (0, 1, 2)  # of the vocabularies and the random layer
WORDS, FOLDS = 64, 5
OURS = "whitened"


def whitened_inputs(network, chunks):
    """Compute layer 2's whitened inputs, (n, size), for each chunk of volumes."""
    return [network.convolve(chunk) @ network.whitening_ + network.offset_ for chunk in chunks]


def readings(network, inputs, training_inputs, seed):
    """Compute each reading of the descriptor from layer 2's whitened inputs.

    Every scaling is fitted on the network's training inputs, like the network's own.
    """
    half = network.size // 2
    learned = activate(inputs @ network.rotation_.T, GROUP)
    deviations = activate(training_inputs @ network.rotation_.T, GROUP).std(axis=0)
    random_layer = ISA(GROUP, steps=0, random_state=seed).fit(training_inputs)
    random = random_layer.transform(inputs)
    outputs = {
        "unscaled": learned,
        "unscaled, random": random,
        "standardised": learned / deviations,
        OURS: learned @ network.output_whitening_ + network.output_offset_,
        f"{OURS}, random": Projection.fit(random_layer.transform(training_inputs), half)(random),
    }
    return {reading: np.hstack([first, inputs[:, :half]]) for reading, first in outputs.items()}


def canonical_correlation(first, second):
    """Compute the mean canonical correlation between two descriptions (n, D) of n samples."""
    first, second = (np.linalg.qr(rows - rows.mean(axis=0))[0] for rows in (first, second))
    return np.linalg.svd(first.T @ second, compute_uv=False).mean()


def reach(descriptors):
    """Measure, for each reading, how much of layer 2 is left after PCA."""
    projected, measures = {}, {}
    for reading, rows in descriptors.items():
        pca = Projection.fit(rows, whiten=False)
        projected[reading], weights = pca(rows), pca.matrix**2
        measures[reading] = {"share, %": 100 * weights[: len(weights) // 2].sum() / weights.sum()}
    for reading, rows in projected.items():
        if (control := projected.get(f"{reading}, random")) is not None:
            measures[reading]["correlation with random"] = canonical_correlation(rows, control)
    return measures


def cross_validate(clips, truth, groups, seed):
    """Score every clip, (clips, classes), by SVMs that were trained on the other groups."""
    vectors = BagOfWords("fv", WORDS, random_state=seed).fit_transform(clips)
    gram, scores = vectors @ vectors.T, np.zeros(truth.shape)
    for held_out in inner_folds(truth, groups, FOLDS):
        training = np.setdiff1d(np.arange(len(truth)), held_out)
        svms = fit_svms(gram[np.ix_(training, training)], truth[training], 100)
        scores[held_out] = svms.scores(gram[np.ix_(held_out, training)])
    return scores


def compare(network, shard, sample):
    """Tabulate the readings of one network, as means over the seeds."""
    keys = clips_with_volumes(shard)
    truth = pd.get_dummies([shard.videos[key]["label"] for key in keys]).to_numpy()
    groups = np.array([shard.videos[key]["group"] for key in keys])
    inputs = whitened_inputs(network, (read_volumes(shard, key, network.stream) for key in keys))
    training_inputs = np.vstack(whitened_inputs(network, StoredVolumes(sample, network.stream)))
    ends = np.cumsum([len(clip) for clip in inputs])[:-1]
    measures, scores = [], defaultdict(list)
    for seed in SEEDS:
        descriptors = readings(network, np.vstack(inputs), training_inputs, seed)
        measures.append(pd.DataFrame(reach(descriptors)).T)
        for reading, rows in descriptors.items():
            scores[reading].append(cross_validate(np.split(rows, ends), truth, groups, seed))

    table = (sum(measures) / len(SEEDS)).round(4)
    bootstrap = Bootstrap(groups, np.arange(len(keys)), seed=0)
    weights = np.vstack([np.ones(len(keys)), bootstrap.weights])  # first the clips as they are
    for name, metric in {"accuracy": accuracy, "mAP": mean_average_precision}.items():
        values = {
            reading: np.array([metric(seeded, truth, weights) for seeded in by_seed])
            for reading, by_seed in scores.items()
        }
        for reading, value in values.items():
            table.loc[reading, name] = value[:, 0].mean().round(1)
            lead = value - values[OURS]
            draws = bootstrap.difference(bootstrap.draws(lead[:, 0], lead[:, 1:]), name)
            interval = "{:+.1f} to {:+.1f}".format(*bootstrap.interval(draws))
            table.loc[reading, f"{name} less ours"] = interval if reading != OURS else ""
    return table


def main(volumes_file, sample_file, *network_files):
    with Shard(volumes_file) as shard, Archive(sample_file, "volumes") as sample:
        print(f"{len(clips_with_volumes(shard))} of {len(shard.videos)} clips have trajectories.")
        for network, file in zip((LOP(), LOF()), network_files, strict=True):
            with Archive(file, "learn") as archive:
                table = compare(network.restore(archive.group()), shard, sample)
            print(network.name, table.to_string(na_rep=""), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
