"""Reading a second person's annotation of some recordings, which is compared with the first.

No model learns from it. It shows how well two people agree, which is the most that a detector can
be shown to reach.
"""

import os
from dataclasses import replace

from actionwords.datasets.listing import listing
from actionwords.datasets.manifest import Video
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.inputs import has_bouts
from actionwords.datasets.source import MIXED, Source
from actionwords.errors import InputError, within
from actionwords.support.wording import counted, first_few


def with_second_coder(videos: list[Video], source: Source) -> tuple[list[Video], list[str]]:
    """Add the second coder's bouts to the recordings that both people coded.

    The second coder's files are those of the setting `second_coder`, or else the data set's own
    files, of which `second_observations` then selects other BORIS observations.

    Returns:
        The recordings, and notices for the user about what was compared and what was left out.
    """
    if not (source.second_coder or source.second_observations):
        return videos, []
    with within("second_coder"):
        second = OwnData(_second_source(source))
    codings = {_place(video): video for video in second.videos}
    if not (both := codings.keys() & set(map(_place, videos))):
        raise InputError(
            "The second coder (--second-coder, --second-observations) coded none of the data set's "
            "recordings. Both people's annotations must name the same video files."
        )
    notices = [*second.notices, f"A second person coded {counted(len(both), 'recording')}."]
    if alone := [video.id for place, video in codings.items() if place not in both]:
        notices.append(f"Coded only by the second person, and not used: {first_few(alone, 3)}.")
    classes = {*source.ignore, *(label for video in videos for label in video.labels)}
    if unknown := sorted({label for video in second.videos for label in video.labels} - classes):
        names = first_few(unknown, 6)
        notices.append(f"Classes that only the second person used, and not compared: {names}.")

    def coded(video: Video) -> Video:
        if not (other := codings.get(_place(video))):
            return video
        bouts, partial = [bout[:3] for bout in other.bouts], source.partial or other.partial
        return replace(video, second_coding={"bouts": bouts, "partial": partial})

    return list(map(coded, videos)), notices


def listing_with_second_coder(source: Source) -> str:
    """Hash a data set as `listing` does, so that a change by the second coder is noticed too."""
    if not (source.second_coder or source.second_observations):
        return listing(source)
    return listing(source, with_second_coder(OwnData(source).videos, source)[0])


def _second_source(source: Source) -> Source:
    """Make the settings by which the second coder's files are read as a data set of their own."""
    first, *others = map(str, source.second_coder or source.paths)
    second = replace(source, format=MIXED, path=first, more_paths=others)
    second = replace(second, observations=source.second_observations, ignore=(), group_pattern=None)
    if (second.paths, list(second.observations)) == (source.paths, list(source.observations)):
        raise InputError(
            "These are the first coder's own annotations. Give the other person's file, or select "
            "their BORIS observations with --second-observations."
        )
    if not (source.recordings and has_bouts(second)):
        raise InputError("Coders are compared only on recordings, with start and end times.")
    return second


def _place(video: Video) -> tuple[str, str]:
    path, region = video.place
    return os.path.realpath(path), region
