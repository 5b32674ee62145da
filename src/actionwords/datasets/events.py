"""Recordings, and the bouts that someone marked in them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source
from actionwords.errors import InputError

WHOLE = 1e9  # seconds: the end of a bout that lasts as long as its recording
SLACK = 0.5  # seconds by which a bout may outlast its recording


class Event(NamedTuple):
    """A row of an annotation. Without a label it marks background.

    Attributes:
        where: its file and row, for errors.
        video: the recording, without bouts.
        start, end: in seconds of that file; equal for a point event.
    """

    where: str
    video: Video
    label: str
    start: float = 0
    end: float = WHOLE


def recordings(events: Iterable[Event], source: Source) -> list[Video]:
    """Each with its bouts, as [label, start, end, where]."""
    videos: dict[str, Video] = {}
    for where, video, label, start, end in events:
        known = videos.setdefault(video.path, replace(video, labels=[], bouts=[]))
        if (known.group, known.roles) != (video.group, video.roles):
            raise InputError(f"{where}: {video.id} is listed before with another group or split.")
        if end < start:
            raise InputError(f"{where}: it ends at {end:g} s, before it starts at {start:g} s.")
        if end == start and label:
            if source.point_events is None:
                raise InputError(
                    f"{where}: '{label}' is a point event, which has no length. Set `point_events` "
                    "(--point-events) to the seconds that each lasts, or to 0 to skip them."
                )
            start, end = max(start - source.point_events / 2, 0), end + source.point_events / 2
            where = ""  # it may reach past the end
        if end > start:
            known.bouts.append([label, start, end, where])
            known.labels.extend([label] * bool(label))
    if not videos:
        raise InputError(f"{source.path} holds no events.")
    return list(videos.values())


def within_recording(video: Video, length: float) -> tuple[Video, list[str]]:
    """The video with bouts [label, start, end] cut to its length; and those far past it."""
    late = [
        f"{where or label}: it ends at {end:g} s, and {video.id} at {length:.1f} s"
        for label, start, end, where in video.bouts
        if start >= length or (where and length + SLACK < end < WHOLE)
    ]
    bouts = [[label, start, min(end, length)] for label, start, end, _ in video.bouts]
    return replace(video, bouts=sorted(bouts, key=lambda bout: bout[1:]), seconds=length), late


def seconds(text: str, where: str) -> float:
    """From 83.5, 83,5, 1:23.5 or 0:01:23.5."""
    match = re.fullmatch(
        r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?|\.\d+)", text, re.ASCII
    )
    # 1,234 may be a thousand seconds.
    if match and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        hours, minutes, rest = (float((part or "0").replace(",", ".")) for part in match.groups())
        if not (match[2] and rest >= 60) and not (match[1] and minutes >= 60):
            return 3600 * hours + 60 * minutes + rest
    raise InputError(f"{where}: '{text}' should be a time, such as 83.5 or 0:01:23.5.")
