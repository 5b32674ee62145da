"""The published sizes of the public data sets, for estimating costs before any download."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from actionwords.datasets.manifest import Manifest, Video
from actionwords.datasets.source import Source

FRAME = 320 * 240  # pixels
#: Roughly how many local features each extractor finds in a frame of that size.
DENSITY = {"idt": 150, "dt": 200, "stip": 18}
FEATURE_BYTES = 480  # One stored trajectory takes this many bytes.
#: If this environment variable is set, a run starts although its estimated needs are not met.
IGNORE_ESTIMATES = "ACTIONWORDS_IGNORE_ESTIMATES"


@dataclass(frozen=True)
class Size:
    """The published size of a public data set.

    Attributes:
        frames: the total number of frames.
        size: the frames' width and height in pixels. For HMDB51 and Hollywood2, these are typical
            values.
        download: the size of the download in bytes.
        roles: a function that gives the role ("train", "test" or "") of a class's i-th video in
            each split. It gives no roles if the data set is cross-validated.
    """

    videos: int
    classes: int
    frames: float
    size: tuple[int, int]
    download: float
    roles: Callable[[int], list[str]] = lambda _: []

    def manifest(self) -> Manifest:
        """Make up a list of videos and folds of this data set's size, for estimating costs.

        All videos have the data set's mean number of frames, and they belong to 25 groups (subjects
        or scenes).
        """
        from actionwords.datasets.folds import given_splits, leave_one_group_out  # slow to import

        videos = []
        for i in range(self.videos):
            place, label = divmod(i, self.classes)
            video = Video(str(i), "", [str(label)], str(place % 25), self.roles(place))
            videos.append(
                replace(
                    video,
                    salt=f"{i} of {self.videos}",
                    frames=round(self.frames / self.videos),
                    size=self.size,
                )
            )
        return (given_splits if videos[0].roles else leave_one_group_out)(videos)


def _hmdb51(place: int) -> list[str]:
    """Make up a video's part in HMDB51's three train/test splits, for estimating run times.

    `place` is the video's index within its class. The result lists "train", "test" or "" (unused)
    for each split. Like the official splits, each trains on 70 videos of a class and tests on 30,
    and few videos are training videos in all three.
    """
    shifted = ((place + 44 * split) % 133 for split in range(3))
    return ["train" if position < 70 else "test" if position < 100 else "" for position in shifted]


def _jhmdb(place: int) -> list[str]:
    """Imitate J-HMDB's three splits for the video at position `place` within its class.

    The result lists "train" or "test" for each split. Each split tests on 6 videos in 20, and two
    videos in five train in all three splits.
    """
    return ["test" if 0 <= place % 20 - 3 * split < 6 else "train" for split in range(3)]


def _ucf101(place: int) -> list[str]:
    return ["test" if place % 25 // 7 == split else "train" for split in range(3)]


SIZES = {
    "hmdb51": Size(6766, 51, 0.63e6, (340, 240), 2e9, _hmdb51),
    "ucf101": Size(13_320, 101, 2.47e6, (320, 240), 7e9, _ucf101),
    "ucf50": Size(6618, 50, 1.3e6, (320, 240), 3.5e9),
    "hollywood2": Size(1707, 12, 0.5e6, (600, 320), 15e9, lambda i: [("train", "test")[i % 2]]),
    "jhmdb": Size(928, 21, 31_838, (320, 240), 1.9e8, _jhmdb),
    "ut-interaction": Size(120, 6, 14e3, (300, 240), 3e7),
    "kth": Size(2391, 6, 0.23e6, (160, 120), 1.2e9, lambda i: [("train", "test")[i % 25 >= 16]]),
}


def published_manifest(source: Source, seed: int) -> Manifest:
    """Make up the videos and folds of a public data set that has not been checked yet."""
    from actionwords.datasets.folds import instead_of_given_splits  # slow to import

    manifest = SIZES[source.format].manifest()
    if source.folds:
        return instead_of_given_splits(manifest.videos, source.folds, seed)
    return manifest
