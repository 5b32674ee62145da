"""Running any feature extractor on a video, for the workflow and for a trained model alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from actionwords.features.extractor import Extractor
from actionwords.features.passes import shared_passes, stream_pass
from actionwords.features.shard import Shard, VideoWriter, add_video
from actionwords.support.storage import Writer
from actionwords.video.clip import Clip


def follows_recordings(extractor: Extractor) -> bool:
    """Tell whether a feature extractor can process a long recording in separate stretches.

    An extractor that describes whole frames needs a method `describe` for that. An extractor of
    local features needs a `span`, which is the number of earlier frames that a feature depends on.
    """
    return hasattr(extractor, "describe" if extractor.embeds else "span")


class Output(NamedTuple):
    """An extractor, and the open feature file (shard) that its features go to.

    Attributes:
        cap: the greatest number of features to store for a clip, or None for all.
    """

    shard: Writer
    extractor: Extractor
    cap: int | None


def add_clip(outputs: Sequence[Output], key: str, clip: Clip) -> None:
    """Run some extractors on a clip, and store the features of each under the name `key`.

    Extractors that can share their optical flow run in one pass over the clip.
    """
    for numbers in shared_passes({n: output.extractor for n, output in enumerate(outputs)}):
        group = [outputs[number] for number in numbers]
        writers = [VideoWriter(shard, key, extractor, cap) for shard, extractor, cap in group]
        own_clip = replace(clip, needed_steps=[output.extractor.frame_step for output in group])
        for position, rows in stream_pass([output.extractor for output in group], own_clip):
            writers[position].add(rows)
        for writer in writers:
            writer.finish(own_clip)


def add_guided_clip(output: Output, key: str, clip: Clip, guide: Shard) -> None:
    """Run an image network on a clip, and store its features under the name `key`.

    The network averages its features over the picture, and gives more weight to the parts where
    trajectories (tracked moving points) lie. All of its features are stored, and `output.cap` is
    the greatest number of trajectories to read.

    Args:
        guide: the feature file that holds the clip's trajectories under the same key.
    """
    shard, network, cap = output
    features = network.guided(clip, guide, key, cap)  # type: ignore[attr-defined]
    add_video(shard, key, clip, network, features, None)
