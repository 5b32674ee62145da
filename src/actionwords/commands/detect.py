"""The command `actionwords detect`, which finds when each class is active in long recordings."""

import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from actionwords.commands.common import Meter, note, open_model, video_warnings, within_folders
from actionwords.commands.detecting import tables
from actionwords.commands.detecting.folder import (
    ELAN,
    INCOMPLETE,
    PICTURE,
    PROBABILITIES,
    OutputFolder,
    Record,
    open_folder,
)
from actionwords.commands.detecting.names import location, output_names, path_from
from actionwords.commands.terminal import duration
from actionwords.datasets.formats.elan import as_elan
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.figures.style import DPI
from actionwords.figures.timelines import timeline as draw_timeline
from actionwords.model.model import Model
from actionwords.model.timeline import Timeline, check_for_recordings, open_timeline
from actionwords.support.wording import counted


def detect(model: Path, videos: Sequence[str], output: Path, elan: bool, **options: Any) -> None:
    """Find when each class is active in recordings, and write tables and timeline pictures.

    docs/recordings.md lists the files. Recordings that are already finished in the output folder
    are skipped. A file that cannot be used does not stop the others, but the command then ends with
    an error.
    """
    detector = open_model(model, **options)
    check_for_recordings(detector)
    # The timeline pictures in the output folder could pass for the numbered frames of a video.
    recordings = {
        location(video): video
        for video in within_folders(videos, False)
        if Path(video).resolve() != output.resolve()
    }
    with open_folder(output, model) as folder:
        _print_caveats(detector)
        folder.begin(recordings.values())
        names = {place: record.name for place, record in folder.records.items()}
        names = output_names(recordings, taken=names.values()) | names
        failed = 0
        for place, video in recordings.items():
            try:
                record = folder.finished(video, options["fps"])
                was_finished = bool(record)
                record = record or _process(detector, video, names[place], folder, options["fps"])
                if elan:
                    _write_elan(detector, video, record, folder)
            except (InputError, OSError) as error:
                note(f"Error: {error}")
                folder.unfinished[path_from(output, video)] = str(error)
                failed += 1
            else:
                note(f"{video}: {_summary(record)}{' (finished earlier)' * was_finished}")
        _print_files(folder, folder.end(detector.classes))
    listing = f"{output / INCOMPLETE} lists what is missing."
    if failed:
        raise InputError(
            f"{failed} of {counted(len(recordings), 'file')} could not be used. {listing}"
        )
    if folder.unfinished:
        note(f"The folder still lacks {counted(len(folder.unfinished), 'recording')}. {listing}")


def _process(
    model: Model, video: str, name: str, folder: OutputFolder, fps: float | None
) -> Record:
    """Apply a model to one recording, write that recording's files, and record it as finished."""
    stamp_before = stamp(video)
    with video_warnings() as warnings, open_timeline(model, video, Meter(video)) as timeline:
        rows = tables.recording_rows(model, timeline, warnings)
    earlier = folder.records.get(location(video))
    if not earlier:
        name = folder.forget_moved(timeline.digest) or name
    probabilities = tables.probabilities_text(timeline, model.classes)
    folder.files.write(name + PROBABILITIES, probabilities.encode())
    folder.files.write(name + PICTURE, _picture(video, model.classes, timeline))
    path = earlier.path if earlier else path_from(folder.path, video)
    folder.add(record := Record(path, name, stamp_before, timeline.digest, fps, rows))
    return record


def _picture(title: str, classes: Sequence[str], timeline: Timeline) -> bytes:
    """Draw a recording's class probabilities and detections over time, and return the PNG bytes."""
    edges, probabilities = timeline.index.edges, timeline.probabilities
    figure = draw_timeline(
        title, classes, edges, probabilities, timeline.bouts, timeline.unfamiliar
    )
    figure.savefig(image := io.BytesIO(), dpi=DPI)
    return image.getvalue()


def _write_elan(model: Model, video: str, record: Record, folder: OutputFolder) -> None:
    """Write a recording's detections as a file that the annotation tool ELAN can open and edit."""
    bouts = [(row["label"], row["start"], row["end"]) for row in record.rows[tables.BOUTS]]
    document = as_elan(location(video), folder.path.resolve(), model.classes, bouts)
    folder.files.write(record.name + ELAN, document)


def _print_caveats(model: Model) -> None:
    """Warn of a model's weaknesses, before the long work on the recordings begins.

    A model that was trained on clips has never seen background (time in which no class is active).
    A model that was trained on recordings may have classes that it found poorly in
    cross-validation.
    """
    if not model.header.for_recordings:
        note(f"{tables.NO_BACKGROUND} Train on start and end times for a model that knows it.")
    for caveat in tables.unreliable_classes(model).values():
        note(caveat)


def _summary(record: Record) -> str:
    """Summarise in one line how many bouts (stretches of an active class) a recording has.

    The line also says how much time had missing frames or a black picture, and how much looked
    unlike the training recordings.
    """
    observed = record.rows[tables.BUDGET][0]["observed"]
    parts = [f"{counted(len(record.rows[tables.BOUTS]), 'bout')} in {duration(observed)} observed"]
    seconds: dict[str, float] = defaultdict(float)
    for stretch in record.rows[tables.STRETCHES]:
        seconds[f"{stretch['status']} ({stretch['reason']})"] += stretch["end"] - stretch["start"]
    parts += [f"{duration(max(length, 1))} {kind}" for kind, length in seconds.items()]
    return "; ".join(parts)


def _print_files(folder: OutputFolder, written: dict[str, Path]) -> None:
    """Print where the results are, and which file lists the stretches of time to doubt, if any.

    In those stretches, frames are missing, or the picture is black or unlike the training videos.
    """
    if folder.records:
        print(f"Bouts: {written[tables.BOUTS]}, with the time budget and timelines beside it.")
    if any(record.rows[tables.STRETCHES] for record in folder.records.values()):
        print(
            f"Some time is unobserved or unfamiliar. {written[tables.STRETCHES]} lists it, and the "
            "timelines shade it."
        )
