"""Rule extract: local features of a shard of videos."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actionwords.components import Component, build
from actionwords.features.shard import add_video, write_shard
from actionwords.stages.clips import Videos, open_clips


def run(
    output: Path,
    videos: Videos,
    extractor: Component,
    preparation: Mapping[str, Any],
    step: int,
    cap: int | None,
) -> None:
    """Extract from every step-th frame, and store at most `cap` features a video."""
    features = build(extractor)
    with write_shard(output) as shard:
        for key, clip in open_clips(videos, preparation, step):
            add_video(shard, key, clip, features, features.stream(clip), cap)
