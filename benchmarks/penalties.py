"""Chooses the constants that Peng et al. leave open, on training videos alone.

    python benchmarks/penalties.py results/download/csv-KEY.json results/extract/idt-step1-*

It cross-validates within the training videos of the set's first fold, on 150 HOF descriptors
of each. Folds are runs of names, which keeps most clips of one recording together.
"""

import sys

import numpy as np
from sklearn.model_selection import StratifiedKFold

from actionwords.classify.svm import fit_svms
from actionwords.datasets.manifest import Manifest
from actionwords.encoding.bag import BagOfWords
from actionwords.encoding.sparse import LCC, LTC, SPC
from actionwords.evaluation.metrics import mean_average_precision
from actionwords.features.channel import Channel
from actionwords.features.shard import Shard

CANDIDATES = [
    (1000, [SPC(penalty) for penalty in (2.0, 4.0, 6.0, 8.0)]),
    (1000, [LCC(penalty) for penalty in (1.0, 4.0, 16.0)]),
    (64, [LTC(4.0, *each) for each in ((16, 0.1), (32, 0.1), (54, 0.1), (32, 1.0))]),
]


def quality(vectors, truth):
    gram, scores = vectors @ vectors.T, np.zeros(truth.shape)
    for a, b in StratifiedKFold(5).split(truth, truth.argmax(axis=1)):
        scores[b] = fit_svms(gram[np.ix_(a, a)], truth[a], 100).scores(gram[np.ix_(b, a)])
    return mean_average_precision(scores, truth).item()


def main(manifest, *files):
    data, channel = Manifest.load(manifest), Channel(["hof"], cap=150)
    shards = {key: shard for shard in map(Shard, files) for key in shard.videos}
    keys = [data.videos[i].key for i in data.folds[0].train]
    videos = [
        np.vstack([np.empty((0, 108)), *(part for part, _ in channel.read([shards[k]], k))])
        for k in keys
    ]
    for words, encoders in CANDIDATES:
        bag = BagOfWords(encoders[0], words, codebook_samples=40_000).fit(videos)
        for bag.encoder_ in encoders:  # they can share the codebook
            value = quality(bag.transform(videos), data.truth[data.folds[0].train])
            print(f"{bag.encoder_}, {words} words: mAP {value:.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
