"""Keeps regions in the files of ELAN and BORIS, which have no regions of their own.

`detect` notes the region in a text entry of each file that it exports. Without that entry, the
corrected bouts of one cage would be read back as those of the whole picture.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.regions import read_regions
from actionwords.errors import InputError
from actionwords.video.region import REGION_COLUMNS, Region, with_region

#: The name of the property in ELAN, and of the independent variable in BORIS.
REGION_ENTRY = "actionwords_region"


def regions_as_text(regions: Sequence[Region | None]) -> str:
    """Write the region of each of an annotation's videos, as [[name, left, top, width, height]]."""
    return json.dumps(list(regions))


def in_regions(videos: Sequence[Video], text: str | None, where: str) -> list[Video]:
    """Give an annotation's videos the regions that `regions_as_text` wrote, if there is a text."""
    if not text:
        return list(videos)
    try:
        rows = [
            (where, video.path, dict(zip(REGION_COLUMNS, map(str, region or ()), strict=False)))
            for video, region in zip(videos, json.loads(text), strict=True)
        ]
    except (ValueError, TypeError):
        raise InputError(
            f"{where}: the entry {REGION_ENTRY} should give one region for each video, as in "
            '[["cage 1", 0, 0, 320, 240]]. Correct it, or empty it to use the whole picture.'
        ) from None
    return [
        replace(video, id=with_region(video.id, region), region=region)
        for video, region in zip(videos, read_regions(rows), strict=True)
    ]
