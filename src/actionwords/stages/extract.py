"""Rule extract: run a feature extractor, such as iDT, on some videos, and store the features."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.features.extraction import Output, add_clip
from actionwords.features.extractor import Rows
from actionwords.features.pieces import Piece, describe_piece
from actionwords.features.regions import RegionJob, add_regions
from actionwords.features.shard import Shard, write_shard
from actionwords.stages.clips import open_clip, open_regions
from actionwords.stages.paired_files import second_file
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Extract
from actionwords.stages.upgrade import OldFeatures
from actionwords.stages.videos import chosen, flat


def run(output: Path, batch: Mapping[str, Extract]) -> None:
    """Extract some videos' features, and write them as one shard file (see docs/formats.md).

    The batch may have two extractors for the same videos. They then share what work they can, and
    the second one's features go to a second file, which is named after `output`.
    """
    paths, first = [output, Path(second_file(str(output)))], next(iter(batch.values()))
    videos, outputs = flat(chosen(first.videos)), []
    lacking: dict[str, list[Output]] = defaultdict(list)
    with ExitStack() as stack:
        for path, (key, settings) in zip(paths, batch.items(), strict=False):
            extractor = settings.extractor.build()
            if extractor.fingerprint([video.path for video in videos]) != settings.fingerprint:
                raise InputError(
                    "A file that features are read from, such as the table under `vectors`, "
                    "changed during the run. Run the same command again."
                )
            old_features = OldFeatures.find(settings, videos)
            if len(batch) == 1 and old_features.link_whole_shard(path):
                return
            shard = stack.enter_context(write_shard(path))
            shard.keys = [key]
            outputs.append(Output(shard, extractor, settings.cap))
            for video in old_features.copy_into(shard):
                lacking[video.key].append(outputs[-1])
        videos = [video for video in videos if video.key in lacking]
        advance = Progress(sum(video.frames for video in videos), "frames").advance
        if first.recordings:
            add_recordings(outputs, videos, advance, first.per_second, first.threads or 1)
            return
        for video in videos:
            add_clip(lacking[video.key], video.key, open_clip(video, first.step))
            advance(video.frames)


def add_recordings(
    outputs: Sequence[Output],
    videos: Sequence[Video],
    advance: Callable[[int], object],
    per_second: int | None = None,
    threads: int = 1,
    guide: Shard | None = None,
) -> None:
    """Run extractors on long recordings, and add the features of each to its open feature file.

    All extractors, and all recordings that are regions of one video, share a single decoding.

    Args:
        advance: a progress callback, which is called with the number of newly finished frames.
        per_second: the greatest number of local features to store for each second.
        guide: the file with the trajectories at which a pretrained network's features are pooled.
    """
    shards = [output.shard for output in outputs]
    extractors = [output.extractor for output in outputs]

    def describe(key: str, piece: Piece) -> list[tuple[Rows, int]]:
        trajectories = guide.group(f"{key}/{piece.number}/") if guide else None
        lag = guide.videos[key]["lag"] if guide else 0
        return describe_piece(piece, extractors, per_second, trajectories, lag)

    def add_file(regions: list[Video]) -> None:
        jobs = [
            RegionJob(shards, region.key, clip, extractors, partial(describe, region.key))
            for region, clip in zip(regions, open_regions(regions), strict=True)
        ]
        add_regions(jobs, threads, lambda frames: advance(frames * len(jobs)))

    by_file = defaultdict(list)
    for video in videos:
        by_file[video.path, *video.span].append(video)
    for regions in by_file.values():
        add_file(regions)
