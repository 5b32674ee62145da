"""Gathers the rows of a user's files into one entry for each video, with an id of its own."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.regions import refuse_moved_region
from actionwords.errors import InputError
from actionwords.video.region import with_region


def merge_rows(rows: Iterable[tuple[str, Video]], one_label: bool) -> list[Video]:
    """Merge all rows that name the same video file and region into one Video with all their labels.

    Args:
        rows: a pair for each row of the user's tables: its file and line (for error messages), and
            its video.
        one_label: whether a video with two different labels is an error.
    """
    merged: dict[tuple[str, str], tuple[str, Video]] = {}
    for where, video in rows:
        first_place, known = merged.get(video.place) or (where, replace(video, bouts=[]))
        refuse_moved_region(known.region, first_place, video.region, where)
        for what, before, now in (
            ("group", known.group, video.group),
            ("split", "".join(known.roles), "".join(video.roles)),
        ):
            if before and now and before != now:
                raise InputError(
                    f"{where}: {video.id} is in the {what} '{now}', but it has another {what}, "
                    f"'{before}', in {first_place}. A video can be in only one {what}, so correct "
                    "one of the two."
                )
        labels = sorted({*known.labels, *video.labels})
        if one_label and len(labels) > 1:
            raise InputError(
                f"{where}: {video.id} is labelled both '{labels[0]}' and '{labels[1]}' (see "
                f"{first_place}). Correct that. If a clip can show several classes at once, give "
                "--multi-label (`multi_label: true`)."
            )
        known.bouts.extend(video.bouts)
        fields: dict[str, Any] = {
            "labels": labels,
            "group": known.group or video.group,
            "roles": known.roles or video.roles,
            "partial": known.partial and video.partial,
        }
        is_unchanged = fields.items() <= vars(known).items()  # as for most rows of a long table
        merged[video.place] = first_place, known if is_unchanged else replace(known, **fields)
    return [video for _, video in merged.values()]


def refuse_double_coding(earlier: Iterable[Video], later: Iterable[Video]) -> None:
    """Refuse two annotation files that mark the same action at the same time in one video.

    This happens when two people annotated the video, and the action would then count twice.
    """
    known: dict[tuple[str, str], list[Video]] = {}
    for video in earlier:
        known.setdefault(video.place, []).append(video)
    for video in later:
        others = [bout for other in known.get(video.place, ()) for bout in other.bouts]
        for label, start, end, where, *_ in video.bouts:
            for other in others:
                if label and label == other[0] and start < other[2] and other[1] < end:
                    raise InputError(
                        f"{where}: this bout of '{label}' in {video.id} is also marked in "
                        f"{other[3]}. It would count twice. Leave one of the two files out of the "
                        "data set, or delete the overlapping bouts from one of them."
                    )


def named_from_common_folder(videos: list[Video]) -> list[Video]:
    """Set each video's id to its path, relative to the deepest folder that holds all videos."""
    root = os.path.commonpath([os.path.dirname(os.path.abspath(video.path)) for video in videos])
    return [
        replace(video, id=with_region(os.path.relpath(video.path, root), video.region))
        for video in videos
    ]
