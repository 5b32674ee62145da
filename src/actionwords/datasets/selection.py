"""Parts of a data set that jobs work on."""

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
    """Distinct videos by shard, each shard's in the order of their keys.

    A video's shard follows from its name alone, so that other videos never move it.

    Args:
        part: [i, n]: only the shards that are i modulo n.
        folds: only the videos that may shape what serves these folds.
        keys: only these videos.
    """
    wanted = set(keys or manifest.distinct)
    if folds:
        wanted &= {manifest.videos[i].key for i in manifest.never_tested(folds)}
    found = defaultdict(list)
    for key, video in manifest.distinct.items():
        if key in wanted and (not part or video.number % shards % part[1] == part[0]):
            found[video.number % shards].append(video)
    return dict(sorted(found.items()))


def contents(videos: Iterable[Video]) -> str:
    """Digest of all in some videos that their features depend on."""
    return digest(sorted((video.key, video.preparation) for video in videos))
