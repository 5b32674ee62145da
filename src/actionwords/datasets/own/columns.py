"""Decides which column of a user's table holds the path, the label, the group and the times."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from actionwords.datasets.own.events import AMBIGUOUS_COMMA, seconds
from actionwords.errors import InputError
from actionwords.support.table import Row
from actionwords.video.region import REGION_COLUMNS

SUBJECT = (
    "(subj(ect)?|participant|animal|individual|performer|patient|person|actor|volunteer|signer"
    "|surgeon|athlete|child|infant|mouse|rat|fish|fly|bird|monkey)"
)
IDENTIFIER = "(id|no|nr|num|number|name|code)"
#: Other headings for each role. They count only if no heading is the role's own name.
SYNONYMS = {
    "path": "file|file ?(name|path)|video|video ?(file|name|path)|clip",
    "label": "class|class name|action|activity|behaviou?r|category",
    "group": f"{SUBJECT}( ?{IDENTIFIER})?|group ?{IDENTIFIER}",
    "split": "subset|partition",
}
TIME_ROLES = ("start", "end", "duration")

#: The word that is left of a time column's heading once its units and fillers are removed.
TIME_WORDS = {"start": ("start", "begin", "onset"), "end": ("end", "stop")}
#: These words have other meanings too, so they count only in pairs of columns that hold times.
VAGUE_TIME_WORDS = {
    "start": ("from", ""),
    "end": ("to", "until", "offset", "finish"),
    "duration": ("duration", "dur", "length"),
}
UNITS = {
    "frames": ("frame", "frames"),
    "milliseconds": ("ms", "msec", "millis", "millisecond", "milliseconds"),
    "seconds": ("s", "ss", "sec", "secs", "second", "seconds"),
    "minutes": ("m", "mm", "min", "mins", "minute", "minutes"),
    "hours": ("h", "hh", "hour", "hours"),
}
SECONDS_PER_UNIT = {"milliseconds": 0.001, "minutes": 60, "hours": 3600}
TIME_FILLERS = ("t", "time", "times", "timestamp")
OTHER_FILLERS = ("bout", "event", "action", "behavior", "behaviour", "segment", "in", "of", "at")
#: A number or a clock time, whether or not `seconds` can read it.
TIME_LIKE = re.compile(r"\d[\d:.,]*([eE][-+]?\d+)?|\.\d+", re.ASCII)


@dataclass(eq=False)
class Table:
    """A user's table of clips or events, with the role (path, label, ...) of each column.

    Attributes:
        rows: the rows below the header. Each row has as many cells as the header.
        columns: the index of the column that is used for each role.
        dismissed: the indices of the columns that the user asked to ignore.
    """

    file: Path
    header: list[str]
    rows: list[Row]
    columns: dict[str, int] = field(default_factory=dict)
    dismissed: Collection[int] = ()

    @property
    def has_times(self) -> bool:
        """Whether the table has a time column, so that its rows are events in long recordings."""
        return any(role in self.columns for role in TIME_ROLES)

    @property
    def is_partial(self) -> bool:
        """Whether the table has the column `reviewed`, so that only its rows' times are known."""
        return "reviewed" in self.columns

    @property
    def has_events(self) -> bool:
        """Whether the table annotates long recordings, even if no time is marked in it yet."""
        return self.has_times or self.is_partial

    @property
    def unused(self) -> list[int]:
        """The indices of the non-empty columns that are not read as path, label, time and so on."""
        used = self.columns.values()
        return [i for i in range(len(self.header)) if i not in used and self.filled_cells(i)]

    def cells(self, column: int) -> list[str]:
        """List the text that a column holds in each row of the table."""
        return [cells[column] for _, cells in self.rows]

    def filled_cells(self, column: int) -> list[str]:
        """List the texts in a column of the table, leaving out the empty ones."""
        return list(filter(None, self.cells(column)))

    def heading(self, column: int) -> str:
        """Return a column's heading, or its position if it has no heading."""
        return self.header[column] or f"column {column + 1}"

    def holds_times(self, column: int) -> bool:
        """Tell whether most of a column's non-empty entries are numbers or clock times."""
        cells = self.filled_cells(column)
        return 2 * sum(bool(TIME_LIKE.fullmatch(cell)) for cell in cells) > len(cells)

    def read_time(self, role: str, text: str, where: str) -> float:
        """Convert an entry of a time column to seconds, from the unit that its heading states.

        `role` is "start", "end" or "duration", and `where` names the file and line for errors.
        """
        heading, units = self.heading(self.columns[role]), self._units[role]
        if "frames" in units:
            raise InputError(
                f"{where}: give '{heading}' in seconds, or as h:mm:ss.s. Frame numbers are not "
                "read, because programs count frames in different ways."
            )
        if "," in self._decimal_marks and AMBIGUOUS_COMMA.fullmatch(text.replace(".", ",")):
            if "." in text and "." not in self._decimal_marks:
                raise InputError(
                    f"{where}: '{text}' is ambiguous in a table with decimal commas. Write "
                    f"{text.replace('.', ',')} or {text.replace('.', '')}."
                )
            text = text.replace(",", ".") if self._decimal_marks == {","} else text
        value = seconds(text, where)
        clock_units = units - {"milliseconds"}
        if len(clock_units) > 1:
            # Under "mm.ss", 1.30 is not 1.3 seconds. Under "hh:mm", 1:30 is not 90 seconds.
            if value and (":" not in text or "seconds" not in units):
                raise InputError(
                    f"{where}: '{text}' is ambiguous, because the heading '{heading}' names "
                    f"several units of time. Rename the column to '{role}', and write its times as "
                    "seconds or as h:mm:ss.s."
                )
        elif ":" not in text:
            unit = next(iter(clock_units or units), "seconds")
            return round(value * SECONDS_PER_UNIT.get(unit, 1), 9)
        return value

    @cached_property
    def _units(self) -> dict[str, set[str]]:
        return {role: _units(self.header[column]) for role, column in self.columns.items()}

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The decimal marks, "." or ",", that the table's times unambiguously use.

        A time such as 2,5 shows a decimal comma. In 2,500 the comma may separate thousands, so that
        time is not counted.
        """
        columns = [self.columns[role] for role in TIME_ROLES if role in self.columns]
        cells = (cell for column in columns for cell in self.cells(column))
        certain = (cell for cell in cells if not AMBIGUOUS_COMMA.fullmatch(cell.replace(".", ",")))
        return {mark for cell in certain for mark in re.findall("[.,]", cell)[-1:]}


def plain(heading: str) -> str:
    """Reduce a heading to lower-case words: "mouseID" and "Mouse_id" both become "mouse id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower()))


