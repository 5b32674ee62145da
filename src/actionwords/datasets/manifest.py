"""The manifest: the list of videos, labels and folds into which every data set is read.

Each video's entry holds its file, its labels, its subject or scene, and its size in pixels and
frames. A fold is one division of the videos into training and test videos.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from actionwords.support.digests import digest
from actionwords.support.storage import read_json, write_json
from actionwords.video.region import Region, with_region


@dataclass(frozen=True)
class Video:
    """One clip or recording of a data set, with its labels and what decoding it showed.

    A clip is a short video that is labelled as a whole. A recording is a long video with bouts,
    which are occurrences of actions with their start and end times.

    Attributes:
        id: the video's name within the data set. A region's name is part of it, in brackets.
        group: the video's subject or scene. A group is never both trained and tested on in a fold.
        roles: "train", "test" or "" (unused), for each of the data set's given splits.
        boxes: the path of a file of bounding boxes around people.
        first, last: the video's range of frames in its file, counted from 0 and both included.
        files: the content hash of the video's file and of its file of boxes, by path.
        frames, size: the number of frames, and their width and height in pixels, as the feature
            extractor sees them.
        preparation: the arguments of the Preparation (the cropping, resizing and change of frame
            rate) that is applied to the video.
        plain: whether the decoded frames need no correction other than a rotation. Deinterlacing is
            an example of such a correction.
        same_as: among videos that show the same frames, the one with the smallest key (content
            hash) counts as the original. The others hold its key here. It is "" for an original.
        salt: extra text that is hashed into the key. It gives different keys to videos whose files
            of precomputed features are all empty. It also gives a new key to a video whose
            timestamps were repaired, so that its older features are not reused.
        bouts: a recording's bouts, each a label with its start and end in seconds. A bout without a
            label marks background.
        seconds: the length of a recording in seconds.
        span: the start and end within the file, in seconds, if the video is only a stretch of a
            recording.
        partial: whether the time outside this recording's bouts is unknown, and not background.
            Time that was watched and showed no action is then a bout without a label.
        region: the rectangle of the picture that this recording shows, or None for all of it.
            Several regions of one file are separate recordings with the same `path`.
        subject: the subject as the user named it, or "" if the user did not. Unlike `group`, it is
            not changed when the folds are made.
        second_coding: a second person's annotation of the recording, with the entries `bouts` and
            `partial`. It is only compared with the first annotation, and never learned from.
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
    region: Region | None = None
    subject: str = ""
    second_coding: dict[str, Any] | None = None

    @cached_property
    def key(self) -> str:
        """A hash of the video's contents, frame range and region, which identifies it in a run."""
        files = sorted([*self.files.values(), *filter(None, [self.salt])])
        return digest(files, self.first, self.last, *self.span, *self.crop)

    @property
    def crop(self) -> list[int]:
        """The left, top, width and height of the video's region, or nothing if it has no region."""
        return self.region.crop if self.region else []

    @property
    def place(self) -> tuple[str, str]:
        """The path of the video's file and the name of its region, which tell recordings apart."""
        return self.path, self.region.name if self.region else ""

    @property
    def file_id(self) -> str:
        """The name of the video's file within the data set, without the name of its region."""
        return self.id.removesuffix(with_region("", self.region))

    @property
    def content(self) -> str:
        """An identifier shared by all videos that show the same frames, in any file format."""
        return self.same_as or self.key

    @property
    def pixels(self) -> int:
        """The number of pixels in one frame, after any cropping and resizing."""
        return self.size[0] * self.size[1]

    @cached_property
    def number(self) -> int:
        """A hash of the video's name, which decides in which file its features are stored.

        All regions of one video have the same number, so that one job decodes it for all of them.
        """
        return int(digest(self.file_id, *self.span), 16)


@dataclass(frozen=True)
class Fold:
    """One division of a data set, as the indices of its training videos and its test videos."""

    train: list[int]
    test: list[int]


