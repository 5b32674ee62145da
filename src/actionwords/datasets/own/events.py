"""Reading the start and end times of annotated events, and turning the events into bouts.

A bout is one occurrence of an action in a long recording, with its start and end in seconds.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.merging import merge_rows
from actionwords.datasets.source import Source
from actionwords.errors import InputError

WHOLE = 1e9  # seconds: the end of a bout that lasts as long as its recording
SLACK = 0.5  # seconds by which a bout may outlast its recording
SHORTEST_BOUT = 0.0009  # seconds; annotation tools count in milliseconds
SHORTEST_MEDIAN_BOUT = 0.02  # seconds, which is less than one frame
AMBIGUOUS_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")  # 1,234 may be over a thousand seconds
#: 1,234.5, 1.234,5 or 1 234,5: the decimal mark shows which sign separates the thousands.
GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?P<separator>[,. '])\d{3}(?!(?P=separator))[.,]\d+")


class Event(NamedTuple):
    """One annotated interval or moment in a recording. An event without a label is background.

    Attributes:
        where: the event's file and row, for error messages.
        video: the recording, without bouts.
        start, end: in seconds of the recording. They are equal for a point event.
        actor: which of several individuals in the picture acts, if the annotation says so.
    """

    where: str
    video: Video
    label: str
    start: float = 0
    end: float = WHOLE
    actor: str = ""


def recordings(events: Iterable[Event], source: Source) -> list[Video]:
    """Gather annotated events by video, and return each video with its events as bouts.

    A bout is one occurrence of an action, with its start and end.
    """
    rows = ((event.where, _as_recording(event, source.point_events)) for event in events)
    if not (videos := merge_rows(rows, one_label=False)):
        raise InputError(f"{source.path} holds no events. Annotate some actions in it first.")
    _refuse_absurd_bouts(videos)
    return videos


def _as_recording(event: Event, point_seconds: float | None) -> Video:
    """Return the recording in which an event lies, with that event as its only bout of action.

    A bout is [label, start, end, where], with times in seconds. `where` names the file and line for
    error messages. A labelled event that starts and ends at the same instant becomes a bout of
    `point_seconds` around that instant, and the instant follows as a fifth item. Such an event
    gives no bout if `point_seconds` is 0, or if it has no label.
    """
    where, video, label, start, end, _ = event
    if end < start:
        raise InputError(
            f"{where}: the bout ends at {end:g} s, before it starts at {start:g} s. Correct its "
            "times."
        )
    bouts = [[label, start, end, where]] if end > start else []
    if end == start and label:
        if point_seconds is None:
            raise InputError(
                f"{where}: '{label}' is a point event, which marks an instant and has no duration. "
                "Set `point_events` (--point-events) to the duration in seconds that every point "
                "event should get, or to 0 to skip all point events."
            )
        if point_seconds > 0:
            half = point_seconds / 2
            bouts = [[label, max(start - half, 0), start + half, where, start]]
    return replace(video, labels=[label] if label and bouts else [], bouts=bouts)


def _refuse_absurd_bouts(videos: Iterable[Video]) -> None:
    """Refuse annotated actions so brief that their times cannot have been given in seconds."""
    bouts = [
        (end - start, where)
        for video in videos
        for label, start, end, where, *_ in video.bouts
        if label
    ]
    if not bouts:
        return
    shortest, where = min(bouts)
    if shortest < SHORTEST_BOUT or median(length for length, _ in bouts) < SHORTEST_MEDIAN_BOUT:
        raise InputError(
            f"{where}: the bout lasts {shortest:.2g} s, which is less than one frame. Times must "
            "be seconds or h:mm:ss.s. A spreadsheet may have saved them as fractions of a day: "
            "if so, multiply them by 86400."
        )


def within_recording(video: Video, length: float, rate: float) -> tuple[Video, list[str]]:
    """Cut a recording's bouts to its length, and describe the bouts that lie past its end.

    A bout is one occurrence of an action, with its start and end.

    Args:
        length, rate: the recording's length in seconds, and its frames per second.

    Returns:
        A pair: the recording with bouts [label, start, end], and a list with a message for each
        bout that starts after the recording's end, or ends further past it than a small tolerance
        allows.
    """
    late, frame = [], 1 / rate
    for label, start, end, where, *point in video.bouts:
        if point:
            is_late, end = start >= length or point[0] > length + frame, point[0]
        else:
            misses_last_frame = label and start > length - frame and end > length + frame
            is_late = start >= length or misses_last_frame or length + SLACK < end < WHOLE
        if is_late:
            late.append(f"{where}: it ends at {end:g} s, and {video.id} at {length:.1f} s")
    bouts = [[label, start, min(end, length)] for label, start, end, *_ in video.bouts]
    return replace(video, bouts=sorted(bouts, key=lambda bout: bout[1:]), seconds=length), late


def seconds(text: str, where: str) -> float:
    """Read a time such as 83.5, 83,5, 1,083.5, 8.35E+01, 1:23.5 or 0:01:23.5 as seconds."""
    text = unicodedata.normalize("NFKC", text)
    if AMBIGUOUS_COMMA.fullmatch(text):
        raise InputError(
            f"{where}: '{text}' should be a time that can be read in only one way. Write "
            f"{text.replace(',', '.')} or {text.replace(',', '')}."
        )
    if grouped := GROUPED_THOUSANDS.fullmatch(text):
        text = text.replace(grouped["separator"], "")
    match = re.fullmatch(
        r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?((?:\d{1,9}(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?)",
        text,
        re.ASCII,
    )
    if match:
        hours, minutes, rest = (float((part or "0").replace(",", ".")) for part in match.groups())
        if rest < (60 if match[2] else WHOLE) and not (match[1] and minutes >= 60):
            return 3600 * hours + 60 * minutes + rest
    raise InputError(f"{where}: '{text:.40}' should be a time, such as 83.5 or 0:01:23.5.")
