"""Which files a data set has, and whether they have changed, without reading them."""

import os
from collections.abc import Iterator
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source

#: Official lists, which people keep beside the archive of the videos.
LISTS = ("test_train_splits.rar", "UCF101TrainTestSplits-RecognitionTask.zip", "00sequences.txt")


def visible_files(folder: Path) -> Iterator[Path]:
    """Files at any depth, in order, passing over all that is hidden."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(filter(_visible, folders))
        yield from (Path(parent, name) for name in sorted(filter(_visible, names)))


def _visible(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "@eaDir")


def files_of_copy(path: Path) -> list[Path]:
    """Those of a user's copy of a public data set, which is a folder or one archive."""
    if path.is_dir():
        return list(visible_files(path))
    return [path, *(beside for name in LISTS if (beside := path.with_name(name)).exists())]


def stamp(path: Path | str) -> list[int]:
    """Changes whenever a file does, even if its modification time is set back."""
    if not os.path.exists(path):
        return []
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def boxes_of(video: Video, source: Source) -> str | None:
    """The file of boxes for a video, if the data set has any."""
    return source.boxes and str(Path(source.boxes, f"{Path(video.path).stem}.bb"))
