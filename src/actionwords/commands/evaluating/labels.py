"""Reading and checking the labelled videos on which saved models are to be tested."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from actionwords.commands.sources import given_settings, source_of
from actionwords.commands.training.summary import summarise
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.events import within_recording
from actionwords.datasets.own.inputs import has_bouts
from actionwords.datasets.own.second_coder import with_second_coder
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.model.model import Model
from actionwords.model.timeline import check_for_recordings
from actionwords.study.dataset import FOR_RECORDINGS
from actionwords.video.decoder import Decoder
from actionwords.video.pictures import video_digest


@dataclass(frozen=True)
class Labelled(Manifest):
    """A data set all of whose videos are tested, and which may lack some of the models' classes.

    Attributes:
        model_classes: the classes that the models can report.
    """

    model_classes: Sequence[str] = ()

    @cached_property
    def classes(self) -> list[str]:
        """The names of the classes that the models can report, sorted."""
        return sorted(self.model_classes)


def read_source(paths: Sequence[Path], model: Model, options: Mapping[str, Any]) -> Source:
    """Turn the command's arguments into the settings by which the labels are read.

    Args:
        options: the settings of the data set, under their names in a configuration file.
    """
    given = given_settings(options)
    source = source_of(list(map(os.path.abspath, paths)), given)
    if has_bouts(source):
        return replace(source, recordings=True)
    if idle := sorted(given.keys() & FOR_RECORDINGS):
        option = f"--{idle[0].replace('_', '-')}"
        raise InputError(f"{option} has no meaning for clips without start and end times.")
    header = model.header
    precomputed = header.sources[0].features.name if header.precomputed else None
    return replace(source, multi_label=header.multi_label, precomputed=precomputed)


def read_labels(source: Source, models: Sequence[Model]) -> tuple[list[Video], list[str]]:
    """Read the labelled videos, print a summary of them, and refuse what cannot be scored.

    Returns:
        The videos, with their files' digests and lengths; and notices about how they were read.
    """
    _check_kind(source, models)
    known = {name for model in models for name in model.classes}
    # Reading would refuse to ignore a class of the model that the labels lack.
    data = OwnData(replace(source, ignore=[name for name in source.ignore if name not in known]))
    data.videos = [kept for video in data.videos if (kept := _without_ignored(video, source))]
    data.source = source
    print(*summarise(data, for_training=False), sep="\n", flush=True)
    if source.group_pattern and not any(Path(v.id).name in v.subject for v in data.videos):
        # A test set may well have one video of each subject, and the names are needed for the
        # comparison with the training subjects.
        data.source = replace(source, independent=True)
    data.check_groups()
    if unknown := sorted({label for video in data.videos for label in video.labels} - known):
        ignoring = " ".join(f"--ignore {shlex.quote(name)}" for name in unknown[:3])
        advice = f"It knows {', '.join(sorted(known)):.300}. Rename them, or give {ignoring}."
        raise InputError.listing("classes are unknown to the model", unknown, advice)
    videos, notices = with_second_coder(data.videos, source)
    return _with_file_facts(videos, source, models[0]), data.notices + notices


def as_manifest(
    videos: list[Video], source: Source, models: Sequence[Model], caveats: list[str]
) -> Labelled:
    """Make a data set in which all of some videos are tested together."""
    classes = {name for model in models for name in model.classes}
    # A clip that is given an ignored class is still a mistake, so that class keeps its column.
    if not (classes := classes - set(source.ignore) if source.recordings else classes):
        raise InputError("--ignore leaves out every class of the model. Name fewer classes.")
    return Labelled(
        videos,
        [Fold([], list(range(len(videos))))],
        "a saved model, without further training",
        cross_validated=False,
        multi_label=source.multi_label,
        caveats=caveats,
        recordings=source.recordings,
        partial=source.partial,
        model_classes=list(classes),
    )


def _check_kind(source: Source, models: Sequence[Model]) -> None:
    """Refuse a model that cannot be applied to the kind of videos that are labelled."""
    for model in models:
        if source.recordings:
            check_for_recordings(model)
        elif model.header.for_recordings:
            raise InputError(
                f"{model.path} finds bouts in long recordings, and these labels are of whole "
                "clips. Give labels with start and end times."
            )
        elif model.header.multi_label != source.multi_label:
            raise InputError(
                "One model gives each clip one label, and the other may give several, so their "
                "scores cannot be compared. Evaluate each model alone."
            )


def _without_ignored(video: Video, source: Source) -> Video | None:
    """Take the ignored classes out of a video's labels. A clip that loses its one label is None."""
    labels = [label for label in video.labels if label not in source.ignore]
    bouts = [[label * (label in labels), *rest] for label, *rest in video.bouts]
    is_kept = labels or source.recordings or source.multi_label
    return replace(video, labels=labels, bouts=bouts) if is_kept else None


def _with_file_facts(videos: list[Video], source: Source, model: Model) -> list[Video]:
    """Add each video's digest and length, which need no decoding, or list all faulty videos.

    Each video's `preparation` says how the page shows its frames: small, and with the model's crop.
    """
    digests: dict[str, str] = {}
    checked, faults = [], []
    for video in videos:
        try:
            if video.path not in digests:
                digests[video.path] = video_digest(video.path)
            timing = None if source.precomputed else Decoder(video.path).timing
        except (InputError, OSError) as error:
            is_missing = isinstance(error, FileNotFoundError)
            faults.append(f"{video.path} is missing." if is_missing else str(error))
            continue
        crop = video.crop or model.header.preparation.crop
        preparation = {"crop": crop, "short_side": 240, "fps": source.fps}
        video = replace(video, files={video.path: digests[video.path]}, preparation=preparation)
        if timing and not source.recordings:
            video = replace(video, frames=timing.packets)
        elif timing and (rate := timing.rate or source.fps):
            video, late = within_recording(video, timing.seconds or timing.packets / rate, rate)
            faults += [f"A bout lies past the end of its recording. {place}" for place in late]
        elif timing:
            faults.append(f"{video.path} states no frame rate. Give it as --fps.")
        checked.append(video)
    if faults:
        raise InputError.listing("faults keep the labels from being scored", faults)
    return checked