def columns_called(header: list[str], name: str) -> list[int]:
    """List the indices of the columns that match a heading, or a position such as `column 3`."""
    headings = [heading or f"column {i + 1}" for i, heading in enumerate(header)]
    exact = [i for i, heading in enumerate(headings) if heading == name]
    return exact or [i for i, text in enumerate(headings) if plain(text) == (plain(name) or name)]


def is_header(cells: list[str], chosen: Mapping[str, str]) -> bool:
    """Tell whether a row of a user's table has headings for a path column and a label column."""
    return all(
        (role in chosen and columns_called(cells, chosen[role])) or _candidates(cells, role)
        for role in ("path", "label")
    )


def assign_columns(table: Table, chosen: Mapping[str, str], has_group_pattern: bool) -> None:
    """Decide which column holds each role, such as the path, and store that in `table.columns`.

    A role is what a column holds, such as the path, the label or the start time.

    Args:
        chosen: the heading that the user named for some roles. A table without that heading is read
            as usual, because the choice may be meant for another table of the data set.
        has_group_pattern: whether a pattern finds the groups (subjects or scenes) in the videos'
            names. If so, a heading such as `subject` is not taken for the group column. Only the
            heading `group` is.
    """
    for role, name in chosen.items():
        _assign(table, role, columns_called(table.header, name))
    for role in SYNONYMS:
        free = _free_headings(table, keep_empty=role in ("path", "label"))
        candidates = _candidates(free, role)
        if role == "group" and candidates and plain(free[candidates[0]]) != "group":
            # Further subject columns are compared with the groups later.
            candidates = [] if has_group_pattern else candidates[:1]
        _assign(table, role, candidates)
    _assign_times(table)
    _assign_review_and_region(table)
    for role in ("path", "label"):
        if role not in table.columns:
            raise InputError(
                f"{table.file} has no column for the {role}, apart from any that are ignored or "
                f"used for something else. Name the right column with --column {role}=HEADING (the "
                "setting `columns`)."
            )


def time_word(heading: str) -> str | None:
    """Reduce a column's heading to its one distinctive word, such as "start" or "duration".

    Units and general words such as "bout" and "time" are dropped, so "Bout start (mm:ss)" gives
    "start". The result is "" if the heading only says that it is a time, as "time_s" does. In any
    other case, as when several words remain of "start of day", the result is None.
    """
    words = _time_words(heading)
    generic = {*TIME_FILLERS, *(word for names in UNITS.values() for word in names)}
    rest = [word for word in words if word not in generic and word not in OTHER_FILLERS]
    if not rest:
        return "" if any(word in (*TIME_FILLERS, *UNITS["seconds"]) for word in words) else None
    return rest[0] if len(rest) == 1 else None


