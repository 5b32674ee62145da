"""Judges by their contents whether a table's unused columns hold times or subjects.

No list of headings can cover every language and habit. The list here therefore names the
headings that are harmless, and a column with any other heading is judged by its cells.
"""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from actionwords.datasets.own.columns import (
    IDENTIFIER,
    SUBJECT,
    TIME_WORDS,
    Table,
    plain,
    time_word,
)
from actionwords.datasets.own.events import SLACK, seconds
from actionwords.errors import InputError
from actionwords.video.timing import declared_seconds

#: A heading with one of these words describes a video, and names neither a moment nor a subject.
HARMLESS = re.compile(
    r"\b(notes?|comments?|remarks?|description|score|probability|confidence|rating|quality"
    r"|difficulty|severity|intensity|duration|length|frames|fps|rate|width|height|size|bytes"
    r"|resolution|codec|format|x|y|left|top|right|bottom|count|index|row|age|weight|sex|gender"
    r"|genotype|strain|species|condition|treatment|dose|temperature|date|year|week|day|created"
    r"|modified|session|trial|take|repetition|phase|batch|fold|cam|camera|view|arena|cage|room"
    r"|site|location|light|lighting|coder|annotator|observer|rater|scorer|version|licen[cs]e)\b"
)
CLOCK = r"\d+(:\d\d)+([.,]\d+)?"
NUMBER = r"\d+([.,]\d+)?"
#: Cells that can only be times: 1:23.5, 12 s, 1.5-4.0 or 0:10 to 0:14.
CERTAIN_TIME = re.compile(
    rf"{CLOCK}|{NUMBER} ?(s|secs?|ms)|({CLOCK}|{NUMBER}) ?(-|\u2013|to) ?({CLOCK}|{NUMBER}) ?s?"
)
NUMBERED_NAME = re.compile(r"[^\W\d_]+[ _#-]?\d+[a-z]?", re.IGNORECASE)  # m3, rat_12, P07b
SHORT_NAME = re.compile(r"[\w#'-]+( [\w'-]+)?")
MOST_TIME_COLUMNS = 3  # a longer run of numeric columns holds measurements
FEWEST_SUBJECTS = 4  # fewer plain words or numbers are more probably conditions
VIDEOS_OPENED = 5


class Likelihood(IntEnum):
    """How likely it is that a column names subjects."""

    POSSIBLE = 1  # videos share its values
    PLAUSIBLE = 2  # it also has many values, and each is a short name or number
    LIKELY = 3  # its heading or its values are those of identifiers


class SubjectColumn(NamedTuple):
    """An unused column of a user's table that may name the subject of each video.

    `videos` maps each value in the column to the paths of the videos that have that value.
    """

    heading: str
    likelihood: Likelihood
    videos: dict[str, set[str]]


def refuse_unread_times(table: Table, paths: Sequence[str]) -> None:
    """Refuse a table that seems to hold start and end times in columns that were not recognised.

    Otherwise each row's label would be applied to its whole video, and not to the time meant.

    Args:
        paths: the video of each row.
    """
    columns = [i for i in table.unused if i not in table.dismissed]
    suspects = [i for i in columns if _is_time_column(table, i, paths)]
    suspects = suspects or next(_time_pairs(table, columns, paths), [])
    if not suspects:
        return
    headings = [table.heading(i) for i in suspects]
    shown = " and ".join(f"'{table.heading(i)}' ({table.filled_cells(i)[0]:.20})" for i in suspects)
    start, end = shlex.quote(headings[0]), shlex.quote(headings[:2][-1])
    ignoring = " ".join(f"--ignore-column {shlex.quote(heading)}" for heading in headings)
    raise InputError(
        f"{table.file} seems to hold times in {shown}, but it is not clear what they mean.\n"
        f"  If they say when each action happens, give --column start={start} with --column "
        f"end={end if len(headings) > 1 else 'HEADING'} or --column duration=HEADING. For events "
        "that mark only an instant, name one column as both start and end.\n"
        f"  If each video shows its action from beginning to end, give {ignoring}.\n"
        "  In a configuration file, these are the settings `columns` and `ignore_columns`."
    )


