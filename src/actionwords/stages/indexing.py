"""Rule indexing: store a compact feature vector for each five-frame time step of recordings."""

from dataclasses import replace
from pathlib import Path

from actionwords.encoding.pca import Projection
from actionwords.features.pieces import STEP
from actionwords.features.shard import Shard
from actionwords.index.stored import (
    add_index,
    in_float32,
    index_of_scenes,
    index_vectors,
    write_indexes,
)
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Indexing
from actionwords.stages.videos import chosen, flat
from actionwords.stages.views import open_views
from actionwords.support.storage import Archive


def run(output: Path, settings: Indexing) -> None:
    """Write the recordings' indexes, which hold a compact feature vector for each time step.

    No labels are used. docs/formats.md describes the file.
    """
    with Archive(settings.axes.path, "axes") as archive:
        numbers = range(len(settings.views))
        axes = in_float32({view: Projection(**archive.group(f"{view}/")) for view in numbers})
    frames = sum(video.frames for video in flat(chosen(settings.scenes.videos)))
    advance = Progress(frames // STEP, "steps").advance
    with write_indexes(output) as file:
        for place, video, views in open_views(settings.views):
            sources = [view.channels[0].features for view in views]
            with Shard(settings.scenes.shards[place][0].path) as scenes:
                index = index_of_scenes(sources[0].times, scenes, video.key)
            vectors = index_vectors(dict(enumerate(views)), axes, advance)
            add_index(file, video.key, replace(index, vectors=vectors))
            file.header.setdefault("counts", {})[video.key] = max(s.counts for s in sources)
