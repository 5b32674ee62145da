"""Listing a data set's files, and detecting changes to them without reading their contents."""

import os
from collections.abc import Iterator
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source
from actionwords.errors import InputError

#: Official lists, which people keep beside the archive of the videos.
LISTS = (
    "test_train_splits.rar",
    "UCF101TrainTestSplits-RecognitionTask.zip",
    "00sequences.txt",
    "splits.zip",
)


def visible_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """List the files under a folder at any depth, in sorted order, skipping hidden ones.

    Symbolic links are followed.

    Args:
        above: the real paths of the folders that led here, which reveal a loop of links.
    """
    if (real := folder.resolve()) in above:
        raise InputError(f"The link {folder} leads back to {real}, in a loop. Remove it.")
    paths = sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name not in ("__MACOSX", "@eaDir")
    )
    folders = list(filter(Path.is_dir, paths))
    yield from sorted(set(paths).difference(folders))
    for path in folders:
        yield from visible_files(path, (*above, real))


def files_of_copy(path: Path) -> list[Path]:
    """List the files of a user's copy of a public data set, which is a folder or one archive.

    Official lists of splits that lie beside an archive are included.
    """
    if path.is_dir():
        return list(visible_files(path))
    return [path, *(beside for name in LISTS if (beside := path.with_name(name)).exists())]


def stamp(path: Path | str) -> list[int]:
    """List the sizes and timestamps of a file, or of a folder and its entries, to detect changes.

    The result changes even if a file's modification time has been set back.
    """
    if not os.path.exists(path):
        return []
    paths = [path, *sorted(Path(path).iterdir())] if os.path.isdir(path) else [path]
    statuses = map(os.stat, filter(os.path.exists, paths))
    return [
        n for status in statuses for n in (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    ]


def boxes_of(video: Video, source: Source) -> str | None:
    """Give the path of a video's file of bounding boxes, or None if the data set has no boxes."""
    return source.boxes and str(Path(source.boxes, f"{Path(video.path).stem}.bb"))
