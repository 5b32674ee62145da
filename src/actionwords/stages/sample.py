"""Rule sample: store the space-time volumes of pixels and flow that descriptors learn from.

These volumes lie around a random sample of trajectories. No other volumes are ever stored.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actionwords.features.enough import NEARLY_ALL, check_enough
from actionwords.features.extractor import Rows, concatenate, count
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.idt.volumes import STREAMS, with_volumes
from actionwords.stages.clips import open_clip
from actionwords.stages.features import open_features
from actionwords.stages.progress import progress
from actionwords.stages.settings import Sample
from actionwords.stages.videos import chosen, flat
from actionwords.support.storage import write_archive
from actionwords.video.clip import Clip

CHUNK = 512  # volumes


def run(output: Path, settings: Sample) -> None:
    """Store the pixels and optical flow around randomly drawn trajectories of some videos.

    Feature files hold no pixels, so the videos are tracked a second time to cut these patches out.
    """
    counts = {
        key: level.videos[key]["found"] for key, [level] in open_features([settings.features])
    }
    check_enough(counts.values(), "training videos", NEARLY_ALL)
    rng, total = np.random.default_rng(settings.seed), sum(counts.values())
    drawn = np.zeros(total, bool)
    drawn[rng.choice(total, min(settings.volumes, total), replace=False)] = True
    masks = dict(zip(counts, np.split(drawn, np.cumsum(list(counts.values()))[:-1]), strict=True))
    videos = [video for video in flat(chosen(settings.features.videos)) if masks[video.key].any()]

    with write_archive(output, "volumes") as archive:
        sizes = archive.header["chunks"] = []

        def flush(held: list[Rows]) -> None:
            archive.add(rows := concatenate(held), f"{len(sizes)}/")
            sizes.append(count(rows))
            held.clear()

        held: list[Rows] = []
        for video in progress(videos, "videos"):
            for rows in _volumes(settings.extractor.build(), open_clip(video), masks[video.key]):
                held.append({"grey": rows["grey"], "flow": rows["flow"].astype(np.float16)})
                if sum(map(count, held)) >= CHUNK:
                    flush(held)
        if held:
            flush(held)


def _volumes(extractor: DenseTrajectories, clip: Clip, mask: np.ndarray) -> Iterator[Rows]:
    """Yield batches of the space-time volumes of pixels and flow around selected trajectories.

    `mask` has one boolean for each trajectory of the clip, in the order in which they are found.
    """
    seen = 0

    def wanted(step: Step) -> np.ndarray:
        nonlocal seen
        seen += len(step.level)
        # Another processor may find a few more trajectories than were counted.
        return mask.take(np.arange(seen - len(step.level), seen), mode="wrap")

    return with_volumes(extractor, clip, STREAMS, wanted)
