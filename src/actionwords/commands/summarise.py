"""The command `actionwords summarise`, which tabulates and plots bouts by subject and condition."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from actionwords.commands.common import note
from actionwords.commands.detecting.own_files import check_output_folder, open_own_files
from actionwords.commands.sources import source_of
from actionwords.commands.summarising.files import column_called, write_summary
from actionwords.commands.terminal import duration
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.names import check_spelling
from actionwords.datasets.sheet import read_sheet
from actionwords.errors import InputError
from actionwords.summary.annotated import annotated_recordings
from actionwords.summary.detected import BOUTS, BUDGET, is_detected, read_detected
from actionwords.summary.recording import Recording
from actionwords.summary.sessions import Experiment, described_by, with_lengths
from actionwords.support.wording import counted, first_few


def summarise(
    events: Sequence[Path],
    output: Path,
    sheet: Path | None,
    bin_seconds: float | None,
    by: str | None,
    pdf: bool,
    **reading: Any,
) -> None:
    """Write the tables and plots that docs/summaries.md lists.

    Args:
        events: annotations, or tables of bouts that `detect` wrote.
        reading: the options that say how annotations are read, by the fields of `Source`.
    """
    check_output_folder(output)
    description = read_sheet(sheet) if sheet else None
    for notice in description.notices if description else ():
        note(f"Note: {notice}")
    recordings = _read(
        events, {name: value for name, value in reading.items() if value is not None}
    )
    if description:
        recordings = described_by(description, recordings)
    experiment = Experiment(with_lengths(recordings, reading["fps"]))
    if not experiment.classes:
        raise InputError("No bout has a label, so there is nothing to summarise. Label some bouts.")
    check_spelling("labels", experiment.classes)
    if by:  # a wrong name is refused before the folder is made
        column_called(by, experiment.columns)
    _describe(experiment)
    with open_own_files(output) as files:
        write_summary(files, experiment, bin_seconds, by, pdf)


def _read(events: Sequence[Path], reading: Mapping[str, Any]) -> list[Recording]:
    """Read all tables of detected bouts and all annotations, and refuse a recording in several."""
    paths = list(dict.fromkeys(path if "format" in reading else _named(path) for path in events))
    detected = [path for path in paths if "format" not in reading and is_detected(path)]
    annotations = [str(path) for path in paths if path not in detected]
    if detected and (unused := reading.keys() & {"partial", "ignore", "group_pattern"}):
        option = {"group_pattern": "groups"}.get(min(unused), min(unused))
        raise InputError(
            f"--{option} applies to annotations, and {detected[0]} holds detected bouts. Leave the "
            "option out. A sheet (--sheet) can name the subjects."
        )
    recordings = [one for path in detected for one in read_detected(path, reading.get("fps"))]
    if annotations:
        data = OwnData(source_of(annotations, reading, recordings=True))
        for notice in data.notices:
            note(f"Note: {notice}")
        annotated = annotated_recordings(data)
        if not data.source.partial and not all(video.partial for video in data.videos):
            note(
                "Time without a label counts as observed. If you marked only some, give --partial."
            )
        recordings += annotated
    titles = Counter(recording.row.title for recording in recordings)
    if repeated := [title for title, count in titles.items() if count > 1]:
        advice = "They would count twice, so summarise those files one at a time."
        raise InputError.listing("recordings are in several of the files", repeated, advice)
    return recordings


def _named(path: Path) -> Path:
    """Let an output folder of `detect` stand for its table of bouts, if that is unambiguous."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path of the bouts or the annotation.")
    if not ((path / BOUTS).is_file() and (path / BUDGET).is_file()):
        return path
    if exports := sorted([*path.glob("*.eaf"), *path.glob("*.boris")]):
        raise InputError(
            f"{path} holds both {BOUTS} and files such as {exports[0].name}, and either may have "
            f"been corrected. Name {path / BOUTS}, or those files."
        )
    return path / BOUTS


def _describe(experiment: Experiment) -> None:
    """Print how many subjects, sessions and bouts were read, and name any empty recordings."""
    sessions = experiment.sessions
    # A session in which several individuals act is listed once for each of them.
    distinct = {session.recordings[0].row.place: session for session in sessions}.values()
    recordings = [recording for session in distinct for recording in session.recordings]
    observed = sum(float((one.observed[:, 1] - one.observed[:, 0]).sum()) for one in distinct)
    bouts = counted(sum(len(session.lengths) for session in sessions), "bout")
    joined = f" in {counted(len(distinct), 'session')}" * (len(distinct) < len(recordings))
    print(
        f"Read {bouts} of {counted(len(experiment.classes), 'class', 'classes')}, from "
        f"{counted(len(recordings), 'recording')}{joined} of "
        f"{counted(len({session.subject for session in sessions}), 'subject')}. "
        f"{duration(observed)} observed.",
        flush=True,
    )
    if not any(recording.row.subject for recording in recordings):
        note("No subjects are named, so each recording or session is one. --sheet can name them.")
    if unobserved := [one.row.title for one in recordings if not len(one.observed)]:
        note(
            f"Nothing was observed or annotated in {counted(len(unobserved), 'recording')}, whose "
            f"measures are missing and not zero: {first_few(unobserved, 3)}."
        )
