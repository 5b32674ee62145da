"""Reading feature vectors that a user computed elsewhere, from a table with a row per video."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.support.digests import digest
from actionwords.support.plain_data import UNKEYED
from actionwords.support.table import read_table
from actionwords.video.clip import Clip

PATH_COLUMNS = ("path", "file", "filename", "video")
#: Columns that would give the answer away.
NO_FEATURES = ("label", "class", "action", "behavior", "behaviour", "group", "subject", "split")
LARGEST = 1e9


@dataclass(frozen=True)
class VectorTable(Extractor):
    """A feature extractor that reads each video's ready-made vector from a user's table.

    The table has a column `path`, and a column of numbers for each feature. A path is first taken
    as relative to the table's folder. If no row matches a video in that way, the last parts of the
    video's path are compared, so that `run/a.mp4` matches `/data/run/a.mp4`.
    """

    file: str = field(default="", metadata=UNKEYED)

    name, embeds, reads_frames = "vectors", True, False
    place, histograms, dtype = (), (), np.float32

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values of the one descriptor, `vector`."""
        return {"vector": len(self.table_columns)}

    @property
    def table_columns(self) -> list[str]:
        """The names of the table's columns of features."""
        return _read(self.file, os.stat(self.file).st_ctime_ns)[0]

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Yield a clip's ready-made vector from the user's table, without decoding the clip."""
        yield {"vector": self._vector(clip.path)[None]}

    def fingerprint(self, paths: Sequence[str]) -> str:
        """Compute a digest of the vectors that the user's table gives for the videos in `paths`."""
        return digest([self._vector(path).tolist() for path in paths])

    def _vector(self, video: Path | str) -> np.ndarray:
        path = os.path.abspath(video)
        rows = _read(self.file, os.stat(self.file).st_ctime_ns)[1].get(Path(path).name, {})
        beside = [n for n in rows if os.path.abspath(Path(self.file).parent / n) == path]
        if names := beside or [name for name in rows if path.endswith(os.sep + name)]:
            return rows[max(names, key=len)]
        raise InputError(f"{self.file} has no row for {video}. Add a row for every video.")


@lru_cache(maxsize=8)
def _read(file: str, changed: int) -> tuple[list[str], dict[str, dict[str, np.ndarray]]]:
    """Read a user's table of feature vectors, which has one row for each video.

    Args:
        changed: the time at which the file last changed, so that a changed file is read again.

    Returns:
        The names of the feature columns, and a dict of the vectors, first by the video's file
        name and then by its path in the table.
    """
    table = read_table(Path(file), lambda cells: any(c.lower() in PATH_COLUMNS for c in cells))
    if not table:
        raise InputError(
            f"{file} needs a header row. Name the column of video files `path`, and give each "
            "column of feature values any name, as in: path,speed,area"
        )
    header, rows = table
    path = next(i for i, name in enumerate(header) if name.lower() in PATH_COLUMNS)
    # A nameless column holds row numbers, as pandas and R write them.
    used = [i for i, n in enumerate(header) if i != path and n and n.lower() not in NO_FEATURES]
    if not used:
        raise InputError(
            f"{file} has no column of features beside '{header[path]}'. Add columns of numbers."
        )
    vectors: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: more cells than the header row has. Give every column of "
                "the table a name in the header row, or remove the extra values from this line."
            )
        cells = cells + [""] * len(header)
        name = os.path.normpath(cells[path].replace("\\", "/"))
        if name in vectors[Path(name).name]:
            raise InputError(
                f"{file}, line {line}: the video {name} is listed before, on an earlier line. Keep "
                "only one row for each video."
            )
        values = [_number(cells[i], f"{file}, line {line}, column '{header[i]}'") for i in used]
        vectors[Path(name).name][name] = np.array(values, np.float32)
    return [header[i] for i in used], vectors


def _number(text: str, where: str) -> float:
    try:
        if abs(value := float(text)) < LARGEST:
            return value
    except ValueError:
        pass
    raise InputError(
        f"{where}: '{text}' should be a number such as 0.25, with an absolute value below "
        f"{LARGEST:g}."
    )
