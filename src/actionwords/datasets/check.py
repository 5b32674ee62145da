"""The one check before the long work: every file is hashed and decoded, and every fault told."""

import os
from collections.abc import Iterable, MutableMapping
from dataclasses import replace
from typing import Any

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import boxes_of, stamp
from actionwords.digests import digest, file_digest
from actionwords.errors import InputError
from actionwords.features.idt.boxes import Boxes
from actionwords.features.probe import probe
from actionwords.features.video import Preparation


def examine(
    videos: Iterable[Video], source: Source, known: MutableMapping[str, Any]
) -> tuple[list[Video], list[InputError]]:
    """The videos with their digests and sizes, and what is wrong with them.

    Args:
        known: what was learned about unchanged files before; gains the rest.
    """
    preparation = Preparation(source.crop, source.short_side, source.max_fps)
    examined, missing, unreadable, cut_off = [], [], [], []
    for video in videos:
        boxes = boxes_of(video, source)
        if absent := [path for path in (video.path, boxes) if path and not os.path.isfile(path)]:
            missing += absent
            if not source.subset:  # its labels still count in the other checks
                examined.append(replace(video, files={video.path: video.path}))
            continue
        try:
            version = digest(video.path, stamp(video.path), vars(preparation))
            if version not in known:
                known[version] = {
                    "digest": file_digest(video.path),
                    **vars(probe(video.path, preparation)),
                }
            facts = known[version]
            files = {video.path: facts["digest"]}
            if boxes:
                Boxes(boxes)
                files[boxes] = file_digest(boxes)
        except (InputError, OSError) as error:
            unreadable.append(str(error))
            examined.append(replace(video, files={video.path: video.path}))
            continue
        if facts["missing"] and not source.allow_cut_off:
            cut_off.append(facts["missing"])
        frames = facts["frames"] if video.last is None else video.last - video.first + 1
        examined.append(
            replace(video, boxes=boxes, files=files, frames=frames, pixels=facts["pixels"])
        )
    faults = [
        (
            "files are missing",
            [] if source.subset else missing,
            "To go on without them, set `subset: true`.",
        ),
        ("files cannot be used", unreadable, ""),
        ("videos are cut off", cut_off, "Copy them again, or set `allow_cut_off: true`."),
    ]
    return examined, [InputError.listing(*fault) for fault in faults if fault[1]]
