"""The class `Source`, which holds the settings that say where a data set is and how to read it.

They include its format and path, the columns of its table, and how its videos are cropped and
resized.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from actionwords.video.preparation import Preparation

ANNOTATIONS = ("boris", "elan", "deepethogram")
MIXED = "mixed"  # the format of each file or folder is recognised from its contents
OWN_FORMATS = ("csv", "folders", *ANNOTATIONS, MIXED)


@dataclass(frozen=True)
class Source:
    """The settings that say where a data set is, and how its videos and labels are read.

    docs/configuration.md explains each setting. If a study (the user's configuration) gives a list
    as its `path`, the first item is `path` and the rest are `more_paths`.
    """

    format: str
    path: str | None = None
    group_pattern: str | None = None
    independent: bool = False
    multi_label: bool = False
    boxes: str | None = None
    precomputed: str | None = None
    mirrors: Mapping[str, Any] = field(default_factory=dict)
    subset: bool = False
    allow_cut_off: bool = False
    performers: int = 20
    crop: Sequence[int] | None = None
    short_side: int | None = None
    max_fps: float | None = None
    fps: float | None = None
    recordings: bool = False
    partial: bool = False
    point_events: float | None = None
    tiers: Sequence[str] = ()
    videos: str | None = None
    observations: Sequence[str] = ()
    time_offset: float | None = None
    more_paths: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    ignore_columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    folds: int | None = None
    second_coder: Sequence[str] = ()
    second_observations: Sequence[str] = ()

    @property
    def paths(self) -> list[Path]:
        """All files and folders that the data set is read from, each listed once."""
        return list(dict.fromkeys(map(Path, filter(None, [self.path, *self.more_paths]))))

    @property
    def preparation(self) -> Preparation:
        """The cropping, resizing and change of frame rate that the settings ask for.

        The frames of a public data set are not deinterlaced, and their pixels' aspect ratio and
        range of brightness are not corrected, because the published experiments did not do so
        either.
        """
        stored = self.format not in (*OWN_FORMATS, "demo")
        return Preparation(self.crop, self.short_side, self.max_fps, fps=self.fps, stored=stored)
