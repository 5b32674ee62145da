"""Assigns the behaviours coded in a BORIS session to its videos, and checks those videos."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from actionwords.datasets.formats.boris.observation import Observation
from actionwords.datasets.formats.media import VideoFinder
from actionwords.datasets.formats.stored_regions import in_regions
from actionwords.datasets.manifest import Video
from actionwords.datasets.own.events import WHOLE, Event
from actionwords.errors import InputError
from actionwords.video.timing import declared_seconds

#: Programs measure a video's length differently, by up to these seconds plus this share of it.
LENGTH_SLACK, LENGTH_SLACK_SHARE = 1, 0.001
ROUNDING = 0.01  # seconds by which sums of BORIS's rounded times may differ
NO_ACTOR = "No focal subject"  # as exports write it
YEAR = 365 * 24 * 3600  # seconds


@dataclass(frozen=True)
class CodedVideo:
    """The part of a BORIS observation (one coding session) that lies in one video.

    Times are in seconds from the start of that video.

    Attributes:
        watched: the start and end of the time that was coded; (0, WHOLE) if all of it was.
        events: the bouts, or the parts of them that lie in this video.
    """

    observation: Observation
    video: Video
    watched: tuple[float, float]
    events: list[Event]


def place(observation: Observation, finder: VideoFinder) -> list[CodedVideo]:
    """Assign a BORIS observation's bouts to its videos, converting to each video's own time.

    An observation is one coding session in the annotation tool BORIS. A bout is one occurrence of
    an action, with its start and end. Videos that nobody coded are left out.
    """
    videos = [
        finder.find([name], observation.file, observation.where) for name in observation.videos
    ]
    videos = in_regions(videos, observation.regions, observation.where)
    lengths = _checked_lengths(observation, videos)
    offset = observation.offset or 0
    playing_starts = [offset + start for start in accumulate(lengths[:-1], initial=0.0)]
    starts = [offset + start for start in observation.starts] or playing_starts
    _check_clock(observation, min(starts))
    first_watched, last_watched = _watched(observation, sum(lengths))

    coded_videos = []
    for video, length, start, playing_start in zip(
        videos, lengths, starts, playing_starts, strict=True
    ):
        events = list(_events_in(video, observation, starts, start, length))
        first = round(min(max(first_watched - playing_start, 0), length), 3)
        last = round(max(last_watched - playing_start, 0), 3)
        if first < min(last, length - ROUNDING):
            watched = first, WHOLE if last >= length - ROUNDING else last
            coded_videos.append(CodedVideo(observation, video, watched, events))
        elif events:
            coded_videos.append(CodedVideo(observation, video, (0, 0), events))
    return coded_videos


def _check_clock(observation: Observation, video_start: float) -> None:
    """Refuse a BORIS event that starts before the first video, or whose time is a calendar date."""
    for bout in observation.bouts:
        if bout.start < video_start - ROUNDING:
            raise InputError(
                f"{bout.where}: '{bout.label}' starts at {bout.start:.3f} s, before the video "
                f"does at {video_start:.3f} s. Check the observation's time offset in BORIS."
            )
        if bout.start > video_start + YEAR:
            raise InputError(
                f"{bout.where}: the time {bout.start:.3f} is a date (seconds since 1970), and the "
                "file does not state the date and time at which the video began. If this file is "
                "an export, give the project's .boris file instead."
            )


def _events_in(
    video: Video, observation: Observation, starts: list[float], start: float, length: float
) -> Iterator[Event]:
    """Yield the parts of an observation's bouts that lie in one video, in that video's own time.

    An observation is one coding session in the annotation tool BORIS. A bout is one occurrence of
    an action, with its start and end.

    Args:
        starts: the time in seconds at which each of the observation's videos begins.
        start, length: the time at which this video begins, and its length in seconds.
    """
    # The last video takes all later bouts, so that the check of the data set names them.
    next_start = min((other for other in starts if other > start), default=math.inf)
    for bout in observation.bouts:
        bout_start = max(bout.start, min(starts))
        if start <= bout_start < next_start or bout_start < start < bout.end:
            first = round(max(bout_start - start, 0), 3)
            last = round(length if bout.end > next_start else bout.end - start, 3)
            # What rounding leaves of a bout at the edge of a video is no point event.
            if first != last or bout.start == bout.end:
                actor = "" if bout.actor == NO_ACTOR else bout.actor
                yield Event(bout.where, video, bout.label, first, last, actor)


def _watched(observation: Observation, length: float) -> tuple[float, float]:
    """Return the (start, end) of the time that a BORIS coding session is known to cover.

    Both are in seconds, counted as BORIS counts the times of the session's events. The result is
    (-inf, inf) if the videos were annotated from beginning to end.
    """
    if observation.interval:
        return observation.interval
    coded = observation.coded_seconds
    if coded is not None and abs(coded - length) > ROUNDING * len(observation.videos):
        # The export does not say which part it covers. Its own events certainly lie within it.
        bouts = observation.bouts
        return min(bout.start for bout in bouts), max(bout.end for bout in bouts)
    return -math.inf, math.inf


def _checked_lengths(observation: Observation, videos: list[Video]) -> list[float]:
    """List the length in seconds of each video of a BORIS coding session, after checking it.

    A file whose length differs from the one that BORIS recorded is refused as the wrong video.
    """
    where, measured = observation.where, [declared_seconds(video.path) for video in videos]
    for name, video, stated, actual in zip(
        observation.videos, videos, observation.lengths, measured, strict=False
    ):
        if _differ(stated, actual):
            raise InputError(
                f"{where}: BORIS says that {name} lasts {stated:.1f} s, but {video.path} lasts "
                f"{actual:.1f} s, so it is another video or an incomplete copy. Replace that file "
                "with the video that was annotated, or name the right video's folder in the "
                "setting `videos` (--videos)."
            )
    total = observation.total_length
    if total and not observation.lengths and _differ(total, sum(measured)):
        other_causes = (
            " Or the observation has a file without events, or a longer second camera, which "
            "this export does not name: then give the project's .boris file instead."
        )
        raise InputError(
            f"{where}: the observation lasts {total:.1f} s, but the videos found for it "
            f"({', '.join(video.id for video in videos)}) last {sum(measured):.1f} s. They may "
            "be other videos than those that were coded." + other_causes * (total > sum(measured))
        )
    return observation.lengths or measured


def _differ(stated: float, measured: float) -> bool:
    """Tell whether two video lengths, in seconds, differ too much to be those of one video.

    A length of 0 is unknown, and gives False.
    """
    slack = LENGTH_SLACK + LENGTH_SLACK_SHARE * stated
    return bool(stated and measured) and abs(stated - measured) > slack
