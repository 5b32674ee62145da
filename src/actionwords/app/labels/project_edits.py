"""The edits of classes, subjects and regions. Each takes the work and gives a Change."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from actionwords.app.labels.names import checked_name
from actionwords.app.labels.spans import with_row
from actionwords.app.labels.store import Change
from actionwords.app.labels.work import Recording, Work
from actionwords.datasets.manifest import Video
from actionwords.datasets.own.groups import group_by_pattern
from actionwords.datasets.own.regions import MOST_OVERLAP
from actionwords.errors import InputError, require
from actionwords.support.wording import counted
from actionwords.video.region import Region

SMALLEST_REGION = 32  # pixels on each side, which is what one trajectory's descriptors cover


def add_class(work: Work, name: str) -> Change:
    """Add a class that has no bouts yet."""
    name = _new_class(work, name)
    return Change(replace(work, classes=(*work.classes, name)), f"Added the class {name}")


def rename_class(work: Work, name: str, to: str) -> Change:
    """Give a class a name that no other class has."""
    require(name, work.classes, "class")
    to = _new_class(replace(work, classes=tuple(set(work.classes) - {name})), to)
    classes = tuple(to if known == name else known for known in work.classes)
    return Change(_relabelled(replace(work, classes=classes), name, to), f"Renamed {name} to {to}")


def merge_classes(work: Work, name: str, to: str) -> Change:
    """Give all bouts of one class to another class, and remove the former."""
    require(name, work.classes, "class")
    require(to, others := tuple(known for known in work.classes if known != name), "other class")
    return Change(_relabelled(replace(work, classes=others), name, to), f"Merged {name} into {to}")


def delete_class(work: Work, name: str) -> Change:
    """Remove a class that has no bouts."""
    if any(row.label == name for listed in work.recordings.values() for row in listed.rows):
        raise InputError(f"The class {name} has bouts. Delete them first, or merge the class.")
    classes = tuple(known for known in work.classes if known != name)
    return Change(replace(work, classes=classes), f"Removed the class {name}")


def set_subjects(work: Work, subjects: Mapping[str, str]) -> Change:
    """Name the subject of some recordings, given by their ids. "" removes a subject."""
    others = {listed.subject for id, listed in work.recordings.items() if id not in subjects}
    changed = []
    for id, text in subjects.items():
        require(id, work.recordings, "recording")
        subject = text.strip() and checked_name(text, "subject", others)
        others.add(subject)
        changed.append(replace(work.recordings[id], subject=subject))
    description = f"Set the subject of {counted(len(changed), 'recording')}"
    return Change(work.with_recordings(changed), description)


def subjects_from_names(work: Work, pattern: str) -> Change:
    """Find each recording's subject in its path, with a pattern as in `train --groups`.

    The regions of one video show different subjects, so a region's name is added to the match.
    """
    try:
        re.compile(pattern)
    except re.error as error:
        raise InputError(f"The pattern is no regular expression: {error}.") from None
    subjects = {}
    for id, listed in work.recordings.items():
        found = group_by_pattern(pattern, Video(listed.path, listed.path, []), None)
        subjects[id] = f"{found} {listed.region.name}" if listed.region else found
    return set_subjects(work, subjects)


def add_region(work: Work, recordings: Sequence[str], name: str, rectangle: list[int]) -> Change:
    """Make a rectangle a recording of its own, in the video of each of some recordings.

    A video's first region takes the place of its whole picture, with any labels and subject.
    """
    if min(rectangle[2:]) < SMALLEST_REGION:
        raise InputError(f"A region must be at least {SMALLEST_REGION} pixels wide and high.")
    for path in dict.fromkeys(work.recordings[id].path for id in recordings):
        known = [listed for listed in work.recordings.values() if listed.path == path]
        names = [listed.region.name for listed in known if listed.region]
        region = Region(checked_name(name, "region", names), *map(int, rectangle))
        if region.name in names:
            raise InputError(f"{path} has a region '{region.name}' already. Give another name.")
        if any(listed.region and listed.region.overlap(region) > MOST_OVERLAP for listed in known):
            raise InputError(f"Another region of {path} shows mostly the same part of the picture.")
        if names:
            work = work.with_recordings([Recording(path, region)])
        else:
            work = work.with_recordings([replace(known[0], region=region)], [known[0].id])
    return Change(work, f"Added the region {name}")


def remove_region(work: Work, recording: str) -> Change:
    """Remove a region. The only region of a video gives its labels back to the whole picture."""
    removed = work.recordings[recording]
    is_only = sum(listed.path == removed.path for listed in work.recordings.values()) == 1
    if removed.rows and not is_only:
        raise InputError(f"{removed.name} has labels. Clear them before you remove the region.")
    whole_picture = [replace(removed, region=None)] if is_only else []
    return Change(work.with_recordings(whole_picture, [recording]), f"Removed {removed.name}")


def _new_class(work: Work, text: str) -> str:
    name = checked_name(text, "class", work.classes)
    if name in work.classes:
        raise InputError(f"There is a class {name} already. Give another name, or merge the two.")
    if name.casefold() == "background":
        raise InputError("Background needs no class: it is reviewed time without a bout.")
    return name


def _relabelled(work: Work, name: str, to: str) -> Work:
    """Give the bouts of one class another label, and join them with that class's own bouts."""
    changed = []
    for recording in work.recordings.values():
        rows = [row for row in recording.rows if row.label != name]
        moved = [row._replace(label=to) for row in recording.rows if row.label == name]
        if any(row.label == to for row in rows):
            for row in moved:
                rows = with_row(rows, row)
        else:
            rows += moved
        changed.append(recording.with_rows(rows))
    return work.with_recordings(changed)
