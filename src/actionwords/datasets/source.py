"""Where a data set comes from, and how its videos are to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Source:
    """The settings that decide a manifest. docs/configuration.md explains each."""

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

    @property
    def preparation(self) -> dict[str, Any]:
        """What happens to its frames before extraction: the arguments of a Preparation."""
        return {"crop": self.crop, "short_side": self.short_side, "max_fps": self.max_fps}
