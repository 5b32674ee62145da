"""The requests that change the labels. Each is answered only once its change is on the disk."""

from collections.abc import Callable, Mapping
from typing import Any

from actionwords.app.labels import bout_edits, project_edits
from actionwords.app.labels.importing import annotation_candidates, import_annotations
from actionwords.app.labels.store import Change
from actionwords.app.labels.work import ACCEPTED, ANSWERED, BLIND, Work
from actionwords.app.project import Project
from actionwords.app.training import TRAINED_EVENTS, TRAINED_SHEET
from actionwords.app.web.schemas import (
    PIXELS,
    SECONDS,
    SPAN,
    TEXT,
    Schema,
    checked,
    list_of,
    object_of,
    tuple_of,
)
from actionwords.datasets.own.events import SLACK
from actionwords.errors import InputError, require

_STRETCH = {"recording": TEXT, "start": SECONDS, "end": SECONDS}
_ROW = {"recording": TEXT, "row": SPAN}
_TEXTS_BY_NAME = {"type": "object", "additionalProperties": TEXT}
#: The function of each kind of edit, and the kinds of its arguments.
EDITS: Mapping[str, tuple[Callable[..., Change], Schema]] = {
    "mark": (bout_edits.mark, {**_STRETCH, "label": TEXT}),
    "clear": (bout_edits.clear, _STRETCH),
    "answer": (
        bout_edits.answer,
        {**_STRETCH, "bouts": list_of(SPAN), "how": {"enum": [ANSWERED, ACCEPTED, BLIND]}},
    ),
    "change": (bout_edits.change, {**_ROW, "to": SPAN}),
    "split": (bout_edits.split, {**_ROW, "at": SECONDS}),
    "delete": (bout_edits.delete, _ROW),
    "add_class": (project_edits.add_class, {"name": TEXT}),
    "rename_class": (project_edits.rename_class, {"name": TEXT, "to": TEXT}),
    "merge_classes": (project_edits.merge_classes, {"name": TEXT, "to": TEXT}),
    "delete_class": (project_edits.delete_class, {"name": TEXT}),
    "set_subjects": (project_edits.set_subjects, {"subjects": _TEXTS_BY_NAME}),
    "subjects_from_names": (project_edits.subjects_from_names, {"pattern": TEXT}),
    "add_region": (
        project_edits.add_region,
        {"recordings": list_of(TEXT, 1), "name": TEXT, "rectangle": tuple_of(*[PIXELS] * 4)},
    ),
    "remove_region": (project_edits.remove_region, {"recording": TEXT}),
}
EDIT = object_of({"revision": TEXT, "kind": {"enum": list(EDITS)}, "arguments": {"type": "object"}})
GO_BACK = object_of({"revision": TEXT, "redo": {"type": "boolean"}})
_READING = {
    "point_events": SECONDS,
    "time_offset": {"type": "number"},
    "tiers": list_of(TEXT),
    "observations": list_of(TEXT),
    "ignore_columns": list_of(TEXT),
    "columns": _TEXTS_BY_NAME,
}
OPEN = object_of(
    {
        "revision": TEXT,
        "files": list_of(TEXT, 1),
        "complete": {"type": "boolean"},
        "reading": object_of({}, _READING),
    }
)


def edit(project: Project, revision: str, kind: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Make one of the EDITS."""
    function, kinds = EDITS[kind]
    checked(arguments, object_of(kinds))

    def apply(work: Work) -> Change:
        _check_fit(project, arguments)
        return function(work, **arguments)

    return _confirmation(project, project.store.edit(revision, apply))


def go_back(project: Project, revision: str, redo: bool) -> dict[str, Any]:
    """Undo or redo one edit."""
    return _confirmation(project, project.store.go_back(revision, redo))


def annotations(project: Project) -> list[str]:
    """List the files in the folder that could be opened as annotations."""
    own_files = {project.store.files.paths[0].name, TRAINED_EVENTS, TRAINED_SHEET}
    return annotation_candidates(project.folder, own_files)


def open_annotations(
    project: Project, revision: str, files: list[str], complete: bool, reading: dict[str, Any]
) -> dict[str, Any]:
    """Copy the labels of existing annotations, as one edit that can be undone."""
    candidates, remarks = annotations(project), list[str]()
    for file in files:
        require(file, candidates, "annotation in this folder")

    def apply(work: Work) -> Change:
        change, remarks[:] = import_annotations(work, project.folder, files, complete, reading)
        return change

    return _confirmation(project, project.store.edit(revision, apply)) | {"remarks": remarks}


def restore(project: Project) -> None:
    """Bring back the last readable labels, if the present files cannot be read."""
    if project.store.problem:
        project.store.restore()


def dismiss_notice(project: Project) -> None:
    """Record that the user has read the notice of another program's change."""
    project.store.notice = ""


def _check_fit(project: Project, arguments: Mapping[str, Any]) -> None:
    """Refuse an unknown recording, a time after its end, and a region outside its picture."""
    if "recording" in arguments:
        recording = project.recording(arguments["recording"])
        end = arguments["to"][2] if "to" in arguments else arguments.get("end")
        if end and end > project.playback(recording.id).seconds + SLACK:
            raise InputError(f"{recording.name} ends before {end:g} seconds.")
    for id in arguments.get("recordings", ()):
        left, top, width, height = arguments["rectangle"]
        size = project.playback(id).size
        if left + width > size[0] or top + height > size[1]:
            raise InputError(
                f"The region does not fit {project.recording(id).path}, which has "
                f"{size[0]}x{size[1]} pixels."
            )


def _confirmation(project: Project, change: Change) -> dict[str, Any]:
    return {"done": change.description, "place": change.place, "project": project.description()}
