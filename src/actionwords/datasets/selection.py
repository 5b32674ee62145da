"""Selecting the videos of a data set that one job (one run of a workflow rule) works on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from actionwords.datasets.manifest import Manifest, Video
from actionwords.support.digests import digest


def select(
    manifest: Manifest,
    shards: int,
    part: Sequence[int] = (),
    folds: Sequence[int] = (),
    keys: Collection[str] = (),
) -> dict[int, list[Video]]:
    """Select videos without duplicates, and group them by shard (a file of stored features).

    The result maps each shard's number to its videos, which are sorted by key (content hash). A
    video's shard follows from its name alone, so adding other videos never moves it.

    Args:
        shards: the total number of shards.
        part: a pair [i, n], to select only the shards whose number is i modulo n.
        folds: to select only videos on which PCA and codebooks may be fitted for these folds,
            because none of the folds tests them.
        keys: to select only the videos with these keys.
    """
    wanted = set(keys or manifest.distinct)
    if folds:
        wanted &= {manifest.videos[i].key for i in manifest.never_tested(folds)}
    by_shard = defaultdict(list)
    for key, video in manifest.distinct.items():
        if key in wanted and (not part or video.number % shards % part[1] == part[0]):
            by_shard[video.number % shards].append(video)
    return dict(sorted(by_shard.items()))


def contents(videos: Iterable[Video]) -> str:
    """Hash what the videos' features depend on: their contents, crop, size and frame rate."""
    return digest(sorted((video.key, video.preparation) for video in videos))
