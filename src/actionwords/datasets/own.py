"""A user's own videos, from a list or from folders."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from actionwords.datasets.events import Event, recordings
from actionwords.datasets.folders import read_folders
from actionwords.datasets.formats.annotations import read_annotation
from actionwords.datasets.listed import read_events, read_list
from actionwords.datasets.manifest import Video
from actionwords.datasets.source import ANNOTATIONS, Source
from actionwords.datasets.splits import with_roles
from actionwords.errors import InputError


def list_own(source: Source) -> list[Video]:
    """The videos of a data set in one of OWN_FORMATS, sorted by id. None is decoded."""
    path, pattern = Path(source.path or ""), source.group_pattern
    if source.recordings:
        videos = recordings(_events(source), source)
    elif source.format == "csv":
        videos = read_list(path, source.multi_label, own_groups=bool(pattern))
    else:
        videos = read_folders(path, bool(source.precomputed))
    if pattern and source.format in ANNOTATIONS:
        videos = [replace(video, group=None) for video in videos]
    videos = [
        replace(
            video,
            labels=sorted(set(map(_as_seen, video.labels))),
            bouts=[[_as_seen(label), *rest] for label, *rest in video.bouts],
            group=_as_seen(_group(video, pattern) if pattern else video.group or "") or None,
        )
        for video in with_roles(videos)
    ]
    _check_spelling(path, "labels", (label for video in videos for label in video.labels))
    _check_spelling(path, "groups", (video.group for video in videos if video.group))
    return sorted(videos, key=lambda video: video.id)


def _events(source: Source) -> Iterator[Event]:
    path = Path(source.path or "")
    if source.format == "csv":
        yield from read_events(path, own_groups=bool(source.group_pattern))
        return
    yield from read_annotation(path, source.format, source)


def _as_seen(name: str) -> str:
    """What looks the same is the same."""
    visible = re.sub("[\u200b\u2060\ufeff\xad]", "", name)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _check_spelling(path: Path, what: str, names: Iterable[str]) -> None:
    spellings = defaultdict(set)
    for name in names:
        spellings[name.casefold()].add(name)
    if twins := [" and ".join(sorted(each)) for each in spellings.values() if len(each) > 1]:
        advice = "Spell each in one way, or give them names that differ more."
        raise InputError.listing(f"{what} in {path} differ only in case", twins, advice)


def _group(video: Video, pattern: str) -> str:
    """What the pattern captures in the file's name or, failing that, in its path."""
    if video.group:
        raise InputError("The manifest has a group column, so remove `group_pattern`.")
    match = re.search(pattern, Path(video.id).name) or re.search(pattern, video.id)
    if not (match and (group := match.group(1 if match.re.groups else 0))):
        raise InputError(f"`group_pattern: {pattern}` finds no group in {video.id}.")
    return group
