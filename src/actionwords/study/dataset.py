"""Checking the settings of one data set in the user's configuration, and filling in defaults.

They say where the videos and labels are, how many features are kept, and how those are stored.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from actionwords.datasets.own.inputs import has_bouts
from actionwords.datasets.source import OWN_FORMATS, Source
from actionwords.errors import InputError
from actionwords.recipes.recipe import Recipe

CAP = "max_descriptors_per_video"
KINDS = {**dict.fromkeys(OWN_FORMATS, "own"), "demo": "demo"}  # all other formats are "public"
DEFAULTS: dict[str, dict[str, Any]] = {
    "own": {"short_side": 240, "max_fps": 30, "shards": 16, CAP: 50_000},
    "demo": {"shards": 2, CAP: None},
    "public": {"shards": 64, CAP: None},
}
#: Settings of a data set that only some kinds of format have.
ONLY_FOR = {
    **{key: ["own"] for key in ("group_pattern", "independent", "precomputed", "fps")},
    **{key: ["own"] for key in ("columns", "ignore_columns", "ignore")},
    **{key: ["own", "public"] for key in ("path", "boxes", "subset", "allow_cut_off")},
    **{
        "multi_label": ["own", "demo"],
        "performers": ["demo"],
        "recordings": ["demo"],
        "mirrors": ["public"],
    },
}
LICENSED = ("hmdb51", "jhmdb")  # the public sets whose licence, CC BY 4.0, lets us show frames
PER_SECOND = "max_descriptors_per_second"
DEFAULT_PER_SECOND = 600
FOR_CLIPS = ("boxes", "precomputed", "multi_label", "store")
FOR_RECORDINGS = (
    "partial",
    "point_events",
    "tiers",
    "videos",
    "observations",
    "second_coder",
    "second_observations",
    "time_offset",
    "folds",
    PER_SECOND,
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """One configured data set: its name, where its videos are, and how its features are stored.

    Attributes:
        shards: the number of feature files, each of which one job extracts. It does not follow the
            number of videos, so that adding a video moves no other video to another file.
        cap: the most features stored for a video.
        store: when to store the bulkiest features, which are learned descriptors and features
            extracted at several frame rates (MIFS). True means always, "never" means never, and
            False means only if the features per video are limited, as by `cap`. Features that are
            not stored are recomputed by every job that needs them.
        per_second: for recordings, which have no `cap`, the most features stored for each second.
        credit: whose videos they are, for captions.
        show_frames: whether pictures of the videos may appear in a report.
    """

    name: str
    source: Source
    shards: int
    cap: int | None
    store: bool | Literal["never"] = False
    credit: str = ""
    per_second: int | None = None
    show_frames: bool = True

    def cap_of(self, recipe: Recipe) -> int | None:
        """Give an experiment's limit on the features of each video, or None for no limit."""
        cap = recipe.max_descriptors_per_video
        return self.cap if cap == "dataset" or self.source.recordings else cap


def read_dataset(name: str, given: Mapping[str, Any]) -> Dataset:
    """Check a data set's settings, and fill in the defaults of its format."""
    kind = KINDS.get(given["format"], "public")
    for key in sorted(given.keys() & ONLY_FOR.keys()):
        if kind not in ONLY_FOR[key]:
            raise InputError(f"`{key}` has no meaning with `format: {given['format']}`. Remove it.")
    for_videos = given.keys() & {"crop", "short_side", "max_fps", "fps", "boxes"}
    if given.get("precomputed") and for_videos:
        raise InputError(f"`{min(for_videos)}` has no effect on precomputed features. Remove it.")
    settings = {**DEFAULTS[kind], **given}
    # So that a study which others wrote runs, unedited, on a copy that one has.
    if kind == "public" and (copy := Path("resources", given["format"], "copy")).exists():
        settings.setdefault("path", str(copy.resolve()))
    if isinstance(settings.get("path"), list):
        if kind != "own":
            raise InputError(f"`path` cannot be a list with `format: {given['format']}`. Give one.")
        settings["path"], *settings["more_paths"] = settings["path"]
    of_source = settings.keys() & {field.name for field in fields(Source)}
    source = Source(**{key: settings[key] for key in of_source})
    if kind == "own":
        source = replace(source, recordings=has_bouts(source))
    if source.recordings:
        settings = {PER_SECOND: DEFAULT_PER_SECOND, **settings, CAP: None}
    unsuited = FOR_CLIPS if source.recordings else FOR_RECORDINGS
    if idle := (given.keys() & unsuited) - ({"folds"} if source.format == "jhmdb" else set()):
        other = "long recordings" if source.recordings else "clips without start and end times"
        raise InputError(f"`{min(idle)}` has no meaning for {other}. Remove it.")
    return Dataset(
        name,
        source,
        shards=settings["shards"],
        cap=settings[CAP],
        store=settings.get("store", False),
        credit=settings.get("credit", ""),
        per_second=settings.get(PER_SECOND),
        show_frames=settings.get("show_frames", kind != "public" or given["format"] in LICENSED),
    )
