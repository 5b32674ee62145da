"""Reads BORIS projects and exports, and chooses which observations (coding sessions) to use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path

from actionwords.datasets.formats.boris.exports import read_export
from actionwords.datasets.formats.boris.observation import Observation
from actionwords.datasets.formats.boris.placing import CodedVideo, place
from actionwords.datasets.formats.boris.project import is_project, read_project
from actionwords.datasets.formats.media import VideoFinder
from actionwords.datasets.formats.notices import some_names, warn
from actionwords.datasets.own.events import WHOLE, Event
from actionwords.datasets.source import Source
from actionwords.errors import InputError, require


def read_boris(files: Sequence[tuple[Path, VideoFinder]], source: Source) -> Iterator[Event]:
    """Yield the annotated events of BORIS projects and exports.

    The videos of one observation (coding session) form a group. Cross-validation never trains on
    some videos of a group and tests on others.

    Args:
        files: each project or export, with the VideoFinder that locates its videos on disk.
    """
    finders = dict(files)
    observations = _with_offsets(_with_video(_chosen(list(finders), source.observations)), source)
    by_video: dict[tuple[str, str], list[CodedVideo]] = defaultdict(list)
    # Projects come first, since they state what their exports leave out.
    for observation in sorted(observations, key=lambda candidate: not is_project(candidate.file)):
        for coded in place(observation, finders[observation.file]):
            if not any(_repeats(coded, earlier) for earlier in by_video[coded.video.place]):
                by_video[coded.video.place].append(coded)

    _warn_of_assumptions([coded for codings in by_video.values() for coded in codings])
    groups = _groups(list(by_video.values()))
    for codings in by_video.values():
        _check_one_coder(codings)
        partial = all(coded.watched != (0, WHOLE) for coded in codings)
        for coded in codings:
            video = replace(coded.video, group=groups[coded.observation.name], partial=partial)
            # Under `partial: true` the user says that not even the watched time is background.
            watched = coded.watched if partial and not source.partial else (0, 0)
            yield Event(coded.observation.where, video, "", *watched)
            yield from (event._replace(video=video) for event in coded.events)


def _chosen(files: Sequence[Path], patterns: Sequence[str]) -> list[Observation]:
    """Read the BORIS observations whose names match a pattern, or all if no pattern is given.

    An observation is one coding session in the annotation tool BORIS.
    """
    names: list[str] = []

    def matches(name: str, pattern: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern)

    def is_chosen(name: str) -> bool:
        names.append(name)
        return not patterns or any(matches(name, pattern) for pattern in patterns)

    observations = [
        observation
        for file in files
        for observation in (read_project if is_project(file) else read_export)(file, is_chosen)
    ]
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            require(pattern, dict.fromkeys(names), "BORIS observation")
    return observations


def _with_video(observations: list[Observation]) -> list[Observation]:
    """Keep the BORIS observations that have a video, and warn about those that are left out.

    An observation is one coding session in the annotation tool BORIS.
    """
    usable = [observation for observation in observations if not observation.without_video]
    others = [observation for observation in observations if observation.without_video]
    if others and not usable:
        raise InputError(
            f"{others[0].where}: '{others[0].name}' is {others[0].without_video}, so there is no "
            "video to learn from. Code a video in BORIS, as an observation from media files."
        )
    if others:
        described = [f"{other.name} ({other.without_video})" for other in others]
        warn(f"BORIS observations without a video are left out: {some_names(described)}.")
    return usable


def _with_offsets(observations: list[Observation], source: Source) -> list[Observation]:
    """Apply the setting `time_offset` to the BORIS coding sessions whose files state no offset."""
    return [
        replace(observation, offset=source.time_offset)
        if observation.offset is None
        else observation
        for observation in observations
    ]


def _repeats(coded: CodedVideo, earlier: CodedVideo) -> bool:
    """Tell whether a video's BORIS annotations duplicate earlier ones, and can be skipped.

    That is the case for an export of a coding session that was already read from its project file,
    and for an exact copy.
    """
    if coded.observation.name != earlier.observation.name:
        return False
    if is_project(earlier.observation.file) and not is_project(coded.observation.file):
        return True
    these, those = (
        sorted((event.label, event.start, event.end) for event in coding.events)
        for coding in (coded, earlier)
    )
    return these == those and coded.watched == earlier.watched


def _warn_of_assumptions(codings: list[CodedVideo]) -> None:
    """Warn of what had to be assumed about BORIS observations, such as a missing time offset."""
    observations = [coded.observation for coded in codings]
    if unsure := [
        observation.file.name for observation in observations if observation.offset is None
    ]:
        warn(
            f"The time offset is taken as 0 in {some_names(unsure)}, since that version of BORIS "
            "does not export it. Check the offset in BORIS and give it as `time_offset` "
            "(--time-offset), or give the project's .boris file instead."
        )
    if empty := [observation.name for observation in observations if not observation.bouts]:
        warn(
            f"BORIS observations without events are taken as background: {some_names(empty)}. If "
            "they are not coded yet, choose the others with `observations` (--observations)."
        )
    if shortened := [
        coded.observation.name
        for coded in codings
        if coded.watched != (0, WHOLE) and not coded.observation.interval
    ]:
        warn(
            f"The export covers only part of these BORIS observations: {some_names(shortened)}. "
            "The time before the first event and after the last is left out as unknown. To use "
            "all the time that was coded, give the project's .boris file instead."
        )


def _check_one_coder(codings: list[CodedVideo]) -> None:
    """Refuse two BORIS coding sessions that cover the same time of one video.

    Their annotations would otherwise be added together, and an action would count twice.
    """
    for first, second in combinations(codings, 2):
        if max(first.watched[0], second.watched[0]) < min(first.watched[1], second.watched[1]):
            one, other = first.observation, second.observation
            advice = (
                "Give only one of the two files."
                if one.name == other.name
                else "Choose the observations to learn from with `observations` (--observations), "
                "by name or by a pattern such as '*_anna'."
            )
            if one.videos != other.videos:
                advice += " If they were made on different videos, one of those is missing here."
            raise InputError(
                f"{first.video.path} is coded twice: in the observation '{one.name}' "
                f"({one.file.name}) and in '{other.name}' ({other.file.name}). {advice}"
            )


def _groups(videos: list[list[CodedVideo]]) -> dict[str, str]:
    """Map the name of each BORIS observation (coding session) to the name of its group.

    Observations that share a video share a group, so that no fold separates them.
    """
    linked: dict[str, set[str]] = {}
    for codings in videos:
        names = {coded.observation.name for coded in codings}
        names = names.union(*(linked.get(name, ()) for name in names))
        linked |= dict.fromkeys(names, names)
    return {name: min(names) for name, names in linked.items()}
