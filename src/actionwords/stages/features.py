"""Reading stored descriptors, such as HOG, from feature files for a job, video by video."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from actionwords.features.channel import Channel
from actionwords.features.shard import Shard
from actionwords.revisions.components import resolve
from actionwords.stages.progress import progress
from actionwords.stages.settings import Features
from actionwords.stages.videos import chosen, flat


def channel_of(features: Features) -> Channel:
    """Make the `Channel` object that reads a job's descriptors from feature files."""
    return Channel(
        features.columns,
        features.xyt,
        features.cap,
        features.mirror,
        match_first_level=features.match_first_level,
    )


def levels_of(features: Features, levels: list[Shard]) -> list[Shard]:
    """Select the feature files, one for each frame step, that the settings `features` ask for.

    A tracking pass that serves several experiments may yield more frame steps than one needs.
    """
    return levels[: len(features.tracking.steps)] if features.tracking else levels


def open_features(channels: Sequence[Features]) -> Iterator[tuple[str, list[Shard]]]:
    """Yield each video's key, and a list of the open files that hold its features.

    The list has one file for each frame step; a step of n uses every n-th frame.

    Args:
        channels: the descriptors to read. All must be of the same videos, and come from the same
            files or the same tracking pass.
    """
    videos, passes = (
        chosen(channels[0].videos),
        [channel.tracking for channel in channels if channel.tracking],
    )
    if passes:
        yield from resolve(passes[0].function.reference)(progress(flat(videos), "videos"), passes)
        return
    files = list(zip(videos.values(), channels[0].shards, strict=True))
    for members, steps in progress(files, "shards"):
        with ExitStack() as stack:
            levels = [stack.enter_context(Shard(step.path)) for step in steps]
            yield from ((video.key, levels) for video in members)
