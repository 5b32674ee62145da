"""Printing a summary of the videos and labels that the command `train` has read.

The summary lets the user notice a misread file before any long work begins.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from actionwords.datasets.folds import FOLDS
from actionwords.datasets.manifest import Video
from actionwords.datasets.own.columns import Table
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.folders import videos_under
from actionwords.datasets.own.second_coder import with_second_coder
from actionwords.datasets.source import ANNOTATIONS
from actionwords.errors import InputError
from actionwords.support.wording import counted, first_few
from actionwords.video.timing import declared_seconds

MOST_NAMED, MOST_GROUPS_NAMED = 50, 6  # in one line


def summarise(data: OwnData, for_training: bool = True) -> list[str]:
    """Describe the user's training data in a few lines of text.

    The lines cover the videos, their classes, their groups (the subjects or scenes that they show),
    and which columns of the annotation tables were used.

    Args:
        for_training: whether to say how the videos will be divided into training and test videos.
    """
    source, videos = data.source, data.videos
    kind = "recording" if source.recordings else "clip"
    unknown = {video.place for video in data.ungrouped}
    groups = Counter(str(video.group) for video in videos if video.place not in unknown)
    group_count = len({v.group or v.id for v in videos}) if source.independent else len(groups)
    grouping = counted(group_count, "group") if group_count else "no groups"
    totals = [counted(len(videos), kind), grouping, _minutes(videos)]
    lines = [_classes(videos, source.recordings)]
    if source.ignore:
        effect = "its time counts as background" if source.recordings else "left out"
        lines.append(f"Ignored class ({effect}): {first_few(source.ignore, MOST_NAMED)}")
    if groups:
        named = [f"{name} ({counted(size, kind)})" for name, size in sorted(groups.items())]
        lines.append(f"Groups: {first_few(named, MOST_GROUPS_NAMED)}")
    if unknown and source.independent:
        lines.append(f"Declared independent: {counted(len(unknown), kind)}")
    splits = Counter(role for video in videos for role in video.roles)
    if splits and for_training:
        lines.append(f"Split: {splits['train']:,} to train on, {splits['test']:,} to test on")
    elif for_training and source.recordings and 1 in (len(videos), group_count):
        held_out = "whole recordings of the one group are held out"
        if len(videos) == 1:
            held_out = f"the one recording is cut into {source.folds or FOLDS} stretches, held out"
        lines.append(f"Testing: {held_out} in turn. The scores say nothing about other subjects.")
    if source.recordings:
        lines.append(_unmarked_time(videos, source.partial))
    for table in data.tables.values():
        lines += _columns(table, f" in {_shown(table.file)}" * (len(data.inputs) > 1))
    if data.unreviewed:
        unreviewed = first_few([video.id for video in data.unreviewed], 3)
        lines.append(f"Not reviewed yet, and so not used ({len(data.unreviewed):,}): {unreviewed}")
    lines += _unannotated(data)
    notices = data.notices + with_second_coder(videos, source)[1]
    lines += [f"Note: {notice}" for notice in notices]
    names = first_few([_shown(path) for path in source.paths], 3)
    return [f"Read {names}: {', '.join(totals)}.", *(f"  {line}" for line in dict.fromkeys(lines))]


def _classes(videos: Sequence[Video], recordings: bool) -> str:
    """Name the classes, each with its number of clips, or with its bouts and their seconds."""
    video_counts = Counter(label for video in videos for label in video.labels)
    bout_counts, seconds = Counter[str](), dict.fromkeys(video_counts, 0.0)
    for label, start, end, *_ in (bout for video in videos for bout in video.bouts if bout[0]):
        bout_counts[label] += 1
        seconds[label] += end - start
    described = [
        f"{name} ({counted(bout_counts[name], 'bout')}, {seconds[name]:,.0f} s)"
        if recordings
        else f"{name} ({counted(count, 'clip')})"
        for name, count in sorted(video_counts.items())
    ]
    return f"{counted(len(described), 'class', 'classes')}: {first_few(described, MOST_NAMED)}"


def _minutes(videos: Sequence[Video]) -> str:
    """Give the videos' total duration as text, such as "12.5 minutes".

    A file that cannot be read counts as being of unknown length. It raises no error here, since
    `train` decodes every video later and reports such files then.
    """
    lengths = []
    for video in videos:
        with suppress(InputError, OSError):
            lengths.append(declared_seconds(video.path))
    lengths = list(filter(None, lengths))
    if not lengths:
        return "of unknown length"
    unknown = f" (and {len(videos) - len(lengths):,} of unknown length)"
    return f"{sum(lengths) / 60:,.1f} minutes" + unknown * (len(lengths) < len(videos))


def _unmarked_time(videos: Sequence[Video], partial: bool) -> str:
    """Say whether the time without a label counts as background or as unknown."""
    partial_count = sum(partial or video.partial for video in videos)
    if not partial_count:
        return "Time without a label counts as background. If you marked only some, give --partial."
    recordings = counted(partial_count, "recording")
    return f"Time that was not marked is unknown, and unused, in {recordings}."


def _columns(table: Table, place: str) -> Iterator[str]:
    """Say which columns of the user's annotation table were used, and which were ignored.

    A used column is named with what it was read as, such as "behaviour (as label)".
    """
    used = [
        role if table.heading(column) == role else f"{table.heading(column)} (as {role})"
        for role, column in sorted(table.columns.items(), key=lambda item: item[1])
    ]
    ignored = first_few([table.heading(column) for column in table.unused], MOST_NAMED)
    yield f"Columns used{place}: {', '.join(used)}. Ignored: {ignored or 'none'}."


def _unannotated(data: OwnData) -> Iterator[str]:
    """Name the videos in a folder of annotation files that no annotation uses."""
    used = {Path(video.path).resolve() for video in (*data.videos, *data.unreviewed)}
    for path, format in data.inputs:
        if format in ANNOTATIONS and path.is_dir():
            unused = [_shown(file) for file in videos_under(path) if file.resolve() not in used]
            if unused:
                yield f"Not annotated, and so not used ({len(unused):,}): {first_few(unused, 3)}"


def _shown(path: Path) -> str:
    """Shorten a path that lies within the working directory."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
