"""From a study's settings for a data set to the Dataset."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from actionwords.datasets.source import OWN_FORMATS, Source
from actionwords.errors import InputError
from actionwords.study.dataset import Dataset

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
    **{key: ["own", "public"] for key in ("path", "boxes", "subset", "allow_cut_off")},
    **{"multi_label": ["own", "demo"], "performers": ["demo"], "mirrors": ["public"]},
}
TRAJECTORIES, POINTS = 160 / (320 * 240), 15 / (320 * 240)  # for each pixel of a frame


def read_dataset(name: str, given: Mapping[str, Any], seed: int, dense: bool) -> Dataset:
    """Fill in the format's defaults. `dense` says whether trajectories will be stored."""
    kind = KINDS.get(given["format"], "public")
    for key in sorted(given.keys() & ONLY_FOR.keys()):
        if kind not in ONLY_FOR[key]:
            raise InputError(f"`{key}` has no meaning with `format: {given['format']}`.")
    for_videos = given.keys() & {"crop", "short_side", "max_fps", "fps", "boxes"}
    if given.get("precomputed") and for_videos:
        raise InputError(f"`{min(for_videos)}` has no effect on precomputed features.")
    settings = {**DEFAULTS[kind], **given}
    own = settings.keys() & {each.name for each in fields(Source)}
    return Dataset(
        name,
        Source(**{key: settings[key] for key in own}),
        seed,
        shards=settings["shards"],
        cap=settings[CAP],
        density=TRAJECTORIES if dense else POINTS,
        store=settings.get("store", False),
        credit=settings.get("credit", ""),
    )
