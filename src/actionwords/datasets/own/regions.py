"""Reads the regions of videos, such as cages or arenas, from the columns of a user's table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.names import as_seen
from actionwords.errors import InputError
from actionwords.video.region import REGION_COLUMNS, Region

#: A spreadsheet may write 320 as 320.0 or 320,00. Three zeros could be a thousands separator.
PIXELS = re.compile(r"(\d{1,5})(?:[.,]00?)?(?: ?px)?", re.ASCII)
MOST_OVERLAP = 0.5  # two regions that share more of their area than this show the same subject


def read_regions(rows: Sequence[tuple[str, str, Mapping[str, str]]]) -> list[Region | None]:
    """Read the region of each row of a table. A row about the whole picture gives None.

    A region's rectangle need only be given in one of the rows that name the region and its video.

    Args:
        rows: for each row, its file and line for error messages, the path of its video, and its
            cells under the headings in `REGION_COLUMNS`. A missing cell counts as empty.
    """
    regions: dict[tuple[str, str], tuple[str, Region]] = {}
    for where, path, cells in rows:
        if region := _rectangle(where, cells):
            first_place, known = regions.setdefault((path, region.name), (where, region))
            refuse_moved_region(known, first_place, region, where)
    names = [as_seen(cells.get("region", "")) for _, _, cells in rows]
    for (where, path, _), name in zip(rows, names, strict=True):
        if name and (path, name) not in regions:
            raise InputError(
                f"{where}: the region '{name}' has no rectangle in this video. Give its left, top, "
                "width and height in pixels."
            )
    return [
        regions[row[1], name][1] if name else None for row, name in zip(rows, names, strict=True)
    ]


def refuse_moved_region(
    known: Region | None, first_place: str, region: Region | None, where: str
) -> None:
    """Refuse two rows that give different rectangles for one region of one video."""
    if known and region and known != region:
        raise InputError(
            f"{where}: the region '{region.name}' is {region.crop} (left, top, width, height), but "
            f"it is {known.crop} in {first_place}. A region has one rectangle in each video, so "
            "correct one of the two."
        )


def refuse_shared_picture(videos: Iterable[Video]) -> None:
    """Refuse recordings that show the same part of one video, but count as different subjects.

    One of them could be trained on while the other is tested.
    """
    by_file = defaultdict(list)
    for video in videos:
        by_file[video.path].append(video)
    for first, second in (pair for same in by_file.values() for pair in combinations(same, 2)):
        overlap = first.region.overlap(second.region) if first.region and second.region else 1
        is_one_subject = first.group and first.group == second.group
        if overlap > MOST_OVERLAP and not is_one_subject:
            raise InputError(
                f"{first.id} and {second.id} show mostly the same part of the picture, so one "
                "subject could be both trained and tested on. Correct the regions, remove the rows "
                "of one of the two, or give both the same group."
            )


def _rectangle(where: str, cells: Mapping[str, str]) -> Region | None:
    """Read the region that one row defines, or return None if the row gives no rectangle."""
    name, *sides = (cells.get(heading, "") for heading in REGION_COLUMNS)
    if not any(sides):
        return None
    if not (name := as_seen(name)):
        raise InputError(f"{where}: the rectangle has no name. Give one in the column `region`.")
    pixels = []
    for heading, text in zip(REGION_COLUMNS[1:], sides, strict=True):
        least = int(heading in ("width", "height"))
        if not (match := PIXELS.fullmatch(text)) or int(match[1]) < least:
            raise InputError(
                f"{where}: the {heading} of the region '{name}' is '{text:.40}'. It must be a "
                f"whole number of pixels, {least} or more, without a thousands separator."
            )
        pixels.append(int(match[1]))
    return Region(name, *pixels)
