"""Exporting the bouts that `detect` found to the annotation tools ELAN and BORIS."""

from collections.abc import Sequence

import numpy as np

from actionwords.commands.common import note
from actionwords.commands.detecting import tables
from actionwords.commands.detecting.folder import ELAN, OutputFolder
from actionwords.datasets.formats.boris.writing import NewObservation, PlayedVideo, as_boris
from actionwords.datasets.formats.elan import as_elan
from actionwords.datasets.sheet import SheetRow
from actionwords.summary.sessions import Experiment, Session
from actionwords.support.wording import first_few

BORIS = "bouts.boris"


def write_elan(folder: OutputFolder, row: SheetRow, classes: Sequence[str]) -> None:
    """Write a recording's detections as a file that the annotation tool ELAN can open and edit."""
    record = folder.records[row.place]
    bouts = tables.bout_times(record.rows[tables.BOUTS])
    document = as_elan(row.path, folder.path.resolve(), classes, bouts, row.region)
    folder.files.write(record.name + ELAN, document)


def write_boris(folder: OutputFolder, experiment: Experiment) -> None:
    """Write a BORIS project with an observation for each finished session.

    An observation has the name of the output files of its first recording.
    """
    observations, unplayable = {}, []
    for session in experiment.sessions:
        rows = [recording.row for recording in session.recordings]
        if not all(row.place in folder.records for row in rows):
            continue
        if all(row.path.is_file() for row in rows):
            name = folder.records[rows[0].place].name
            observations[name] = _observation(session, experiment.classes)
        else:
            unplayable.append(session.name)
    if unplayable:
        note(
            f"{BORIS} leaves out {first_few(unplayable, 3)}, since BORIS cannot play a missing "
            "video or a folder of pictures."
        )
    print(f"For BORIS: {folder.files.write(BORIS, as_boris(observations, experiment.classes))}")


def _observation(session: Session, classes: Sequence[str]) -> NewObservation:
    """Describe a session on the clock of BORIS, which plays each file from its very beginning."""
    videos = [
        PlayedVideo(recording.row.path, recording.row.region, (recording.span or (0, 0))[1])
        for recording in session.recordings
    ]
    shifts = np.cumsum([0, *(video.seconds for video in videos[:-1])]) - session.shifts
    labels, starts, ends, owners = session.bouts
    last_owners = session.extents[:-1, 1].searchsorted(ends)
    times = zip(labels, starts + shifts[owners], ends + shifts[last_owners], strict=True)
    bouts = [(classes[label], float(start), float(end)) for label, start, end in times]
    description = "Detected by actionwords."
    if stretches := [f"{start:.1f} to {end:.1f} s" for start, end in session.unobserved]:
        description += f" Not observed: {first_few(stretches, 20)}."
    first = session.recordings[0].row
    subject = first.subject or first.place[1]
    variables = {
        name: " then ".join(dict.fromkeys(one.row.columns[name] for one in session.recordings))
        for name in first.columns
    }
    return NewObservation(subject, videos, bouts, variables, description)
