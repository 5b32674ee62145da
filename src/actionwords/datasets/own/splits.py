"""Translating a user's names for parts of a data set, such as "validation", into train or test.

Validation videos are tested on if there are no test videos, and are otherwise trained on.
"""

from dataclasses import replace

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError

SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def with_roles(videos: list[Video]) -> list[Video]:
    """Replace each video's split name, such as "validation", with "train" or "test".

    Validation videos are tested on if there are no test videos. Otherwise they are trained on,
    since nothing is tuned on them. If all videos are for training, their `roles` are emptied, so
    that they are cross-validated as if no split had been given.
    """
    parts = {SPLITS[name.lower()] for video in videos for name in video.roles}
    if parts <= {"train"}:
        return [replace(video, roles=[]) for video in videos]
    if unsplit := [video.id for video in videos if not video.roles]:
        advice = "Give a split for all videos, or for none."
        raise InputError.listing("videos have no split, though others have", unsplit, advice)
    roles = {"train": "train", "test": "test", "val": "train" if "test" in parts else "test"}
    return [replace(video, roles=[roles[SPLITS[video.roles[0].lower()]]]) for video in videos]
