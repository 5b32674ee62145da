"""The one form that every data set takes, whatever its format."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from actionwords.support.digests import digest
from actionwords.support.storage import read_json, write_json


@dataclass(frozen=True)
class Video:
    """A labelled video.

    Attributes:
        id: its name within the data set.
        group: videos of one subject or scene, which never lie on both sides of a fold.
        roles: "train", "test" or "" (unused) in each of the data set's given splits.
        boxes: a file of boxes around people.
        first, last: its frames within the file, counted from 0 and both included.
        files: the digest of the video's file, and of its boxes.
        frames, size: their number, and their width and height, as the extractor will see them.
        preparation: the arguments of the Preparation that brings it to those.
        plain: whether it is shown as it is stored, apart from that and a rotation.
        same_as: the key of another file that shows the same frames, if that key is less.
        salt: changes the key. It tells apart videos whose files are alike only in being empty, or
            marks a video whose timestamps were mended.
        bouts: a recording's, each a label and its start and end in seconds. No label: background.
        seconds: its length.
        span: its start and end in the file's seconds, if it is only a stretch of a recording.
        partial: whether the time outside this recording's bouts is unknown, and not background.
            Time that was watched and showed no action is then a bout without a label.
    """

    id: str
    path: str
    labels: list[str]
    group: str | None = None
    roles: list[str] = field(default_factory=list)
    boxes: str | None = None
    first: int = 0
    last: int | None = None
    files: dict[str, str] = field(default_factory=dict)
    frames: int = 0
    size: Sequence[int] = (0, 0)
    preparation: dict[str, Any] = field(default_factory=dict)
    plain: bool = True
    same_as: str = ""
    salt: str = ""
    bouts: list[list[Any]] = field(default_factory=list)
    seconds: float = 0
    partial: bool = False
    span: Sequence[float] = ()

    @cached_property
    def key(self) -> str:
        """Digest of all that features depend on. Stages know a video by this alone."""
        files = sorted([*self.files.values(), *filter(None, [self.salt])])
        return digest(files, self.first, self.last, *self.span)

    @property
    def content(self) -> str:
        """Equal for videos that show the same frames, whatever their containers."""
        return self.same_as or self.key

    @property
    def pixels(self) -> int:
        """Of a frame, as the extractor will see it."""
        return self.size[0] * self.size[1]

    @cached_property
    def number(self) -> int:
        """A hash of its name, which decides its shard."""
        return int(digest(self.id, *self.span), 16)


@dataclass(frozen=True)
class Fold:
    """Indices of training and test videos."""

    train: list[int]
    test: list[int]


@dataclass(frozen=True)
class Manifest:
    """Videos and their protocol.

    Attributes:
        protocol: its name, for captions.
        cross_validated: whether the folds' scores are pooled, or are scored one by one.
        caveats: what every output must say about this data, such as "synthetic".
        notes: what captions say of how the videos were read.
        preparation, conditions: the arguments of the videos' Preparation and Conditions.
        recordings: whether they have bouts. If `partial`, time outside those is not known.
    """

    videos: list[Video]
    folds: list[Fold]
    protocol: str
    cross_validated: bool
    multi_label: bool = False
    caveats: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    preparation: dict[str, Any] = field(default_factory=dict)
    conditions: dict[str, Any] | None = None
    recordings: bool = False
    partial: bool = False

    @cached_property
    def classes(self) -> list[str]:
        """The labels, sorted."""
        return sorted({label for video in self.videos for label in video.labels})

    @cached_property
    def distinct(self) -> dict[str, Video]:
        """By key, in order. Of identical files, the one whose name comes first."""
        named = sorted(self.videos, key=lambda video: video.id, reverse=True)
        return dict(sorted({video.key: video for video in named}.items()))

    @cached_property
    def listing(self) -> str:
        """Digest of all that it says, but for where the files lie."""
        videos = [(video.id, video.frames, video.preparation) for video in self.videos]
        return digest(self.key, videos, self.protocol, self.caveats, self.notes)

    @cached_property
    def truth(self) -> np.ndarray:
        """(videos, classes) bool."""
        return np.array([[name in video.labels for name in self.classes] for video in self.videos])

    @cached_property
    def units(self) -> np.ndarray:
        """(videos,) int: what counts as independent, a group or else a distinct video."""
        names = [video.group or video.content for video in self.videos]
        return np.unique(names, return_inverse=True)[1]

    @cached_property
    def rows(self) -> np.ndarray:
        """(videos,) int: each video's row in a Gram matrix, whose rows are the sorted keys."""
        return np.unique([video.key for video in self.videos], return_inverse=True)[1]

    @cached_property
    def splits(self) -> list[np.ndarray]:
        """The videos of each test set that is scored by itself."""
        tests = [np.array(fold.test) for fold in self.folds]
        return [np.concatenate(tests)] if self.cross_validated else tests

    @cached_property
    def key(self) -> str:
        """Digest of all that scores depend on: contents, labels, groups and folds."""
        videos = [(video.key, video.content, video.labels, video.group) for video in self.videos]
        bouts = [[video.bouts for video in self.videos], self.partial] * self.recordings
        if any(video.partial for video in self.videos):
            bouts.append([video.partial for video in self.videos])
        folds = [vars(fold) for fold in self.folds]
        return digest(videos, folds, self.cross_validated, self.multi_label, *bouts)

    def never_tested(self, folds: Sequence[int]) -> list[int]:
        """The videos that may shape what serves some folds: those that train in all of them.

        Under cross-validation, any that none of them tests.
        """
        if self.cross_validated:
            return sorted(
                set(range(len(self.videos))).difference(*(self.folds[i].test for i in folds))
            )
        return sorted(set.intersection(*(set(self.folds[i].train) for i in folds)))

    def save(self, path: Path | str) -> None:
        """Write it as JSON."""
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read what `save` wrote."""
        fields = read_json(path)
        fields["videos"] = [Video(**video) for video in fields["videos"]]
        fields["folds"] = [Fold(**fold) for fold in fields["folds"]]
        return cls(**fields)
