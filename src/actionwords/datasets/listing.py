"""Detecting whether a data set has changed since it was checked, without decoding its videos."""

from pathlib import Path
from typing import Any

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.source import OWN_FORMATS, Source
from actionwords.datasets.stamps import files_of_copy, stamp, visible_files
from actionwords.support.digests import digest


def listing(source: Source, videos: list[Video] | None = None) -> str:
    """Hash a data set's labels, groups and split, and its files' names, sizes and timestamps.

    Args:
        videos: the videos of a user's own data set, if they have been listed already.
    """
    files: list[Any] = []
    if source.format in OWN_FORMATS:
        files = [
            (
                video.id,
                video.path,
                video.labels,
                video.group,
                video.roles,
                video.bouts,
                video.partial,
                stamp(video.path),
                *video.crop,
                *filter(None, [video.second_coding]),
            )
            for video in videos or OwnData(source).videos
        ]
    elif source.path:
        files = [(str(file), stamp(file)) for file in files_of_copy(Path(source.path))]
    if source.boxes and Path(source.boxes).is_dir():
        files += [(file.name, stamp(file)) for file in visible_files(Path(source.boxes))]
    return digest(files)
