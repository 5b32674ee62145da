"""The events that BORIS exports, aggregated or as a table of starts and stops."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from actionwords.datasets.events import WHOLE, Event, seconds
from actionwords.datasets.formats.media import Media
from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.features.decoder import declared_seconds
from actionwords.table import read_table

Row = dict[str, str]
MEDIA = ("Media file name", "Media file", "Media file path")
SLACK = 1  # seconds by which an observation's length may differ from its files'


def is_header(cells: list[str]) -> bool:
    """Whether a row is the header of either export."""
    kinds = (
        {"Observation id", "Start (s)", "Stop (s)"},
        {"Time", "Status"},
        {"Time", "Behavior type"},
    )
    return "Behavior" in cells and any(each <= set(cells) for each in kinds)


def read_boris(file: Path, media: Media) -> Iterator[Event]:
    """An observation is a group. Its times run on through its files, and are cut at their ends."""
    if not (table := read_table(file, is_header)):
        raise InputError(f"{file} is no export of BORIS. Choose Export events, aggregated events.")
    observations: dict[str, list[Row]] = defaultdict(list)
    for line, cells in table[1]:
        row: Row = defaultdict(
            str, zip(table[0], cells, strict=False), where=f"{file}, line {line}"
        )
        observations[row["Observation id"] or file.stem].append(row)
    if above := read_table(file, lambda cells: cells[0] == "Time offset (s)" and len(cells) > 1):
        _check_offset(above[0][1], str(file))
    for name, rows in observations.items():
        bouts = list(_aggregated(rows) if "Start (s)" in table[0] else _paired(rows))
        videos, lengths = _files(sorted(bouts, key=lambda bout: bout[1]), media, name)
        starts = [0, *accumulate(lengths[:-1])]
        yield from (
            Event(rows[0]["where"], video, "", 0, 0) for video in videos
        )  # if it has no bouts
        for row, start, end in bouts:
            _check_offset(row["Time offset (s)"], row["where"])
            if not row["Behavior"]:
                raise InputError(f"{row['where']}: the behavior is empty.")
            for video, first, last in zip(videos, starts, [*starts[1:], WHOLE], strict=True):
                if first <= start < last or start < first < end:
                    span = max(start, first) - first, min(end, last) - first
                    yield Event(row["where"], video, row["Behavior"], *(round(t, 3) for t in span))


def _aggregated(rows: list[Row]) -> Iterator[tuple[Row, float, float]]:
    for row in rows:
        yield row, seconds(row["Start (s)"], row["where"]), seconds(row["Stop (s)"], row["where"])


def _paired(rows: list[Row]) -> Iterator[tuple[Row, float, float]]:
    running: dict[tuple[str, str], tuple[Row, float]] = {}
    for row in rows:
        status, time = row["Status"] or row["Behavior type"], seconds(row["Time"], row["where"])
        started = running.pop(what := (row["Subject"], row["Behavior"]), None)
        if (status == "STOP") != bool(started):
            raise InputError(
                f"{row['where']}: the starts and stops of '{what[1]}' do not alternate."
            )
        if status == "START":
            running[what] = row, time
        else:
            yield *(started or (row, time)), time
    for row, _ in running.values():
        raise InputError(f"{row['where']}: '{row['Behavior']}' starts, and never stops.")


def _files(
    bouts: list[tuple[Row, float, float]], media: Media, group: str
) -> tuple[list[Video], list[float]]:
    """An observation's videos in turn, and their lengths in seconds. Only player 1's count."""
    first = bouts[0][0]
    where, listed = first["where"], first["Source"].split("|")[0].partition("player #1:")[2]
    if listed and first["Media duration (s)"]:
        lengths = [
            seconds(each, where) for each in first["Media duration (s)"].split("|")[0].split(";")
        ]
        videos = [media.find(name, where, group) for name in listed.split(";")]
        if len(videos) != len(lengths):
            raise InputError(f"{where}: it gives {len(lengths)} durations for {len(videos)} files.")
        return videos, lengths
    named = {next((row[c] for c in MEDIA if row[c]), ""): row["where"] for row, _, _ in bouts}
    videos = [media.find(name, place, group) for name, place in named.items()]
    lengths, total = [declared_seconds(video.path) for video in videos], first["Total length"]
    # Older exports do not name a file that has no events.
    if total and abs(seconds(total, where) - sum(lengths)) > SLACK:
        raise InputError(
            f"{where}: the observation lasts {total} s, and the files that its events name last "
            f"{sum(lengths):.1f} s, so their times cannot be placed. Export it again with a "
            "newer BORIS."
        )
    return videos, lengths


def _check_offset(text: str, where: str) -> None:
    if text.strip("0.,-"):
        raise InputError(
            f"{where}: the observation has a time offset of {text} s, so its times may not be the "
            "video's. Set the offset to 0 in BORIS, see that the events fit, and export it again."
        )
