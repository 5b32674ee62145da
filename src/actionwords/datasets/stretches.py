"""Cutting a single long recording into stretches, so that some can be held out for testing."""

import os
from dataclasses import replace
from itertools import pairwise

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.video.frame_times import frame_edges

FEWEST_FRAMES = 50  # Each stretch needs at least this many frames.


def stretches(video: Video, count: int) -> list[Video]:
    """Cut a long recording into `count` consecutive stretches with equally many frames.

    Each stretch becomes a Video with a group of its own, so that a fold can hold it out for
    testing. The positions of the cuts do not depend on the labels, so the features of the stretches
    need not be extracted again when the user changes the labels.
    """
    if not video.frames:
        raise InputError(
            f"No frames could be read from {video.id}, and there is no other recording to learn "
            "from. Repair or replace this video, or add another recording."
        )
    if video.frames < count * FEWEST_FRAMES:
        raise InputError(
            f"{video.id} is the only recording, and its {video.frames} frames are too few both to "
            f"learn from and to test on. Give a recording of at least {count * FEWEST_FRAMES} "
            "frames, or a second recording."
        )
    edges = np.linspace(0, video.seconds, video.frames + 1)
    if not os.path.isdir(video.path):
        # The frames' own times keep a long pause from becoming a stretch without frames.
        stamped = frame_edges(video.path, video.frames / video.seconds)
        edges = stamped if abs(stamped[-1] - video.seconds) < 1 else edges
    firsts = np.arange(1, count) * (len(edges) - 1) // count
    cuts = [0, *np.round((edges[firsts - 1] + edges[firsts]) / 2, 4).tolist(), video.seconds]
    parts = []
    for start, end in pairwise(cuts):
        bouts = [
            [label, max(onset, start), min(offset, end)]
            for label, onset, offset in video.bouts
            if onset < end and offset > start
        ]
        labels, name = (
            sorted({label for label, *_ in bouts if label}),
            f"{video.id}, from {start:.0f} s",
        )
        changes = {"labels": labels, "bouts": bouts, "frames": video.frames // count, "same_as": ""}
        parts.append(replace(video, group=name, span=[start, end], **changes))  # type: ignore[arg-type]
    return parts
