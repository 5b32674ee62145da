"""Rule export: write every video's feature vector to a file that other tools can read."""

from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_vectors
from actionwords.datasets.manifest import Manifest
from actionwords.stages.pool import read_vectors
from actionwords.stages.settings import Export
from actionwords.support.storage import write_archive


def run(output: Path, settings: Export) -> None:
    """Write the videos' vectors, paths, labels and groups, as docs/formats.md describes them."""
    data = Manifest.load(settings.manifest.path)
    channels = [read_vectors(channel)[0][data.rows] for channel in settings.channels]
    with write_archive(output, "vectors") as archive:
        archive.add(
            {
                "vectors": fuse_vectors(channels, settings.channels[0].normalisation.order),
                "paths": np.array([video.id for video in data.videos]),
                "labels": np.array(["|".join(video.labels) for video in data.videos]),
                "groups": np.array([video.group or "" for video in data.videos]),
                "classes": np.array(data.classes),
                "truth": data.truth,
            }
        )
