"""Rule describe: compute learned descriptors, such as LOP and LOF, while tracking videos once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.features.shard import Shard, temporary_shards, write_shard
from actionwords.learning.described import Sampler, add_described
from actionwords.learning.descriptor import Descriptor
from actionwords.stages.clips import open_clip
from actionwords.stages.progress import progress
from actionwords.stages.settings import Column, Describe, Tracking
from actionwords.stages.videos import chosen, flat
from actionwords.support.storage import Archive, Writer


def run(output: Path, batch: Mapping[str, Describe]) -> None:
    """Track some videos once, and write one feature file with all the requested descriptors.

    The settings in the batch differ only in their `columns`, the descriptors that they ask for.
    """
    first = next(iter(batch.values()))
    extractor = first.extractor.build()
    plain, fitted = _load(column for settings in batch.values() for column in settings.columns)
    with write_shard(output) as shard:
        for video in progress(flat(chosen(first.videos)), "videos"):
            clip = open_clip(video, first.step)
            add_described(shard, video.key, clip, extractor, plain, fitted, first.cap)


def track(videos: Iterable[Video], passes: Sequence[Tracking]) -> Iterator[tuple[str, list[Shard]]]:
    """Track each video, and yield its key and a list of temporary feature files.

    The list has one file for each frame step; a step of n uses every n-th frame. The files stay on
    disk only until the next video is tracked.

    Args:
        passes: the requests to serve. They differ only in their descriptors and frame steps.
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

    def write(video: Video, sampler: Sampler, shards: list[Writer], step: int) -> None:
        clip = open_clip(video, step)
        add_described(shards[0], video.key, clip, extractor, *columns[step], cap, sampler)

    for video in videos:
        # The cap holds for all frame steps together, so they share one sampler.
        with temporary_shards(columns, partial(write, video, Sampler(cap))) as [levels]:
            yield video.key, levels


def _load(columns: Iterable[Column]) -> tuple[list[str], dict[str, Descriptor]]:
    """Separate hand-crafted descriptors from learned ones, and load the learned ones' weights.

    Return the sorted names of the hand-crafted descriptors, and the learned descriptors by name.
    """
    distinct, fitted = {column.name: column for column in columns}, {}
    for name, column in distinct.items():
        if column.descriptor:
            fitted[name] = column.descriptor.build()
        if column.network:
            with Archive(column.network.path, "learn") as archive:
                fitted[name].restore(archive.group())
    return sorted(distinct.keys() - fitted.keys()), fitted
