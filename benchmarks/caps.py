"""What a cap on a video's descriptors loses: python benchmarks/caps.py VIDEOS.csv LOP.npz LOF.npz.

The networks are files under results/learn/, from other videos. Each cap is drawn several times,
under one vocabulary of each half of the groups, and scored by SVMs that leave out one group.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from actionwords import LOF, LOP, BagOfWords, Clip, ImprovedTrajectories
from actionwords.classify.svm import fit_svms
from actionwords.evaluation.metrics import accuracy, mean_average_precision
from actionwords.features.extractor import concatenate
from actionwords.features.shard import Shard, dequantise, write_shard
from actionwords.learning.described import add_described
from actionwords.support.storage import Archive, temporary_folder

CAPS, DRAWS, WORDS = (250, 500, 1000, 2000, 4000, 8000), 3, 256


def learned(paths, files):
    """By name, each video's descriptors."""
    networks = {}
    for network, file in zip((LOP(), LOF()), files, strict=True):
        with Archive(file, "learn") as archive:
            networks[network.name] = network.restore(archive.group())
    with temporary_folder() as folder:
        with write_shard(folder / "a.npz") as shard:
            for i, path in enumerate(paths):
                idt = ImprovedTrajectories()
                add_described(shard, str(i), Clip(path), idt, [], networks, None)
        with Shard(folder / "a.npz") as shard:
            videos = [concatenate(list(shard.chunks(key, networks))) for key in shard.videos]
    return {name: [each[name] for each in videos] for name in networks}


def hand_crafted(paths):
    names, idt = ImprovedTrajectories.histograms, ImprovedTrajectories()
    rows = (idt.extract(path) for path in paths)
    videos = [{name: np.rint(255 * each[name]).astype(np.uint8) for name in names} for each in rows]
    return {name: [each[name] for each in videos] for name in names}


def curve(channels, truth, groups):
    """By cap, and None for all: accuracy and mAP, as means over the draws."""
    names, rng = np.unique(groups), np.random.default_rng(0)
    counts = [len(each) for each in next(iter(channels.values()))]
    caps = [cap for cap in CAPS for _ in range(DRAWS) if cap < max(counts)]
    drawn = [[rng.permutation(n)[:cap] for n in counts] for cap in [*caps, None]]
    scores = np.zeros((len(drawn), *truth.shape))
    for tested in (names[::2], names[1::2]):
        grams = np.zeros((len(drawn), len(truth), len(truth)))
        for videos in channels.values():
            training = [
                dequantise(videos[i][drawn[-2][i]])
                for i in np.flatnonzero(~np.isin(groups, tested))
            ]
            bag = BagOfWords("fv", WORDS, codebook_samples=64_000).fit(training)
            for gram, rows in zip(grams, drawn, strict=True):
                vectors = bag.transform(dequantise(v[r]) for v, r in zip(videos, rows, strict=True))
                gram += vectors @ vectors.T / len(channels)
        for gram, own in zip(grams, scores, strict=True):
            for test in (groups == name for name in tested):
                svms = fit_svms(gram[np.ix_(~test, ~test)], truth[~test], 100)
                own[test] = svms.scores(gram[np.ix_(test, ~test)])
    rows = [[accuracy(each, truth)[0], mean_average_precision(each, truth)[0]] for each in scores]
    table = pd.DataFrame(
        rows, [*map(str, caps), f"all ({np.mean(counts):.0f})"], ["accuracy", "mAP"]
    )
    return table.groupby(level=0, sort=False).mean().round(1)


def main(videos, *networks):
    cv2.setNumThreads(1)
    table = pd.read_csv(videos, dtype=str)
    paths = [Path(videos).parent / path for path in table["path"]]
    truth, groups = pd.get_dummies(table["label"]).to_numpy(), table["group"].to_numpy()
    print("Hand-crafted", curve(hand_crafted(paths), truth, groups), sep="\n", flush=True)
    print("Learned", curve(learned(paths, networks), truth, groups), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
