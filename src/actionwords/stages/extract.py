"""Rule extract: run a feature extractor, such as iDT, on some videos, and store the features."""

from collections.abc import Callable
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.features.extraction import add_clip
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.pieces import Piece, add_recording, describe_piece
from actionwords.features.shard import Shard, write_shard
from actionwords.stages.clips import open_clip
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
        for video in remaining:
            store_features(shard, video, extractor, settings, advance)


def store_features(
    shard: Writer,
    video: Video,
    extractor: Extractor,
    settings: Extract | Network,
    advance: Callable[[int], object],
    guide: Shard | None = None,
) -> None:
    """Run an extractor on one clip or recording, and add the features to an open feature file.

    Args:
        advance: a progress callback, which is called with the number of newly finished frames.
        guide: the file with the trajectories at which a pretrained network's features are pooled.
    """
    step, per_second, threads = 1, None, 1
    if isinstance(settings, Extract):
        step, per_second, threads = settings.step, settings.per_second, settings.threads or 1
    clip = open_clip(video, step)

    def describe(piece: Piece) -> list[tuple[Rows, int]]:
        trajectories = guide.group(f"{video.key}/{piece.number}/") if guide else None
        lag = guide.videos[video.key]["lag"] if guide else 0
        return [describe_piece(piece, extractor, per_second, trajectories, lag)]

    if settings.recordings:
        add_recording([shard], video.key, clip, [extractor], describe, threads, advance)
    else:
        add_clip(shard, video.key, clip, extractor, settings.cap, guide)
        advance(video.frames)
