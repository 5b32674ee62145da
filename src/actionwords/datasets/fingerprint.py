"""A short fingerprint of labelled videos, by which a paper can name the data that it used."""

from collections.abc import Iterable

from actionwords.datasets.manifest import Video
from actionwords.support.digests import digest


def fingerprint(videos: Iterable[Video]) -> str:
    """Digest the contents of some videos' files, with their regions, labels and subjects.

    The files' names and order, the folds and the seed do not count. Times count to a millisecond.
    """
    return digest(
        sorted(
            digest(
                sorted(video.files.values()),
                [video.first, video.last, *video.span],
                video.region and video.region.crop,
                video.labels,
                sorted([label, f"{start:.3f}", f"{end:.3f}"] for label, start, end in video.bouts),
                video.subject,
            )
            for video in videos
        )
    )
