"""The command `actionwords show`, which draws trajectories and labels on a video."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from actionwords.commands.common import Meter, note, open_model, video_warnings
from actionwords.commands.showing.captions import model_track, with_captions
from actionwords.commands.showing.evidence_colours import evidence_colours
from actionwords.commands.showing.labels import READING_OPTIONS, user_track
from actionwords.commands.showing.movie import TimedPicture, check_output, write_movie
from actionwords.commands.showing.trajectories import plain_colours, with_trajectories
from actionwords.errors import InputError
from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
from actionwords.model.model import Model
from actionwords.model.timeline import Timeline, open_timeline
from actionwords.video.clip import ASSUMED_RATE, Clip
from actionwords.video.preparation import Preparation
from actionwords.video.probe import probe
from actionwords.video.region import Region

SHORT_SIDE, MAX_FPS = 240, 30  # how a video is prepared for tracking when there is no model


def show(
    video: Path,
    output: Path,
    model: Path | None,
    labels: Path | None,
    start: float,
    end: float | None,
    features: str | None,
    crop: Sequence[int] | None,
    short_side: int | None,
    **options: Any,
) -> None:
    """Write an MP4 of a video with its trajectories, a model's labels and the user's labels.

    Args:
        start, end: the part of the video to draw, in seconds.
        options: how the model is opened, and how the annotation in `labels` is read.
    """
    check_output(output)
    if model and (features or short_side):
        raise InputError(
            "With --model, the features and the picture size are those that the model was "
            "trained with. Leave out --features and --short-side, or leave out --model."
        )
    span = start, inf if end is None else end
    if span[1] <= start:
        raise InputError(f"--end ({end:g} s) must be later than --start ({start:g} s).")
    reading = {name: value for name in READING_OPTIONS if (value := options.pop(name)) is not None}
    tracks, meter = [user_track(labels, video, crop, reading)] if labels else [], Meter(str(video))
    with video_warnings(), ExitStack() as stack:
        if model:
            detector = open_model(model, **options)
            region = Region("", *crop) if crop else None
            timeline = stack.enter_context(open_timeline(detector, video, meter, region))
            clip, length = timeline.clip, float(timeline.index.edges[-1])
            extractor = _tracker_of(detector, timeline)
            colours = evidence_colours(timeline, extractor.lag, start)
            tracks.insert(0, model_track(timeline, detector.classes))
        else:
            preparation = Preparation(crop, short_side or SHORT_SIDE, MAX_FPS, fps=options["fps"])
            clip, length = Clip(video, preparation), _length(video, preparation)
            extractor = DenseTrajectories() if features == "dt" else ImprovedTrajectories()
            colours = plain_colours
        if start >= length:
            raise InputError(
                f"--start is {start:g} s, but {video} ends at {length:.1f} s. Give an earlier time."
            )
        end = min(span[1], length)
        pictures = with_trajectories(replace(clip, span=span), extractor, colours)
        if tracks:
            pictures = with_captions(pictures, tracks, start, end)
        write_movie(output, _with_progress(pictures, meter, start, end), start)
    key = " Orange trajectories speak for the class named, and blue ones against it." * bool(model)
    note(f"Wrote {output}.{key}")


def _tracker_of(model: Model, timeline: Timeline) -> DenseTrajectories:
    """Return the extractor of the trajectories that a model uses, or iDT if it uses none."""
    header = model.header
    sources = (header.channels[header.kernels[k].channels[0]].source for k in timeline.views)
    extractors = (model.sources[source][0] for source in sources)
    trackers = (extractor for extractor in extractors if isinstance(extractor, DenseTrajectories))
    return next(trackers, ImprovedTrajectories())


def _length(video: Path, preparation: Preparation) -> float:
    """Check a video by decoding it, warn of any damage, and return its length in seconds."""
    probed = probe(video, preparation)
    for fault in probed.faults:
        note(f"Warning: {fault}.")
    return probed.seconds or probed.decoded / (probed.rate or ASSUMED_RATE)


def _with_progress(
    pictures: Iterable[TimedPicture], meter: Meter, start: float, end: float
) -> Iterator[TimedPicture]:
    """Yield the pictures unchanged, and show how much of `start` to `end` has been drawn."""
    previous = start
    for time, picture in pictures:
        meter("drawing", time - previous, end - start)
        previous = time
        yield time, picture
