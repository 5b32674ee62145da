"""Real descriptors for the benchmarks."""

from pathlib import Path

import numpy as np

from actionwords.datasets.own.folders import videos_under
from actionwords.encoding.pca import Projection
from actionwords.features.idt.trajectories import ImprovedTrajectories
from actionwords.video.clip import Clip

HISTOGRAMS = ("hog", "hof", "mbhx", "mbhy")


def trajectories(folder, count):
    """The four histograms of that many trajectories, shuffled, from videos in a seeded order."""
    rng, rows = np.random.default_rng(0), []
    for video in rng.permutation(sorted(videos_under(Path(folder)))):
        found = ImprovedTrajectories().extract(Clip(video))
        rows.append(np.hstack([found[name] for name in HISTOGRAMS]))
        if sum(map(len, rows)) >= count:
            return rng.permutation(np.concatenate(rows))[:count]
    raise SystemExit(f"{folder} gives {sum(map(len, rows)):,} trajectories; {count:,} are needed.")


def whitened(descriptors):
    """At the sizes of Peng et al."""
    return Projection.fit(descriptors)(descriptors)
