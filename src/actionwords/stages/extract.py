"""Rule extract: run a feature extractor, such as iDT, on some videos, and store the features."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.features.extraction import add_clip
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.pieces import Piece, describe_piece
from actionwords.features.regions import RegionJob, add_regions
from actionwords.features.shard import Shard, write_shard
from actionwords.stages.clips import open_clip, open_regions
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Extract, Network
from actionwords.stages.upgrade import OldFeatures
from actionwords.stages.videos import chosen, flat
from actionwords.support.storage import Writer


def run(output: Path, settings: Extract) -> None:
    """Extract some videos' features, and write them as one shard file (see docs/formats.md)."""
    extractor, videos = settings.extractor.build(), flat(chosen(settings.videos))
    if extractor.fingerprint([video.path for video in videos]) != settings.fingerprint:
        raise InputError(
            "A file that features are read from, such as the table under `vectors`, "
            "changed during the run. Run the same command again."
        )
    old_features = OldFeatures.find(settings, videos)
    if old_features.link_whole_shard(output):
        return
    with write_shard(output) as shard:
        remaining = old_features.copy_into(shard)
        advance = Progress(sum(video.frames for video in remaining), "frames").advance
        store_features(shard, remaining, extractor, settings, advance)


def store_features(
    shard: Writer,
    videos: Sequence[Video],
    extractor: Extractor,
    settings: Extract | Network,
    advance: Callable[[int], object],
    guide: Shard | None = None,
) -> None:
    """Run an extractor on clips or recordings, and add the features to an open feature file.

    Recordings that are regions of one video share a single decoding of it.

    Args:
        advance: a progress callback, which is called with the number of newly finished frames.
        guide: the file with the trajectories at which a pretrained network's features are pooled.
    """
    step, per_second, threads = 1, None, 1
    if isinstance(settings, Extract):
        step, per_second, threads = settings.step, settings.per_second, settings.threads or 1

    def describe(key: str, piece: Piece) -> list[tuple[Rows, int]]:
        trajectories = guide.group(f"{key}/{piece.number}/") if guide else None
        lag = guide.videos[key]["lag"] if guide else 0
        return [describe_piece(piece, extractor, per_second, trajectories, lag)]

    def add_file(regions: list[Video]) -> None:
        jobs = [
            RegionJob([shard], region.key, clip, [extractor], partial(describe, region.key))
            for region, clip in zip(regions, open_regions(regions), strict=True)
        ]
        add_regions(jobs, threads, lambda frames: advance(frames * len(jobs)))

    by_file = defaultdict(list)
    for video in videos:
        # The coarse pictures of a recording (`Scene`) are planned as a clip's features are. Those
        # of regions are taken piece by piece all the same, which gives the same values.
        if settings.recordings or video.region:
            by_file[video.path, *video.span].append(video)
        else:
            add_clip(shard, video.key, open_clip(video, step), extractor, settings.cap, guide)
            advance(video.frames)
    for regions in by_file.values():
        add_file(regions)
