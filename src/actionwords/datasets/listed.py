"""Videos in a user's list: a table with a header, or lines of a path and a label."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from actionwords.datasets.events import Event, seconds
from actionwords.datasets.folders import FEATURE_SUFFIXES, VIDEO_SUFFIXES
from actionwords.datasets.manifest import Video
from actionwords.datasets.splits import SPLITS
from actionwords.errors import InputError
from actionwords.table import Row, read_table, read_text

#: Other names for each column, which count where its own is absent.
COLUMNS = {
    "path": "file|file ?(name|path)|video|video (file|name|path)|clip",
    "label": "class|class name|action|activity|behaviou?r|category",
    "group": "(subject|participant|animal|individual|performer)( ?id)?",
    "split": "subset|partition",
}
_TIME = r"(time |frame |t )?({})( ?(time|frame|sec|m?s)\w*)*"
TIMES = {"start": _TIME.format("start|begin|onset"), "end": _TIME.format("end|stop")}
FILE = re.compile(rf"(?:{VIDEO_SUFFIXES.pattern}|{FEATURE_SUFFIXES.pattern})\b", re.IGNORECASE)


def read_list(file: Path, multi_label: bool, own_groups: bool) -> list[Video]:
    """The videos, with their split's name as their role.

    Args:
        own_groups: groups come from elsewhere, so that only a column named `group` is one.
    """
    videos: dict[str, Video] = {}
    for line, row in _records(file, own_groups):
        where = f"{file}, line {line}"
        # Only a multi-label video may show none of the classes.
        video = _video(file, where, row, {"label", *TIMES} if multi_label else set(TIMES))
        name, path = video.id, video.path
        earlier = videos.get(path, video)
        if (earlier.group, earlier.roles) != (video.group, video.roles):
            raise InputError(f"{where}: {name} is listed before with another group or split.")
        labels = sorted({*earlier.labels, *video.labels})
        if len(labels) > 1 and not multi_label:
            raise InputError(
                f"{where}: {name} is labelled both '{labels[0]}' and '{labels[1]}'. "
                "Correct that, or set `multi_label: true`."
            )
        videos[path] = replace(earlier, labels=labels)
    if not videos:
        raise InputError(f"{file} lists no videos.")
    return list(videos.values())


def has_times(file: Path) -> bool:
    """Whether a list marks parts of its videos, and so is one of events in recordings."""
    return any(row.get("start") or row.get("end") for _, row in _records(file, True))


def read_events(file: Path, own_groups: bool) -> Iterator[Event]:
    """A row for each bout. One with a path alone lists a recording that is all background."""
    for line, row in _records(file, own_groups):
        video = _video(file, where := f"{file}, line {line}", row, {"label", *TIMES})
        if not any(row.get(name) for name in ("label", *TIMES)):
            yield Event(where, video, "")
        elif lacking := [name for name in TIMES if not row.get(name)]:
            raise InputError(f"{where}: it has no {lacking[0]}, and each bout needs one.")
        else:
            yield Event(where, video, row["label"], *(seconds(row[name], where) for name in TIMES))


def _video(file: Path, where: str, row: dict[str, str], optional: set[str]) -> Video:
    if empty := [name for name in row if not row[name] and name not in optional]:
        raise InputError(f"{where}: the {empty[0]} is empty.")
    roles = [row["split"].lower()] if "split" in row else []
    if roles and roles[0] not in SPLITS:
        raise InputError(f"{where}: the split is '{row['split']}', not train, val or test.")
    if "\0" in row["path"]:
        raise InputError(f"{where}: the path holds a null character.")
    name = os.path.normpath(row["path"].replace("\\", "/"))
    path = os.path.abspath(file.parent / os.path.expanduser(name))
    return Video(name, path, [row["label"]] if row["label"] else [], row.get("group"), roles)


def _records(file: Path, own_groups: bool) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers, and the cells of the columns that we know."""
    table = read_table(file, lambda cells: all(_named(cells, name) for name in ("path", "label")))
    header, rows = table or (["path", "label"], _without_header(file))
    columns = {}
    for name in (*COLUMNS, *TIMES):
        found = _named(header, name)
        if name == "group" and own_groups and "group" not in map(_plain, header):
            continue
        if len(found) > 1:
            first, second = (header[i] for i in found[:2])
            raise InputError(
                f"{file} has two columns for the {name}, '{first}' and '{second}'. "
                f"Name only the one that you mean '{name}'."
            )
        if found:
            columns[name] = found[0]
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: more cells than the header has. "
                "Put quotes around a name that holds the separator."
            )
        cells = cells + [""] * len(header)
        _check_quotes(file, line, cells, columns["path"], len(header))
        for heading in (header[i] for name, i in columns.items() if name in TIMES and cells[i]):
            if re.search(r"frame|ms\b", _plain(heading)):
                raise InputError(
                    f"{file}, line {line}: give '{heading}' in seconds, or as h:mm:ss.s."
                )
        yield line, {name: cells[i] for name, i in columns.items()}


def _plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.lower()))


def _named(header: list[str], column: str) -> list[int]:
    names = list(map(_plain, header))
    own = [i for i, name in enumerate(names) if name == column]
    return own or [
        i for i, name in enumerate(names) if re.fullmatch((COLUMNS | TIMES)[column], name)
    ]


def _check_quotes(file: Path, line: int, cells: list[str], path: int, columns: int) -> None:
    """A cell may have several lines, but not the rows that a stray quote has swallowed."""
    for later in (part for cell in cells for part in cell.splitlines()[1:]):
        parts = re.split(r"[,;\t]", later)
        if len(parts) > max(path, 1) and (FILE.search(later) or len(parts) >= columns - 1 > 1):
            raise InputError(
                f'{file}, line {line}: a " is not closed, so the rows after it would be lost. '
                "Close or remove it."
            )


def _without_header(file: Path) -> list[Row]:
    """Lines of a path and a label, with a separator or a space between them."""
    lines = [] if file.suffix.lower().startswith(".xls") else read_text(file).splitlines()
    rows = [
        (number, [cell.strip() for cell in _pair(line.strip())])
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]
    if not rows or not (FILE.search(first := rows[0][1][0]) or os.path.isdir(file.parent / first)):
        raise InputError(f"{file} needs a header row: path,label and optionally group and split.")
    for number, cells in rows:
        if len(cells) != 2 or re.search(rf"{FILE.pattern}[\s,;]", cells[0], re.IGNORECASE):
            raise InputError(
                f"{file}, line {number}: without a header row, a line holds just a path and a "
                "label. For more, begin with a row such as path,label,group."
            )
    return rows


def _pair(line: str) -> list[str]:
    separated = re.fullmatch(r'"?(.+?)"?\s*[,;\t]\s*"?([^,;\t]*?)"?', line)
    if separated and not FILE.search(separated[2]):
        return list(separated.groups())
    return line.rsplit(maxsplit=1)
