"""Rule export: every video's vector, for other tools."""

from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_vectors
from actionwords.datasets.manifest import Manifest
from actionwords.stages.pool import read_vectors
from actionwords.stages.settings import Export
from actionwords.support.storage import write_archive


def run(output: Path, settings: Export) -> None:
    """Write the arrays that docs/formats.md lists."""
    data = Manifest.load(settings.manifest.path)
    channels = [read_vectors(each)[0][data.rows] for each in settings.channels]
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
