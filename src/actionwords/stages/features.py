"""The descriptors that a job's settings name, video by video."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from actionwords.components import resolve
from actionwords.features.channel import Channel
from actionwords.features.shard import Shard
from actionwords.stages.progress import progress
from actionwords.stages.settings import Features
from actionwords.stages.videos import chosen, flat


def channel_of(features: Features) -> Channel:
    """What reads them from shards."""
    return Channel(
        features.columns, features.xyt, features.cap, features.mirror, features.cap_first_level
    )


def levels_of(features: Features, levels: list[Shard]) -> list[Shard]:
    """Those of a pass's levels that one of its channels reads."""
    return levels[: len(features.tracking.steps)] if features.tracking else levels


def open_features(channels: Sequence[Features]) -> Iterator[tuple[str, list[Shard]]]:
    """Each video's key, and its shard at each frame step.

    Args:
        channels: of the same videos. Several must share a tracking pass.
    """
    videos, passes = (
        chosen(channels[0].videos),
        [each.tracking for each in channels if each.tracking],
    )
    if passes:
        yield from resolve(passes[0].function.reference)(progress(flat(videos), "videos"), passes)
        return
    files = list(zip(videos.values(), channels[0].shards, strict=True))
    for members, steps in progress(files, "shards"):
        with ExitStack() as stack:
            levels = [stack.enter_context(Shard(each.path)) for each in steps]
            yield from ((video.key, levels) for video in members)