def subject_columns(table: Table, paths: Sequence[str]) -> Iterator[SubjectColumn]:
    """Find the unused columns that may name the subject of each video.

    Args:
        paths: the video of each row.
    """
    labels = table.cells(table.columns["label"])
    for column in table.unused:
        if column in table.dismissed:
            continue
        heading, cells = plain(table.heading(column)), table.cells(column)
        videos = defaultdict(set)
        for cell, path in zip(cells, paths, strict=True):
            if cell:
                videos[cell].add(path)
        is_named = re.fullmatch(f"{SUBJECT}( ?{IDENTIFIER})?", heading)
        if not is_named and (
            HARMLESS.search(heading)
            or not 1 < len(videos) < len(set(paths))
            or _varies_within_a_video(cells, paths)
            or _is_a_renaming(cells, labels)
        ):
            continue
        likelihood = Likelihood.POSSIBLE
        if is_named or heading.split()[-1:] == ["id"] or all(map(NUMBERED_NAME.fullmatch, videos)):
            likelihood = Likelihood.LIKELY
        elif (
            FEWEST_SUBJECTS <= len(videos) <= len(set(paths)) / 2
            and all(cells)
            and all(map(SHORT_NAME.fullmatch, videos))
        ):
            likelihood = Likelihood.PLAUSIBLE
        yield SubjectColumn(table.heading(column), likelihood, videos)


def _is_time_column(table: Table, column: int, paths: Sequence[str]) -> bool:
    """Tell whether the heading or the entries of one table column suggest that it holds times."""
    heading, cells = plain(table.heading(column)), table.filled_cells(column)
    is_numeric = table.holds_times(column)
    boundaries = {*TIME_WORDS["start"], *TIME_WORDS["end"], "from", "until"}
    if is_numeric and boundaries.intersection(heading.split()):
        return True
    if _cannot_be_times(heading):
        return False
    if 2 * sum(bool(CERTAIN_TIME.fullmatch(cell)) for cell in cells) > len(cells):
        return True
    if not is_numeric:
        return False
    # One clip with one label has no reason to be listed twice with different numbers.
    clips = list(zip(paths, table.cells(table.columns["label"]), strict=True))
    is_named = time_word(heading) == "" or "frame" in heading.split()
    return is_named or _varies_within_a_video(table.cells(column), clips)


def _time_pairs(table: Table, columns: list[int], paths: Sequence[str]) -> Iterator[list[int]]:
    """Yield pairs of adjacent numeric columns that could be a start, and an end or a duration.

    Each pair is a list of the two columns' indices.
    """
    numeric = list(filter(table.holds_times, columns))
    unknown = [i for i in numeric if not _cannot_be_times(plain(table.heading(i)))]
    if len(unknown) > MOST_TIME_COLUMNS:
        return
    for first, second in pairwise(numeric):
        is_duration = time_word(table.heading(second)) in ("duration", "length")
        if second != first + 1 or first not in unknown or not (second in unknown or is_duration):
            continue
        try:
            spans = [
                (path, seconds(cells[first], ""), seconds(cells[second], ""))
                for path, (_, cells) in zip(paths, table.rows, strict=True)
                if cells[first] and cells[second]
            ]
            is_ordered = not is_duration and all(start < end for _, start, end in spans)
            if spans and (is_ordered or _fit_their_videos(spans[:VIDEOS_OPENED])):
                yield [first, second]
        except (InputError, OSError):  # an unreadable video is reported by the check of all videos
            continue


def _cannot_be_times(heading: str) -> bool:
    """Tell whether a column heading names an identifier, or a property such as age or camera.

    The heading must already be reduced to lower-case words by `plain`.
    """
    return bool(HARMLESS.search(heading) or re.search(rf"\b({SUBJECT}|{IDENTIFIER})$", heading))


def _fit_their_videos(spans: list[tuple[str, float, float]]) -> bool:
    """Tell whether every (video path, start, duration), in seconds, lies within its video."""
    return all(
        duration > 0 and start + duration <= declared_seconds(path) + SLACK
        for path, start, duration in spans
    )


def _varies_within_a_video(cells: Sequence[str], videos: Sequence[object]) -> bool:
    """Tell whether a column has different values in two rows of the same video."""
    pairs = {(video, cell) for video, cell in zip(videos, cells, strict=True) if cell}
    return len(pairs) > len({video for video, _ in pairs})


def _is_a_renaming(cells: Sequence[str], labels: Sequence[str]) -> bool:
    """Tell whether a column only spells the labels in another way, as class numbers do."""
    return len(set(zip(cells, labels, strict=True))) == len(set(cells)) == len(set(labels))
