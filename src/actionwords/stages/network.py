"""Rule network: a pretrained image network's features of some shards of videos."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.pieces import Piece, add_recording, describe_piece
from actionwords.features.shard import Shard, add_video, write_shard
from actionwords.stages.clips import open_clip
from actionwords.stages.progress import progress
from actionwords.stages.settings import Network
from actionwords.stages.videos import chosen, flat


def run(output: Path, batch: Mapping[str, Network]) -> None:
    """Write one shard for all the settings, which differ only in their videos."""
    first = next(iter(batch.values()))
    network = first.extractor.build()
    if network.fingerprint([]) != first.fingerprint:
        raise InputError("The network's files changed during the run. Run the same command again.")
    work = [(video, part.guide) for part in batch.values() for video in flat(chosen(part.videos))]
    with write_shard(output) as shard:
        for video, guide in progress(work, "videos"):
            clip = open_clip(video)
            with Shard(guide.path) if guide else nullcontext() as trajectories:
                if first.recordings:
                    describe = partial(_look, network, trajectories, video.key)
                    add_recording([shard], video.key, clip, [network], describe)
                    continue
                rows = (
                    network.guided(clip, trajectories, video.key, first.cap)
                    if guide
                    else network.stream(clip)
                )
            add_video(shard, video.key, clip, network, rows, None)


def _look(
    network: Extractor, guide: Shard | None, key: str, piece: Piece
) -> list[tuple[Rows, int]]:
    rows = guide.group(f"{key}/{piece.number}/") if guide else None
    return [describe_piece(piece, network, None, rows, guide.videos[key]["lag"] if guide else 0)]
