"""Rule network: run a pretrained network on videos, and store its feature vectors."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

from actionwords.errors import InputError
from actionwords.features.extraction import Output, add_clip, add_guided_clip
from actionwords.features.shard import Shard, write_shard
from actionwords.stages.clips import open_clip
from actionwords.stages.extract import add_recordings
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Network
from actionwords.stages.videos import chosen, flat


def run(output: Path, batch: Mapping[str, Network]) -> None:
    """Run a pretrained network on all videos of the batch, and write one feature file.

    The settings in the batch differ only in their videos.
    """
    settings = next(iter(batch.values()))
    network = settings.extractor.build()
    if network.fingerprint([]) != settings.fingerprint:
        raise InputError("The network's files changed during the run. Run the same command again.")
    work = [(flat(chosen(part.videos)), part.guide) for part in batch.values()]
    advance = Progress(
        sum(video.frames for videos, _ in work for video in videos), "frames"
    ).advance
    with write_shard(output) as shard:
        target = Output(shard, network, settings.cap)
        for videos, guide in work:
            with Shard(guide.path) if guide else nullcontext() as trajectories:
                if settings.recordings:
                    add_recordings([target], videos, advance, guide=trajectories)
                    continue
                for video in videos:
                    if trajectories:
                        add_guided_clip(target, video.key, open_clip(video), trajectories)
                    else:
                        add_clip([target], video.key, open_clip(video))
                    advance(video.frames)
