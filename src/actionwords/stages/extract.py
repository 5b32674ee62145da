"""Rule extract: local features of a shard of videos."""

from pathlib import Path

from actionwords.errors import InputError
from actionwords.features.extractor import Rows
from actionwords.features.pieces import Piece, add_recording, describe_piece
from actionwords.features.shard import Shard, add_video, write_shard
from actionwords.stages.clips import open_clip
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Extract
from actionwords.stages.videos import chosen, flat


def run(output: Path, settings: Extract) -> None:
    """Write a shard, as docs/formats.md describes it."""
    extractor, videos = settings.extractor.build(), flat(chosen(settings.videos))
    if extractor.fingerprint([video.path for video in videos]) != settings.fingerprint:
        raise InputError("A source's file changed during the run. Run the same command again.")
    waiting = [video for video in videos if video.key not in settings.reused]
    advance = Progress(sum(video.frames for video in waiting), "frames").advance

    def describe(piece: Piece) -> list[tuple[Rows, int]]:
        return [describe_piece(piece, extractor, settings.per_second)]

    with write_shard(output) as shard:
        if settings.earlier:
            with Shard(settings.earlier.path) as earlier:
                for key in settings.reused:
                    shard.add(earlier.group(f"{key}/"), f"{key}/")
                    shard.header.setdefault("videos", {})[key] = earlier.videos[key]
        for video in waiting:
            clip = open_clip(video, settings.step)
            if settings.recordings:
                add_recording(
                    [shard], video.key, clip, [extractor], describe, settings.threads or 1, advance
                )
            else:
                add_video(shard, video.key, clip, extractor, extractor.stream(clip), settings.cap)
                advance(video.frames)
