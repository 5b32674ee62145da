"""Listing the videos that a workflow job must process, by feature file or as one sorted list."""

from actionwords.datasets.manifest import Manifest, Video
from actionwords.datasets.selection import contents, select
from actionwords.errors import InputError
from actionwords.stages.settings import Videos


def chosen(videos: Videos) -> dict[int, list[Video]]:
    """Give a job's videos by the number of their shard (feature file), each list sorted by key."""
    manifest = Manifest.load(videos.manifest.path)
    by_shard = select(manifest, videos.shards, videos.part, videos.folds, videos.keys)
    if contents(flat(by_shard)) != videos.contents:
        raise InputError(
            f"The data set's manifest {videos.manifest.path} changed during the run. "
            "Run the same command again."
        )
    return by_shard


def flat(shards: dict[int, list[Video]]) -> list[Video]:
    """Join the videos of all shards (feature files) into one list, sorted by the videos' keys."""
    return sorted((video for members in shards.values() for video in members), key=lambda v: v.key)
