"""Reading features from the text files that the original iDT and STIP programs write."""

import fileinput
import zlib
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.video.clip import Clip

LINES = 4096  # that are parsed at a time


class TextFeatures(Extractor):
    """An extractor that reads features from a text file, and decodes no video.

    The clip's path names the file, which may be gzipped and has one line for each feature.
    """

    program: ClassVar[str]

    @abstractmethod
    def parse(self, table: np.ndarray) -> tuple[Rows, np.ndarray]:
        """Split n lines of the text file, given as an array of numbers, into n features.

        Returns:
            A dict with an array for each coordinate and descriptor, and an array (n, 3) with each
            line's estimate of the video's width and height in pixels and its length in frames.
            These follow from a position that is given both in pixels or frames and as a fraction of
            the video, and are otherwise NaN.
        """

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Read a clip's file of features, and infer the video's size in pixels and frames."""
        extent, reach = np.full(3, np.nan), np.zeros(3)
        try:
            for table in _tables(clip):
                rows, sizes = self.parse(table)
                if not all(
                    ((rows[name] >= 0) & (rows[name] <= 1)).all() for name in self.histograms
                ):
                    raise ValueError("its histograms do not lie between 0 and 1")
                for axis in np.flatnonzero(np.isnan(extent) & np.isfinite(sizes).any(axis=0)):
                    extent[axis] = np.rint(np.nanmedian(sizes[:, axis]))
                reach = np.maximum(reach, [rows[name].max() + 1 for name in ("x", "y", "frame")])
                yield rows
        except (ValueError, EOFError, OSError, zlib.error) as error:
            raise InputError(
                f"{clip.path} cannot be read as the output of {self.program}: {error}. "
                "Check the file, or write it again with that program."
            ) from None
        clip.extent = tuple(np.where(np.isnan(extent), reach, extent).clip(1).tolist())


def _tables(clip: Clip) -> Iterator[np.ndarray]:
    """Read a text file with one feature on each line, and yield its numbers in 2-D batches."""
    with fileinput.hook_compressed(str(clip.path), "r", encoding="utf-8") as file:

        def rows() -> Iterator[str]:
            started = False
            for line in filter(str.strip, file):
                if not line.startswith("#"):
                    started = True
                    yield line
                elif started:
                    raise ValueError("it holds several videos; give each a file of its own")

        lines = rows()
        while part := list(islice(lines, LINES)):
            yield np.asarray_chkfinite(np.loadtxt(part, np.float32, ndmin=2))


def _size(places: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Recover a video's size from positions that are given both in pixels and as fractions of it.

    The result is NaN where a fraction is so near 0 or 1 that it is clamped or too imprecise.
    """
    return places / np.where((shares > 0.01) & (shares < 0.99), shares, np.nan)


@dataclass(frozen=True)
class TrajectoryText(TextFeatures):
    """Reads the dense or improved trajectories that Wang and Schmid's program wrote.

    The program must have run with its default settings.
    """

    name = "trajectory-text"
    program = "Wang and Schmid's program"
    place = ("frame", "x", "y", "scale")
    histograms = ("hog", "hof", "mbhx", "mbhy")

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values in each descriptor, by the descriptor's name."""
        return {"shape": 30, "hog": 96, "hof": 108, "mbhx": 96, "mbhy": 96}

    @property
    def lag(self) -> float:
        """The number of frames by which the centre of a trajectory precedes its last frame."""
        return 7.5

    def parse(self, table: np.ndarray) -> tuple[Rows, np.ndarray]:
        """Parse n lines that Wang and Schmid's program wrote, given as an (n, 436) array.

        The result is a dict of the features' coordinates and descriptors, and an array (n, 3) with
        each line's estimate of the video's width and height in pixels and its length in frames, or
        NaN where it gives none.
        """
        if table.shape[1] != 436:  # forks add columns in different places, so none is guessed at
            raise ValueError(
                f"it has {table.shape[1]} columns, not the 436 of the default settings"
            )
        rows = dict(zip(self.place, table[:, [0, 1, 2, 6]].T, strict=True))
        rows |= zip(self.descriptors, np.hsplit(table[:, 10:], [30, 126, 234, 330]), strict=True)
        return rows, _size(table[:, [1, 2, 0]] - (0, 0, self.lag), table[:, 7:10])


@dataclass(frozen=True)
class StipText(TextFeatures):
    """Reads the space-time interest points that Laptev's program wrote.

    Version 1.x does not reveal the video's size, so the largest coordinates of the points are used
    in its place.
    """

    name = "stip-text"
    program = "stip-1.x or stip-2.0"
    place = ("frame", "x", "y", "sigma2", "tau2")
    histograms = ("hog", "hof")

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values in each descriptor, by the descriptor's name."""
        return {"hog": 72, "hof": 90}

    def parse(self, table: np.ndarray) -> tuple[Rows, np.ndarray]:
        """Parse n lines that Laptev's program wrote, given as an (n, 169) or (n, 171) array.

        The result is a dict of the features' coordinates and descriptors, and an array (n, 3) with
        each line's estimate of the video's width and height in pixels and its length in frames, or
        NaN where it gives none.
        """
        if table.shape[1] == 171:
            place, sizes = (
                table[:, [6, 5, 4, 7, 8]],
                _size(table[:, [5, 4, 6]] - 1, table[:, [2, 1, 3]]),
            )
        elif table.shape[1] == 169:
            place, sizes = table[:, [3, 1, 2, 4, 5]], np.full((len(table), 3), np.nan)
        else:
            raise ValueError(f"it has {table.shape[1]} columns, not 171 or 169")
        rows = dict(zip(self.place, place.T, strict=True))
        return {**rows, "hog": table[:, -162:-90], "hof": table[:, -90:]}, sizes


IMPORTERS: dict[str, type[TextFeatures]] = {
    "idt": TrajectoryText,
    "dt": TrajectoryText,
    "stip": StipText,
}
