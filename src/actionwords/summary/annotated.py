"""Reads the bouts that people annotated, with the time that they watched."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.events import within_recording
from actionwords.datasets.sheet import SheetRow
from actionwords.detection.bouts import intersection, merged
from actionwords.errors import InputError
from actionwords.summary.recording import Recording, filmed_time
from actionwords.support.paths import location
from actionwords.support.stretches import without_seams
from actionwords.video.clip import ASSUMED_RATE


def annotated_recordings(data: OwnData) -> list[Recording]:
    """Turn an annotation into recordings. The videos' headers are read for their lengths.

    The videos of one observation in BORIS form a session, in the order in which BORIS plays them.
    """
    videos, source = [*data.videos, *data.unreviewed], data.source
    if missing := sorted({video.path for video in videos if not Path(video.path).exists()}):
        advice = "Their lengths are needed. Correct their paths, or put the videos back."
        raise InputError.listing("annotated videos do not exist", missing, advice)
    position = {place: i for i, place in enumerate(data.playlists)}
    videos.sort(key=lambda video: position.get(video.place, len(position)))
    classes = sorted({label for video in videos for label in video.labels})
    filmed_in, recordings, late = cache(filmed_time), [], []
    for video in videos:
        observed = filmed_in(Path(video.path), source.fps)
        length = float(observed[-1, 1])
        bouts, late_bouts = bouts_within(video, length)
        late += late_bouts
        if source.partial or video.partial:
            marked = merged([bout[1:] for bout in bouts])
            observed = intersection(without_seams(marked), observed)
        session = data.playlists.get(video.place, "")
        row = SheetRow(location(video.path), video.region, session, video.subject)
        by_actor = defaultdict(list)
        for label, start, end, where, *_ in video.bouts if data.actors else ():
            if label:
                by_actor[data.actors.get(where, "")].append((label, start, min(end, length)))
        actors = {actor: by_class(own, classes) for actor, own in sorted(by_actor.items())}
        recording = Recording(row, (0, length), observed, by_class(bouts, classes), actors=actors)
        recordings.append(recording)
    refuse_late_bouts(late)
    return recordings


def bouts_within(video: Video, length: float) -> tuple[list[list[Any]], list[str]]:
    """List a video's bouts as [label, start, end], and describe those that lie past its end."""
    video, late = within_recording(video, length, ASSUMED_RATE)
    return video.bouts, late


def refuse_late_bouts(late: Sequence[str]) -> None:
    """Raise an error that lists any bouts that lie past the end of their videos."""
    if late:
        what = "bouts lie past the end of their recordings"
        raise InputError.listing(what, late, "Correct their times.")


def by_class(bouts: Iterable[Sequence[Any]], classes: Iterable[str]) -> dict[str, np.ndarray]:
    """Sort (label, start, end) rows into an array for each class, and merge those that overlap."""
    spans = defaultdict(list)
    for label, start, end in bouts:
        spans[label].append((start, end))
    return {label: merged(spans[label]) for label in classes}
