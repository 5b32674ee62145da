"""Telling, without reading them, whether a data set's files have changed."""

import os
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source


def stamp(path: Path | str) -> list[int]:
    """Changes whenever a file does, even if its modification time is set back."""
    if not os.path.exists(path):
        return []
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def boxes_of(video: Video, source: Source) -> str | None:
    """The file of boxes for a video, if the data set has any."""
    return source.boxes and str(Path(source.boxes, f"{Path(video.path).stem}.bb"))
