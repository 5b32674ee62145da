"""Rule describe: one tracking pass over a shard, for any number of descriptors of volumes."""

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
    """Write a shard with the columns of all the settings, which agree in all else."""
    first = next(iter(batch.values()))
    extractor = first.extractor.build()
    own, fitted = _load(column for settings in batch.values() for column in settings.columns)
    with write_shard(output) as shard:
        for video in progress(flat(chosen(first.videos)), "videos"):
            clip = open_clip(video, first.step)
            add_described(shard, video.key, clip, extractor, own, fitted, first.cap)


def track(videos: Iterable[Video], passes: Sequence[Tracking]) -> Iterator[tuple[str, list[Shard]]]:
    """Each video's key and its shard at each frame step, kept on disk only until the next video.

    Args:
        passes: they differ only in their columns, and in how many of the steps they need.
    """
    extractor, cap = passes[0].extractor.build(), passes[0].cap
    own, fitted = _load(column for each in passes for column in each.columns)
    columns = {}
    for step in max((each.steps for each in passes), key=len):
        names = {column.name for each in passes if step in each.steps for column in each.columns}
        columns[step] = [n for n in own if n in names], {n: fitted[n] for n in fitted if n in names}
    for video in videos:

        def write(shard: Writer, step: int, video: Video = video) -> None:
            add_described(shard, video.key, open_clip(video, step), extractor, *columns[step], cap)

        with temporary_shards(columns, write) as levels:
            yield video.key, levels


def _load(columns: Iterable[Column]) -> tuple[list[str], dict[str, Descriptor]]:
    """The names of the extractor's own columns, and the other columns' descriptors."""
    distinct, fitted = {column.name: column for column in columns}, {}
    for name, column in distinct.items():
        if column.descriptor:
            fitted[name] = column.descriptor.build()
        if column.network:
            with Archive(column.network.path, "learn") as archive:
                fitted[name].restore(archive.group())
    return sorted(distinct.keys() - fitted.keys()), fitted
