"""Which files a data set has, and whether they have changed, without reading them."""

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
    """Files at any depth, in order, passing over all that is hidden. Links are followed.

    Args:
        above: the real paths of the folders that led here.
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
    """Those of a user's copy of a public data set, which is a folder or one archive."""
    if path.is_dir():
        return list(visible_files(path))
    return [path, *(beside for name in LISTS if (beside := path.with_name(name)).exists())]


def stamp(path: Path | str) -> list[int]:
    """Changes whenever a file or a folder's files do, even if a modification time is set back."""
    if not os.path.exists(path):
        return []
    paths = [path, *sorted(Path(path).iterdir())] if os.path.isdir(path) else [path]
    statuses = map(os.stat, filter(os.path.exists, paths))
    return [n for each in statuses for n in (each.st_size, each.st_mtime_ns, each.st_ctime_ns)]


def boxes_of(video: Video, source: Source) -> str | None:
    """The file of boxes for a video, if the data set has any."""
    return source.boxes and str(Path(source.boxes, f"{Path(video.path).stem}.bb"))