@dataclass(frozen=True)
class Manifest:
    """A data set's videos, together with the folds on which methods are trained and tested.

    Attributes:
        protocol: a description of how the folds were made, which is printed under tables of scores.
        cross_validated: whether the predictions of all folds are scored together. Otherwise each
            fold is scored separately.
        caveats: what every output must say about this data, such as that it is synthetic.
        notes: remarks for the user on how the videos were read, such as that they were resized.
        preparation, conditions: the arguments of the videos' Preparation (cropping, resizing and
            change of frame rate) and Conditions (the sizes and frame rates that result).
        recordings: whether the videos are long recordings with bouts (actions with start and end
            times), and not clips that are labelled as a whole.
        partial: whether the time outside the bouts is unknown, and not background.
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
        """The names of all classes that occur in the videos, sorted."""
        return sorted({label for video in self.videos for label in video.labels})

    @cached_property
    def distinct(self) -> dict[str, Video]:
        """The videos by key (content hash), in sorted order, with identical files listed once.

        Of several identical files, the one whose name sorts first is kept.
        """
        named = sorted(self.videos, key=lambda video: video.id, reverse=True)
        return dict(sorted({video.key: video for video in named}.items()))

    @cached_property
    def listing(self) -> str:
        """A hash of the videos' contents, names, labels and folds, but not their paths.

        It also covers the remarks about the data set that reports print (`caveats` and `notes`).
        """
        videos = [(video.id, video.frames, video.preparation) for video in self.videos]
        second = [(video.id, video.second_coding) for video in self.videos if video.second_coding]
        return digest(self.key, videos, self.protocol, self.caveats, self.notes, *second)

    @cached_property
    def truth(self) -> np.ndarray:
        """The label matrix, (videos, classes) bool, which says which classes each video shows."""
        return np.array([[name in video.labels for name in self.classes] for video in self.videos])

    @cached_property
    def units(self) -> np.ndarray:
        """The number of the independent unit that each video belongs to, (videos,) int.

        A unit is the video's group (its subject or scene) or, without groups, the video together
        with any copies of it. Confidence intervals resample whole units.
        """
        names = [video.group or video.content for video in self.videos]
        return np.unique(names, return_inverse=True)[1]

    @cached_property
    def rows(self) -> np.ndarray:
        """The row number of each video in the data set's Gram matrices.

        A Gram matrix holds the dot product of the feature vectors of every pair of videos. Its rows
        are sorted by the hash of each video's content, so identical files share one row. The
        result is an array of integers with the shape (videos,), in the order of `self.videos`.
        """
        return np.unique([video.key for video in self.videos], return_inverse=True)[1]

    @cached_property
    def splits(self) -> list[np.ndarray]:
        """The indices of the videos in each separately scored test set.

        Each given train/test split has its own test set. Cross-validation has a single test set,
        because the predictions of all its folds are scored together.
        """
        tests = [np.array(fold.test) for fold in self.folds]
        return [np.concatenate(tests)] if self.cross_validated else tests

    @cached_property
    def key(self) -> str:
        """A hash of all that scores depend on: the videos' contents, labels, groups and folds."""
        videos = [(video.key, video.content, video.labels, video.group) for video in self.videos]
        bouts = [[video.bouts for video in self.videos], self.partial] * self.recordings
        if any(video.partial for video in self.videos):
            bouts.append([video.partial for video in self.videos])
        if any(video.subject not in ("", video.group) for video in self.videos):
            bouts.append([video.subject for video in self.videos])
        folds = [vars(fold) for fold in self.folds]
        return digest(videos, folds, self.cross_validated, self.multi_label, *bouts)

    def never_tested(self, folds: Sequence[int]) -> list[int]:
        """List the videos on which one PCA and codebook may be fitted for use in all of `folds`.

        Videos and folds are given by their indices. No test video of those folds is listed. If the
        data came with train/test splits, these are the videos that train in all of the folds. Under
        cross-validation, they are the videos that none of the folds tests.
        """
        if self.cross_validated:
            return sorted(
                set(range(len(self.videos))).difference(*(self.folds[i].test for i in folds))
            )
        return sorted(set.intersection(*(set(self.folds[i].train) for i in folds)))

    def save(self, path: Path | str) -> None:
        """Write the data set's videos, labels and folds to a JSON file."""
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a data set's videos, labels and folds from a JSON file that `save` wrote."""
        fields = read_json(path)
        for video in fields["videos"]:
            video["region"] = Region(*video["region"]) if video.get("region") else None
        fields["videos"] = [Video(**video) for video in fields["videos"]]
        fields["folds"] = [Fold(**fold) for fold in fields["folds"]]
        return cls(**fields)
