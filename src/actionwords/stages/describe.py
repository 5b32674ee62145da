"""Rule describe: compute any number of learned descriptors in one tracking pass over a shard."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.features.shard import Shard, temporary_shards, write_shard
from actionwords.learning.described import add_described
from actionwords.learning.descriptor import Descriptor
from actionwords.stages.clips import open_clip
from actionwords.stages.progress import progress
from actionwords.stages.settings import Column, Describe, Tracking
from actionwords.stages.videos import chosen, flat
from actionwords.support.storage import Archive, Writer


def run(output: Path, batch: Mapping[str, Describe]) -> None:
    """Write one shard with the columns of all the settings, which differ only in their columns."""
    first = next(iter(batch.values()))
    extractor = first.extractor.build()
    plain, fitted = _load(column for settings in batch.values() for column in settings.columns)
    with write_shard(output) as shard:
        for video in progress(flat(chosen(first.videos)), "videos"):
            clip = open_clip(video, first.step)
            add_described(shard, video.key, clip, extractor, plain, fitted, first.cap)


def track(videos: Iterable[Video], passes: Sequence[Tracking]) -> Iterator[tuple[str, list[Shard]]]:
    """Track each video, and yield its key and a temporary shard for each frame step.

    The shards stay on disk only until the next video is tracked.

    Args:
        passes: the passes that are served. They differ only in their columns and frame steps.
    """
    extractor, cap = passes[0].extractor.build(), passes[0].cap
    plain, fitted = _load(column for tracking in passes for column in tracking.columns)
    columns = {}
    for step in max((tracking.steps for tracking in passes), key=len):
        names = {
            column.name
            for tracking in passes
            if step in tracking.steps
            for column in tracking.columns
        }
        columns[step] = (
            [n for n in plain if n in names],
            {n: fitted[n] for n in fitted if n in names},
        )
    for video in videos:

        def write(shard: Writer, step: int, video: Video = video) -> None:
            add_described(shard, video.key, open_clip(video, step), extractor, *columns[step], cap)

        with temporary_shards(columns, write) as levels:
            yield video.key, levels


def _load(columns: Iterable[Column]) -> tuple[list[str], dict[str, Descriptor]]:
    """List the extractor's own columns by name, and load the learned descriptors of the others."""
    distinct, fitted = {column.name: column for column in columns}, {}
    for name, column in distinct.items():
        if column.descriptor:
            fitted[name] = column.descriptor.build()
        if column.network:
            with Archive(column.network.path, "learn") as archive:
                fitted[name].restore(archive.group())
    return sorted(distinct.keys() - fitted.keys()), fitted
