"""Opening the videos that a manifest (the list of a data set's checked videos) names."""

from collections.abc import Sequence
from dataclasses import replace

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.video.clip import Clip
from actionwords.video.pictures import video_digest
from actionwords.video.preparation import Preparation


def open_clip(video: Video, step: int = 1) -> Clip:
    """Open a video as a clip, after checking that its files have not changed since planning."""
    for path, expected in video.files.items():
        if video_digest(path) != expected:
            raise InputError(f"{path} changed during the run. Run the same command again.")
    preparation = Preparation(**video.preparation)
    return Clip(
        video.path, preparation, video.boxes, video.first, video.last, step, span=video.span
    )


def open_regions(regions: Sequence[Video]) -> list[Clip]:
    """Open several regions of one video as clips, and check once that its file is unchanged."""
    clip = open_clip(regions[0])
    return [replace(clip, preparation=Preparation(**region.preparation)) for region in regions]
