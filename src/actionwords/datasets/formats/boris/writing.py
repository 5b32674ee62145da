"""Writes bouts as a BORIS project, which BORIS can open, or import observations from.

The entries follow those that BORIS 9 writes itself, in version 7.0 of its project format.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from actionwords.datasets.formats.stored_regions import REGION_ENTRY, regions_as_text
from actionwords.video.header import read_header
from actionwords.video.region import Region

PLAYERS = 8  # BORIS lists the files of each of its players, also of those that are not used
DATE = "1970-01-01T00:00:00"  # a fixed date lets the same bouts give the same file


class PlayedVideo(NamedTuple):
    """One of the videos that an observation plays, with its length in seconds."""

    path: Path
    region: Region | None
    seconds: float


class NewObservation(NamedTuple):
    """The bouts of one subject, in videos that BORIS plays one after the other.

    Attributes:
        subject: the focal subject of all events, or "" for none.
        bouts: each bout's label, and its start and end in seconds since the first video began.
        variables: the value of each independent variable, such as the condition.
    """

    subject: str
    videos: Sequence[PlayedVideo]
    bouts: Sequence[tuple[str, float, float]]
    variables: Mapping[str, str]
    description: str


def as_boris(observations: Mapping[str, NewObservation], classes: Sequence[str]) -> bytes:
    """Return the bytes of a BORIS project with a state event for each class.

    Args:
        observations: the observations by their names.
    """
    stored = {name: _observation(observation) for name, observation in observations.items()}
    subjects = sorted({observation.subject for observation in observations.values()} - {""})
    variables = {name: None for one in stored.values() for name in one["independent_variables"]}
    unset = dict.fromkeys(["key", "description"], "")
    behaviour = {"type": "State event", **unset}
    behaviour |= dict.fromkeys(["color", "category", "modifiers", "excluded", "coding map"], "")
    variable = {"description": "", "type": "text", "default value": "", "possible values": ""}
    project = {
        "time_format": "hh:mm:ss",
        "project_date": DATE,
        "project_name": "Detected bouts",
        "project_description": "Bouts that actionwords detected.",
        "project_format_version": "7.0",
        "subjects_conf": _numbered([{"name": name, **unset} for name in subjects]),
        "behaviors_conf": _numbered([{"code": name, **behaviour} for name in classes]),
        "observations": stored,
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "independent_variables": _numbered([{"label": name, **variable} for name in variables]),
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    # BORIS reads the file in the system's encoding, so all other letters are escaped to ASCII.
    return json.dumps(project).encode()


def _observation(observation: NewObservation) -> dict[str, Any]:
    """Lay out one observation as BORIS stores it. Each bout becomes a start and a stop event."""
    videos = {str(video.path): video for video in observation.videos}
    headers = {path: read_header(path) for path in videos}
    variables = dict(observation.variables)
    if any(video.region for video in videos.values()):
        variables[REGION_ENTRY] = regions_as_text([video.region for video in videos.values()])
    # An event is its time, subject, behaviour, modifiers and comment.
    events = sorted(
        [round(time, 3), observation.subject, label, "", ""]
        for label, *times in observation.bouts
        for time in times
    )
    return {
        "file": {str(n): list(videos) if n == 1 else [] for n in range(1, PLAYERS + 1)},
        "type": "MEDIA",
        "date": DATE,
        "description": observation.description,
        "time offset": 0.0,
        "events": events,
        "observation time interval": [0, 0],
        "independent_variables": variables,
        "visualize_spectrogram": False,
        "visualize_waveform": False,
        "media_creation_date_as_offset": False,
        "media_scan_sampling_duration": 0,
        "image_display_duration": 1,
        "close_behaviors_between_videos": False,
        "media_info": {
            "length": {path: round(video.seconds, 3) for path, video in videos.items()},
            "fps": {path: header.rate for path, header in headers.items()},
            "hasVideo": dict.fromkeys(videos, True),
            "hasAudio": {path: header.has_audio for path, header in headers.items()},
            "offset": {"1": 0.0},
            "display": dict.fromkeys(videos, "Nothing"),
        },
    }


def _numbered(entries: Sequence[Mapping[str, str]]) -> dict[str, Mapping[str, str]]:
    return {str(number): entry for number, entry in enumerate(entries)}
