"""The command `actionwords detect`, which finds when each class is active in long recordings."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from actionwords.commands.common import note, open_model, within_folders
from actionwords.commands.detecting import tables
from actionwords.commands.detecting.exports import BORIS, write_boris, write_elan
from actionwords.commands.detecting.folder import INCOMPLETE, OutputFolder, Record, open_folder
from actionwords.commands.detecting.names import path_from
from actionwords.commands.detecting.processing import Processor
from actionwords.commands.detecting.selection import check_sheet, chosen_sessions
from actionwords.commands.summarising.files import column_called, write_summary
from actionwords.commands.terminal import duration
from actionwords.datasets.sheet import Sheet, SheetRow, grouping_columns, read_sheet
from actionwords.errors import InputError
from actionwords.model.model import Model
from actionwords.model.timeline import check_for_recordings
from actionwords.summary.sessions import Experiment
from actionwords.support.paths import location
from actionwords.support.wording import counted
from actionwords.video.region import with_region


def detect(
    model: Path,
    videos: Sequence[str],
    output: Path,
    elan: bool,
    boris: bool,
    sheet: Path | None,
    bin_seconds: float | None,
    by: str | None,
    pdf: bool,
    **options: Any,
) -> None:
    """Find when each class is active in recordings, and write tables and timeline pictures.

    docs/recordings.md lists the files. Recordings that are already finished in the output folder
    are skipped. A file that cannot be used does not stop the others, but the command then ends with
    an error.
    """
    detector, fps = open_model(model, **options), options["fps"]
    check_for_recordings(detector)
    # The timeline pictures in the output folder could pass for the numbered frames of a video.
    named = {
        location(video): video
        for video in within_folders(videos, False)
        if Path(video).resolve() != output.resolve()
    }
    description = read_sheet(sheet) if sheet else None
    if by:
        column_called(by, grouping_columns(description.rows[0].columns if description else ()))
    if description:
        check_sheet(description, named, output)
    with open_folder(output, model) as folder:
        sessions = chosen_sessions(named, description, folder, fps)
        given = {
            row.path: named.get(row.path) or os.path.relpath(row.path) for row in chain(*sessions)
        }
        _print_caveats(detector)
        failed = _process(detector, sessions, given, description, folder, fps, elan)
        results = folder.results(detector.classes, description)
        _print_files(folder, folder.write_tables(results))
        wants_summary = description or bin_seconds or pdf
        boris = boris or (output / BORIS).exists()  # an earlier export is kept up to date
        if results and (wants_summary or boris):
            experiment = Experiment([tables.as_recording(row, rows) for _, row, rows in results])
            if boris:
                write_boris(folder, experiment)
            if wants_summary:
                write_summary(folder.files, experiment, bin_seconds, by, pdf)
        folder.end()
    listing = f"{output / INCOMPLETE} lists what is missing."
    if failed:
        raise InputError(f"{failed} of {counted(len(given), 'file')} could not be used. {listing}")
    if folder.unfinished:
        note(f"The folder still lacks {counted(len(folder.unfinished), 'recording')}. {listing}")


def _process(
    model: Model,
    sessions: Sequence[Sequence[SheetRow]],
    videos: Mapping[Path, str],
    sheet: Sheet | None,
    folder: OutputFolder,
    fps: float | None,
    elan: bool,
) -> int:
    """Find the bouts of the sessions that are not finished, and count the videos that failed.

    Args:
        videos: how the user named each video of the sessions, by its absolute path.
    """
    paths = {video: path_from(folder.path, name) for video, name in videos.items()}
    folder.begin(sessions, paths, sheet)
    finished, waiting = list[Sequence[SheetRow]](), list[Sequence[SheetRow]]()
    for session in sessions:
        # A sheet may go on listing a finished video that has been archived.
        may_be_skipped = sheet or session[0].path.exists()
        (finished if may_be_skipped and folder.finished(session, fps) else waiting).append(session)
    processor = Processor(model, folder, videos, fps)
    for number, session in enumerate(chain(finished, processor.process(waiting))):
        for row in session:
            if elan:
                write_elan(folder, row, model.classes)
            summary = _summary(folder.records[row.place])
            earlier = " (finished earlier)" * (number < len(finished))
            note(f"{with_region(videos[row.path], row.region)}: {summary}{earlier}")
    folder.settle(paths, processor.failures)
    return len(processor.failures)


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
    """Summarise in one line how many bouts (stretches of an active class) begin in a recording.

    The line also says how much time had missing frames or a black picture, and how much looked
    unlike the training recordings.
    """
    budget = record.rows[tables.BUDGET]
    bouts = counted(sum(row.get("count", 0) for row in budget), "bout")
    parts = [f"{bouts} in {duration(budget[0]['observed'])} observed"]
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
