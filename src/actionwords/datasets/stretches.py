"""Cutting a single long recording into stretches, so that some can be held out for testing."""

import os
from dataclasses import replace
from itertools import pairwise

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.video.frame_times import frame_edges

FEWEST_FRAMES = 50  # of a stretch


def stretches(video: Video, count: int) -> list[Video]:
    """Cut a recording into so many recordings with equally many frames, each a group of its own.

    Where the cuts lie does not depend on the labels, so new labels need no new features.
    """
    if video.frames < count * FEWEST_FRAMES:
        raise InputError(
            f"{video.id} is the only recording, and its {video.frames} frames are too few both to "
            f"learn from and to test on. Give {count * FEWEST_FRAMES} or more, or a second recording."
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
            [n, max(a, start), min(b, end)] for n, a, b in video.bouts if a < end and b > start
        ]
        labels, name = sorted({n for n, *_ in bouts if n}), f"{video.id}, from {start:.0f} s"
        own = {"labels": labels, "bouts": bouts, "frames": video.frames // count, "same_as": ""}
        parts.append(replace(video, group=name, span=[start, end], **own))  # type: ignore[arg-type]
    return parts
