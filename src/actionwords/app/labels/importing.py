"""Copying the labels of existing annotations, which are only read, into the user's work."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionwords.app.folder import Folder
from actionwords.app.labels.files import SHEET
from actionwords.app.labels.names import checked_name
from actionwords.app.labels.store import Change
from actionwords.app.labels.work import IMPORTED, Recording, Row, Work
from actionwords.datasets.manifest import Video
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.events import within_recording
from actionwords.datasets.own.inputs import has_bouts
from actionwords.datasets.source import MIXED, Source
from actionwords.datasets.stamps import visible_files
from actionwords.detection.bouts import merged
from actionwords.errors import InputError
from actionwords.support.wording import counted, first_few

SUFFIXES = (".csv", ".tsv", ".xlsx", ".boris", ".boris.gz", ".eaf")


def annotation_candidates(folder: Folder, own_files: set[str]) -> list[str]:
    """List the files under the folder that may be annotations, apart from the app's own files."""
    paths = (path for path in visible_files(folder.root) if path.name.lower().endswith(SUFFIXES))
    usable = (path for path in paths if folder.holds(path) and not folder.is_output(path))
    names = (path.relative_to(folder.root).as_posix() for path in usable)
    return [name for name in names if name not in {*own_files, SHEET} and name.isprintable()]


def import_annotations(
    work: Work, folder: Folder, files: list[str], is_complete: bool, reading: Mapping[str, Any]
) -> tuple[Change, list[str]]:
    """Read annotations as `train` does, and give their labels to the recordings that have none.

    Args:
        files: the annotations' paths, relative to the folder.
        is_complete: whether the time without a label was watched, and so is background. Time that
            the annotation itself calls unknown stays unknown.
        reading: further settings of `Source`, such as `point_events`.

    Returns:
        The change, and remarks on what was assumed or left out.
    """
    first, *others = (str(folder.root / file) for file in files)
    source = Source(MIXED, first, more_paths=others, videos=str(folder.root), **reading)
    if not has_bouts(source):
        raise InputError(f"{files[0]} has no start and end times, so it has no bouts to open.")
    data = OwnData(replace(source, recordings=True))
    paths = {(folder.root / video).resolve(): video for video in folder.videos}
    ungrouped = {video.id for video in data.ungrouped}
    opened, replaced, elsewhere, labelled = [], [], [], []
    for video in data.videos:
        if not (path := paths.get(Path(video.path).resolve())):
            elsewhere.append(video.id)
            continue
        new = Recording(path, video.region)
        known = work.recordings.get(new.id, new)
        whole_picture = work.recordings.get(Recording(path).id)
        if known.rows or (new.region and whole_picture and whole_picture.rows):
            labelled.append(video.id)
            continue
        subject = known.subject or ("" if video.id in ungrouped else video.group or "")
        rows = _rows(video, folder, path, is_complete)
        opened.append(replace(known, region=new.region, subject=subject).with_rows(rows))
        replaced += [whole_picture.id] if new.region and whole_picture else []
    for label in {row.label for recording in opened for row in recording.rows} - {""}:
        checked_name(label, "class", work.classes)
    remarks = list(data.notices)
    if elsewhere:
        remarks.append(f"Left out, since they are not in this folder: {first_few(elsewhere, 5)}.")
    if labelled:
        remarks.append(
            f"Left out, since they have labels already: {first_few(labelled, 5)}. To replace a "
            "recording's labels, press Home, I, End, O and Delete in it, and open the file again."
        )
    if not opened:
        raise InputError(" ".join(["No labels were opened.", *remarks]))
    description = f"Opened the labels of {counted(len(opened), 'recording')}"
    return Change(work.with_recordings(opened, replaced), description), remarks


def _rows(video: Video, folder: Folder, path: str, is_complete: bool) -> list[Row]:
    """Turn an annotated video's bouts into rows, and refuse bouts that lie after its end."""
    playback = folder.playback(path)
    video, late = within_recording(video, round(playback.seconds, 3), playback.rate)
    if late:
        raise InputError.listing("bouts lie after the end of their video", late, "Correct them.")
    if is_complete and not video.partial:
        bouts = [*video.bouts, ["", 0, video.seconds]]
    elif is_complete:
        bouts = video.bouts
    else:
        bouts = [bout for bout in video.bouts if bout[0]]
    labels = {label for label, *_ in bouts}
    return [
        Row(label, round(start, 9), round(end, 9), IMPORTED)
        for label in labels
        for start, end in merged([bout[1:] for bout in bouts if bout[0] == label]).tolist()
    ]
