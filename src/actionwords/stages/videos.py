"""The videos that a job's settings name."""

from actionwords.datasets.manifest import Manifest, Video
from actionwords.datasets.selection import contents, select
from actionwords.errors import InputError
from actionwords.stages.settings import Videos


def chosen(videos: Videos) -> dict[int, list[Video]]:
    """By shard, and within each in the order of their keys."""
    manifest = Manifest.load(videos.manifest.path)
    found = select(manifest, videos.shards, videos.part, videos.folds, videos.keys)
    if contents(flat(found)) != videos.contents:
        raise InputError(f"{videos.manifest.path} has changed. Run the same command again.")
    return found


def flat(shards: dict[int, list[Video]]) -> list[Video]:
    """The videos of all shards, in the order of their keys."""
    return sorted((video for each in shards.values() for video in each), key=lambda v: v.key)
