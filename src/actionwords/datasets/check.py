"""The one check before the long work: every file is hashed and decoded, and every fault told."""

import os
import shutil
from collections.abc import Iterable, MutableMapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import boxes_of, stamp
from actionwords.digests import digest, file_digest
from actionwords.errors import InputError
from actionwords.features.extractor import count
from actionwords.features.idt.boxes import Boxes
from actionwords.features.imported import IMPORTERS
from actionwords.features.probe import probe
from actionwords.features.video import Clip, Preparation

FEATURE_BYTES = 480  # of one stored trajectory


def examine(
    videos: Iterable[Video], source: Source, known: MutableMapping[str, Any]
) -> tuple[list[Video], list[InputError]]:
    """The videos with their digests and sizes, and what is wrong with them.

    A faulty video stays in the list, so that its label counts in the checks of the protocol.

    Args:
        known: what was learned about unchanged files before; gains the rest.
    """
    examined, missing, unusable, cut_off = [], [], [], []
    for video in videos:
        boxes = boxes_of(video, source)
        # An official video that was not found has only a name.
        absent = [
            p for p in (video.path, boxes) if p and not (os.path.isabs(p) and os.path.isfile(p))
        ]
        if absent and source.subset:
            continue
        missing += absent
        video = replace(video, boxes=boxes, files={video.path: video.path})
        try:
            if not absent:
                version = digest(
                    video.path, stamp(video.path), source.preparation, source.precomputed
                )
                facts = known[version] = known.get(version) or _learn(video, source)
                cut_off += [facts["missing"]] * bool(facts["missing"] and not source.allow_cut_off)
                video = _complete(video, facts)
        except (InputError, OSError) as error:
            unusable.append(str(error))
        examined.append(video)
    faults = [
        ("files are missing", missing, "To go on without them, set `subset: true`."),
        ("files cannot be used", unusable, ""),
        ("videos are cut off", cut_off, "Copy them again, or set `allow_cut_off: true`."),
    ]
    return examined, [
        InputError.listing(what, list(dict.fromkeys(items)), advice)
        for what, items, advice in faults
        if items
    ]


def check_disk(
    videos: Iterable[Video], density: float, cap: int | None, stored: Path
) -> list[InputError]:
    """Whether the features will fit, at `density` for each pixel, beside those in `stored`."""
    counts = {video.key: video.frames * video.pixels * density for video in videos}
    needed = FEATURE_BYTES * sum(min(each, cap or each) for each in counts.values())
    needed -= sum(file.stat().st_size for file in stored.glob("*.npz"))
    free = shutil.disk_usage(
        next(folder for folder in (stored, *stored.parents) if folder.exists())
    ).free
    if needed <= free:
        return []
    return [
        InputError(
            f"The features need about {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. "
            "Make room, work elsewhere with --directory, or lower the data set's "
            "`max_descriptors_per_video`."
        )
    ]


def _learn(video: Video, source: Source) -> dict[str, Any]:
    if not source.precomputed:
        return {
            "digest": file_digest(video.path),
            **vars(probe(video.path, Preparation(**source.preparation))),
        }
    rows = sum(map(count, IMPORTERS[source.precomputed]().stream(Clip(video.path))))
    # All files without features are alike, but are no copies of one video.
    return {
        "digest": file_digest(video.path),
        "frames": 0,
        "pixels": 0,
        "missing": "",
        "empty": not rows,
    }


def _complete(video: Video, facts: dict[str, Any]) -> Video:
    files = {video.path: facts["digest"]}
    if video.boxes:
        Boxes(video.boxes)  # refuses what it cannot read
        files[video.boxes] = file_digest(video.boxes)
    frames = facts["frames"] if video.last is None else video.last - video.first + 1
    salt = video.id if facts.get("empty") else ""
    return replace(video, files=files, frames=frames, pixels=facts["pixels"], salt=salt)
