"""Opening the videos that a job names."""

from collections.abc import Iterator, Mapping
from typing import Any

from actionwords.errors import InputError
from actionwords.features.pictures import video_digest
from actionwords.features.video import Clip, Preparation
from actionwords.stages.progress import progress

#: By key: the arguments of each video's Clip, and under `files` the digest of each of its files.
Videos = Mapping[str, Mapping[str, Any]]


def open_clip(video: Mapping[str, Any], preparation: Mapping[str, Any], step: int) -> Clip:
    """A clip whose files are still those that went into the job's key."""
    for path, expected in video["files"].items():
        if video_digest(path) != expected:
            raise InputError(f"{path} changed during the run. Run the same command again.")
    arguments = {
        name: value for name, value in video.items() if name not in ("files", "preparation")
    }
    return Clip(preparation=Preparation(**preparation), step=step, **arguments)


def open_clips(
    videos: Videos, preparation: Mapping[str, Any], step: int
) -> Iterator[tuple[str, Clip]]:
    """Each video's key and clip, in the order of the keys."""
    for key in progress(sorted(videos), "videos"):
        yield key, open_clip(videos[key], preparation, step)
