"""Reads a BORIS project: a JSON file named .boris, or .boris.gz if it is compressed."""

import gzip
import json
import math
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from actionwords.datasets.formats.boris.observation import Mark, Observation, pair_marks
from actionwords.datasets.formats.stored_regions import REGION_ENTRY
from actionwords.datasets.own.events import WHOLE
from actionwords.errors import InputError

WITHOUT_VIDEO = {"LIVE": "a live observation", "IMAGES": "an observation of pictures"}
UNPAIRED = "Correct it in BORIS, with Fix unpaired events."


def is_project(file: Path) -> bool:
    """Tell whether a file has the name of a BORIS project."""
    return file.name.lower().endswith((".boris", ".boris.gz"))


def read_project(file: Path, is_chosen: Callable[[str], bool]) -> Iterator[Observation]:
    """Read from a BORIS project file the observations whose names `is_chosen` accepts.

    An observation is one coding session in the annotation tool BORIS.
    """
    content = file.read_bytes()
    try:
        project = json.loads(gzip.decompress(content) if file.suffix.lower() == ".gz" else content)
    except (ValueError, OSError, EOFError, zlib.error, RecursionError) as error:
        raise InputError(
            f"{file} is damaged, or is no BORIS project: {error}. Check that BORIS can open it, "
            "and save it there again."
        ) from None
    try:
        is_state = {
            behaviour["code"]: "state" in behaviour["type"].lower()
            for behaviour in project["behaviors_conf"].values()
        }
        for name, stored in project["observations"].items():
            if is_chosen(name):
                yield _observation(name, file, stored, is_state)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        problem = f"the entry {error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"{file} is not laid out as a BORIS project: {problem}. If the project is old, open "
            "and save it in a newer BORIS."
        ) from None


def _observation(
    name: str, file: Path, stored: dict[str, Any], is_state: dict[str, bool]
) -> Observation:
    where = f"{file}, observation '{name}'"
    if stored["type"] in WITHOUT_VIDEO:
        return Observation(name, file, where, without_video=WITHOUT_VIDEO[stored["type"]])
    videos, media = list(map(str, stored["file"]["1"])), stored.get("media_info", {})
    if not any(media.get("hasVideo", {}).get(video, True) for video in videos):
        return Observation(name, file, where, without_video="an observation without a picture")

    marks = []
    for time, subject, label, modifiers, *_ in stored["events"]:
        place = f"{where}, at {_number(time):.3f} s" + f" of '{subject}'" * bool(subject)
        if label not in is_state:
            raise InputError(
                f"{place}: '{label}' is not in the ethogram (the project's list of behaviours), so "
                "it is not known whether it has a duration or marks an instant. Add it to the "
                "ethogram in BORIS."
            )
        status = "STATE" if is_state[label] else "POINT"
        marks.append(Mark(place, str(label), (str(subject), modifiers), status, _number(time)))

    offset = _number(stored.get("time offset") or 0)
    # The interval is stored in the player's time, without the offset. An end of 0 means no end.
    first, last = map(_number, stored.get("observation time interval") or (0, 0))
    lengths = [media.get("length", {}).get(video) for video in videos]
    is_dated = stored.get("media_creation_date_as_offset")
    return Observation(
        name,
        file,
        where,
        bouts=list(pair_marks(marks, UNPAIRED)),
        videos=videos,
        lengths=list(map(_number, lengths)) if all(lengths) else [],
        starts=[_number(media["media_creation_time"][video]) for video in videos if is_dated],
        offset=offset,
        interval=(first + offset, (last or WHOLE) + offset) if first or last else None,
        regions=str((stored.get("independent_variables") or {}).get(REGION_ENTRY, "")),
    )


def _number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value} is no time")
    return number
