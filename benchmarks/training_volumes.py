"""Store real volumes for the benchmarks of ConvISA.

    python benchmarks/training_volumes.py MANIFEST.json VOLUMES.npz

The manifest is a data set's file under results/download/. Only the clips that train in every fold
are read, so no test video takes part. Each clip is tracked once, and each volume takes 92 kB.
"""

import sys

import cv2
import numpy as np

from actionwords import Descriptor, ImprovedTrajectories
from actionwords.datasets.manifest import Manifest
from actionwords.features.shard import Shard, write_shard
from actionwords.learning.described import add_described
from actionwords.stages.clips import open_clip

VOLUMES_PER_CLIP = 150


class Grey(Descriptor):
    """A descriptor that keeps the whole volume of grey values."""

    name = stream = "grey"

    def transform(self, volumes):
        return volumes.reshape(len(volumes), -1)


class Flow(Grey):
    """A descriptor that keeps the whole volume of optical flow."""

    name = stream = "flow"


def read_volumes(shard: Shard, key, stream):
    """Read one clip's volumes, (n, channels, 15, 32, 32)."""
    [chunk] = shard.chunks(key, [stream])
    return np.float32(chunk[stream]).reshape(len(chunk[stream]), -1, 15, 32, 32)


def clips_with_volumes(shard: Shard):
    """List the keys of the clips that have at least one trajectory."""
    return [key for key, entry in shard.videos.items() if entry["found"]]


def draw_volumes(shard: Shard, stream, count, rng):
    """Draw about `count` volumes, the same share from each clip, in chunks that `fit` accepts."""
    share = count / sum(sum(entry["chunks"]) for entry in shard.videos.values())
    clips = (read_volumes(shard, key, stream) for key in clips_with_volumes(shard))
    chunks = [volumes[rng.random(len(volumes)) < share] for volumes in clips]
    return [chunk for chunk in chunks if len(chunk)]


def main(manifest_file, output):
    cv2.setNumThreads(1)
    manifest, extractor = Manifest.load(manifest_file), ImprovedTrajectories()
    streams = {"grey": Grey(), "flow": Flow()}
    with write_shard(output) as shard:
        for index in manifest.never_tested(range(len(manifest.folds))):
            video = manifest.videos[index]
            clip = open_clip(video)
            add_described(shard, str(index), clip, extractor, [], streams, VOLUMES_PER_CLIP)
            shard.header["videos"][str(index)] |= {
                "label": video.labels[0],
                "group": int(manifest.units[index]),
            }


if __name__ == "__main__":
    main(*sys.argv[1:])
