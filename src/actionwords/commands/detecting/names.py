"""How the command `detect` names each recording in its tables and in the names of its files."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from actionwords.datasets.sheet import Place
from actionwords.support.digests import digest
from actionwords.support.paths import location

LONGEST_NAME = 180  # bytes, which leaves room for an ending within a file system's 255


def path_from(folder: Path, video: str) -> str:
    """Give the path by which a table in `folder` names a video. An absolute path stays absolute."""
    if os.path.isabs(video):
        return video
    relative = os.path.relpath(video, folder)
    # If a link leads to the folder, programs disagree on where ".." is.
    readings = folder / relative, os.path.abspath(folder / relative)
    if any(location(reading) != location(video) for reading in readings):
        return str(location(video))
    # A spreadsheet would read the first of these signs as a formula, and `train` the last as home.
    return f"./{relative}" if relative.startswith(tuple("=+-@~")) else relative


def recording_names(places: Collection[Place], earlier: Mapping[Place, str]) -> dict[Place, str]:
    """Choose a distinct name for the output files of each recording, or of each region of one.

    A region's name follows that of its video, as in "day1-cage_2".

    Args:
        earlier: the names that the output folder already has, which are kept.
    """
    names = dict(earlier)
    for region in dict.fromkeys(region for _, region in places):
        videos = [video for video, name in places if name == region and (video, name) not in names]
        ending = re.sub(r"[^\w.-]+", "_", f"-{region:.30}") if region else ""
        chosen = output_names(videos, names.values(), ending)
        names |= {(video, region): name for video, name in chosen.items()}
    return names


def output_names(
    videos: Iterable[Path], taken: Collection[str], ending: str = ""
) -> dict[Path, str]:
    """Choose a distinct name for each video's output files.

    The name is the video's own. If that is not enough to tell the videos apart, the names of their
    folders are put before it: mouse1/video.mp4 becomes "mouse1-video".

    Args:
        videos: absolute paths.
        taken: the names that earlier recordings in the output folder have.
        ending: a text that follows each name.
    """
    unnamed, names = list(videos), dict[Path, str]()
    used = {name.casefold() for name in taken}  # macOS and Windows ignore case
    siblings = Counter((video.parent, video.stem.casefold()) for video in unnamed)

    def proposal(video: Path, depth: int) -> str:
        differs_by_suffix = siblings[video.parent, video.stem.casefold()] > 1
        folders = video.parts[1:-1][-depth:] if depth else ()
        return "-".join([*folders, video.name if differs_by_suffix else video.stem]) + ending

    for depth in range(max((len(video.parts) for video in unnamed), default=0)):
        proposals = {video: proposal(video, depth) for video in unnamed}
        counts = Counter(name.casefold() for name in proposals.values())
        for video, name in proposals.items():
            is_free = counts[name.casefold()] == 1 and name.casefold() not in used
            if is_free and len(os.fsencode(name)) <= LONGEST_NAME:
                names[video] = name
                used.add(name.casefold())
        unnamed = [video for video in unnamed if video not in names]
    return names | {
        video: f"{video.stem[:40]}-{digest(str(video), sorted(used))[:8]}" for video in unnamed
    }
