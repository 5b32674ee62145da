"""Rule sample: the volumes that descriptors learn from, the only ones that are ever stored."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.components import Component, build
from actionwords.features.extractor import Rows, concatenate, count
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.idt.volumes import STREAMS, with_volumes
from actionwords.features.video import Clip
from actionwords.stages.clips import Videos, open_clips
from actionwords.stages.sources import Sources, check_enough, open_features
from actionwords.storage import write_archive

CHUNK = 512  # volumes


def run(
    output: Path,
    sources: Sources,
    videos: Videos,
    extractor: Component,
    preparation: Mapping[str, Any],
    volumes: int,
    seed: int,
) -> None:
    """Track the videos again, and keep an even draw of their trajectories. `sources` count them."""
    found = {key: level.videos[key]["found"] for key, [level] in open_features(sources)}
    check_enough(found.values(), "training videos")
    rng, total = np.random.default_rng(seed), sum(found.values())
    chosen = np.zeros(total, bool)
    chosen[rng.choice(total, min(volumes, total), replace=False)] = True
    masks = dict(zip(found, np.split(chosen, np.cumsum(list(found.values()))[:-1]), strict=True))

    with write_archive(output, "volumes") as archive:
        sizes = archive.header["chunks"] = []

        def flush(held: list[Rows]) -> None:
            archive.add(rows := concatenate(held), f"{len(sizes)}/")
            sizes.append(count(rows))
            held.clear()

        held: list[Rows] = []
        for key, clip in open_clips(
            {k: v for k, v in videos.items() if masks[k].any()}, preparation, 1
        ):
            for rows in _volumes(build(extractor), clip, masks[key]):
                held.append({"grey": rows["grey"], "flow": rows["flow"].astype(np.float16)})
                if sum(map(count, held)) >= CHUNK:
                    flush(held)
        if held:
            flush(held)


def _volumes(extractor: DenseTrajectories, clip: Clip, mask: np.ndarray) -> Iterator[Rows]:
    seen = 0

    def wanted(step: Step) -> np.ndarray:
        nonlocal seen
        seen += len(step.level)
        # Another processor may find a few more trajectories than were counted.
        return mask.take(np.arange(seen - len(step.level), seen), mode="wrap")

    return with_volumes(extractor, clip, STREAMS, wanted)
