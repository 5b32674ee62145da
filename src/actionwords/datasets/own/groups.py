"""Gives a user's videos their groups, and refuses groups that let a subject leak into the test.

A group is the videos of one subject or scene.
"""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.unused_columns import Likelihood, SubjectColumn
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.video.region import with_region

WHY = (
    "Videos of one subject or scene must not be both trained and tested on, or the scores will be "
    "too optimistic."
)
INDEPENDENT = "If no two videos share a subject or scene, give --independent (`independent: true`)"


def group_by_pattern(pattern: str, video: Video, observation: str | None) -> str:
    """Find a video's group (its subject or scene) by matching the user's regular expression.

    The pattern is tried on the file's name, then on the video's path and region, and then on the
    name of its observation (coding session) in the annotation tool.
    """
    for text in filter(None, (Path(video.file_id).name, video.id, observation)):
        if match := re.search(pattern, text):
            if group := match.group(1 if match.re.groups else 0):
                return group
            break
    raise InputError(
        f"The pattern '{pattern}' (--groups) finds no group in {video.id}. Give a pattern that "
        "matches the subject in every video's name."
    )


def require_groups(
    ungrouped: Sequence[Video], columns: Iterable[SubjectColumn], source: Source
) -> None:
    """Refuse videos whose subject is unknown, since it could be both trained and tested on.

    They are accepted if the user gave a train/test split, or declared with the setting
    `independent` that no two videos share a subject.

    Args:
        ungrouped: the videos whose subject comes from neither a column nor the setting
            `group_pattern`. A coding session in an annotation tool does not count, because one
            subject is often observed several times.
        columns: the unused columns that may name subjects.
    """
    if not ungrouped or source.independent or ungrouped[0].roles:
        return
    likeliest = max(columns, key=lambda column: column.likelihood, default=None)
    by_column = (
        f"If the column '{likeliest.heading}' names the subject, give {_as_group(likeliest)}."
        if likeliest
        else "In a table, a column called `group` can name the subject."
    )
    # No pattern is derived from the user's names: a guess that cuts them wrongly would leak.
    raise InputError(
        f"It is not known which subject {len(ungrouped):,} of the videos show. {WHY}\n"
        f"  If the subject is part of a name such as {ungrouped[0].id}, give --groups "
        "(`group_pattern`) with a pattern that captures only that part. For names like "
        r"rat7-day2.mp4, that would be '^(rat\d+)'."
        f"\n  {by_column}\n  {INDEPENDENT}."
    )


def refuse_idle_pattern(videos: Sequence[Video], source: Source) -> None:
    """Refuse a `group_pattern` that captures whole file names, or gives each video its own group.

    The pattern is a regular expression that should find the subject in each video's name. If it
    treats every video as a different subject, it cannot keep a subject's videos out of training
    when that subject is tested.

    Args:
        videos: the videos whose group was found by the pattern.
    """
    if len(videos) < 2 or source.independent or videos[0].roles:
        return
    uncut = [video for video in videos if Path(video.id).name in str(video.group)]
    if len({video.group for video in videos}) == len(videos):
        problem, example = "makes every video a group of its own", videos[0]
    elif uncut and Path(uncut[0].id).suffix:
        problem, example = "captures the whole name of a file", uncut[0]
    else:
        return
    raise InputError(
        f"The pattern '{source.group_pattern}' (--groups) {problem}: {example.id} is in the group "
        f"'{example.group}'. {WHY}\n"
        "  Give a pattern that captures only the subject.\n"
        f"  {INDEPENDENT} and leave out --groups."
    )


def check_subject_columns(
    videos: Sequence[Video], columns: Iterable[SubjectColumn], has_groups: bool
) -> list[str]:
    """Refuse a table whose unused column shows that a subject is both trained and tested on.

    Returns:
        A list of remarks, one for each column that has the same value in training and test videos
        but probably does not name subjects. Such a column gets a remark in place of an error.
    """
    remarks = []
    named = {with_region(video.path, video.region): video for video in videos}
    sides = {name: v.roles[0] if v.roles else v.group or v.id for name, v in named.items()}
    if len({video.group for video in videos}) == 1 and not videos[0].roles:
        # A single group cannot be held out, so its videos are held out one by one.
        sides = {name: video.id for name, video in named.items()}
        columns = [column for column in columns if len(column.videos) > 1 or not has_groups]
    refused_from = Likelihood.LIKELY if has_groups else Likelihood.PLAUSIBLE
    for column in columns:
        for subject, paths in column.videos.items():
            subject_sides = sorted({sides[path] for path in paths if path in sides})
            if len(subject_sides) < 2:
                continue
            shared = (
                f"'{subject}' of the column '{column.heading}' is in both {subject_sides[0]} and "
            )
            shared += subject_sides[1]
            if column.likelihood < refused_from:
                remarks.append(f"{shared}. If that column names subjects, {_cure(column, videos)}.")
                break
            raise InputError(
                f"{shared}. {WHY}\n  If that column names subjects, {_cure(column, videos)}.\n"
                f"  If it does not, give --ignore-column {shlex.quote(column.heading)} "
                "(the setting `ignore_columns`)."
            )
    return remarks


def _cure(column: SubjectColumn, videos: Sequence[Video]) -> str:
    """Return advice on how to avoid training and testing on one subject that a column names."""
    if videos[0].roles:
        return "keep each subject on one side of the split"
    return f"give {_as_group(column)}"


def _as_group(column: SubjectColumn) -> str:
    return f"--column group={shlex.quote(column.heading)} (the setting `columns`)"