def _assign(table: Table, role: str, candidates: list[int]) -> None:
    """Record which column of a table holds a role, such as "path" or "label".

    `candidates` are the indices of the columns that could hold it. Nothing changes if the role has
    a column already, or if the list is empty. Otherwise, several candidates raise an InputError.
    """
    if role in table.columns or not candidates:
        return
    if len(candidates) > 1:
        first, second = map(table.heading, candidates[:2])
        raise InputError(
            f"{table.file} has two columns for the {role}, '{first}' and '{second}'. Rename one, "
            f"or choose one with --column {role}=HEADING (the setting `columns`)."
        )
    table.columns[role] = candidates[0]


def _assign_times(table: Table) -> None:
    """Decide which columns of a table hold the start time, and the end time or the duration."""
    free = _free_headings(table, keep_empty=False)

    def find(words: Collection[str]) -> list[int]:
        matching = [i for i, heading in enumerate(free) if time_word(heading) in words]
        # `start` is preferred to `start_ms`, and `start_ms` to `start_frame`.
        bare = [i for i in matching if plain(free[i]) in TIME_WORDS]
        return bare or [i for i in matching if "frames" not in _units(free[i])] or matching

    for role, words in TIME_WORDS.items():
        if role == "start" or "duration" not in table.columns:
            _assign(table, role, find(words))
    vague = {
        role: list(filter(table.holds_times, find(words)))
        for role, words in VAGUE_TIME_WORDS.items()
    }
    has_ending = "end" in table.columns or "duration" in table.columns
    if has_ending or vague["end"] or vague["duration"]:
        _assign(table, "start", vague["start"])
    if "start" in table.columns and not has_ending:
        role = "end" if vague["end"] else "duration"
        _assign(table, role, vague[role])


def _assign_review_and_region(table: Table) -> None:
    """Find the column `reviewed` and the columns of regions, in a table of long recordings.

    A column `region` without a rectangle may mean something else, such as a part of the brain, and
    a rectangle without it may be a box around one action. Those columns stay unused.
    """
    free = _free_headings(table, keep_empty=True)
    has_labels = "label" in table.columns and table.filled_cells(table.columns["label"])
    if has_labels and not table.has_times:  # a table of clips
        return
    _assign(table, "reviewed", columns_called(free, "reviewed"))
    if "reviewed" in table.columns:
        _assign(table, "format_version", columns_called(free, "format_version"))
    name, *sides = found = [columns_called(free, heading) for heading in REGION_COLUMNS]
    if not name or not any(sides[:2]):  # a width and a height alone may be those of the video
        return
    for heading, columns in zip(REGION_COLUMNS, found, strict=True):
        if len(columns) != 1:
            raise InputError(
                f"{table.file} gives regions, but it has {len(columns) or 'no'} columns called "
                f"`{heading}`. Regions need one column each of {', '.join(REGION_COLUMNS)}. If "
                "these are no regions of the picture, give --ignore-column region."
            )
        table.columns[heading] = columns[0]


def _free_headings(table: Table, keep_empty: bool) -> list[str]:
    """Return a table's headings, with "" for each column that is already used or is ignored.

    An empty column also gets "", unless `keep_empty` is true.
    """
    taken = {*table.columns.values(), *table.dismissed}
    return [
        heading if i not in taken and (keep_empty or table.filled_cells(i)) else ""
        for i, heading in enumerate(table.header)
    ]


def _candidates(header: list[str], role: str) -> list[int]:
    """List the indices of the columns headed `role`, such as "path", or else a synonym of it."""
    names = list(map(plain, header))
    exact = [i for i, name in enumerate(names) if name == role]
    return exact or [i for i, name in enumerate(names) if re.fullmatch(SYNONYMS[role], name)]


def _time_words(heading: str) -> list[str]:
    """Split a heading into words, including words that were run together as in "starttime"."""
    joined = r"\b(t|time|frame)?(start|begin|onset|end|stop)(time|frame|sec\w*|m?s)?\b"
    return re.sub(joined, r"\1 \2 \3", plain(heading)).split()


def _units(heading: str) -> set[str]:
    words = set(_time_words(heading))
    return {unit for unit, names in UNITS.items() if words.intersection(names)}
