"""Reading the user's own labels of a video, for `show --labels`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.commands.common import note
from actionwords.commands.showing.captions import Track, labels_at
from actionwords.commands.sources import source_of
from actionwords.datasets.own.data import OwnData
from actionwords.detection.bouts import covers, merged
from actionwords.errors import InputError

#: The options of `train` and `show` that say how an annotation is read, as fields of `Source`.
READING_OPTIONS = (
    *("format", "columns", "ignore_columns", "videos"),
    *("tiers", "observations", "time_offset", "point_events"),
)


def user_track(
    annotation: Path, video: Path, crop: Sequence[int] | None, reading: Mapping[str, Any]
) -> Track:
    """Read the user's labels of a video for drawing, from any annotation that `train` accepts.

    Args:
        crop: the rectangle that is shown. If the labels have regions, it must be one of them.
        reading: the command-line options that say how the annotation is read, such as its format
            and columns, under the names of the fields of `Source`.
    """
    data = OwnData(source_of([annotation], reading, recordings=True))
    for notice in data.notices:
        note(f"Note: {notice}")
    matching = [listed for listed in data.videos if Path(listed.path).resolve() == video.resolve()]
    if not matching:
        raise InputError.listing(
            f"recordings are annotated in {annotation}, but {video} is not among them",
            [listed.path for listed in data.videos],
            "Show one of them, or give the annotation of this video.",
        )
    if any(listed.region for listed in matching):
        options = [f"{listed.id}: --crop {' '.join(map(str, listed.crop))}" for listed in matching]
        if not (matching := [listed for listed in matching if listed.crop == list(crop or ())]):
            advice = "Show one of them, by giving its rectangle."
            raise InputError.listing(f"regions are annotated in {annotation}", options, advice)
    rows = [bout for listed in matching for bout in listed.bouts]
    labels = sorted({label for label, *_ in rows if label})
    bouts = {label: merged([row[1:3] for row in rows if row[0] == label]) for label in labels}
    marked, is_partial = merged([row[1:3] for row in rows]), matching[0].partial

    def caption(time: float) -> str:
        is_unknown = is_partial and not covers(marked, np.array(time))
        return ", ".join(labels_at(bouts, time)) or ("not annotated" if is_unknown else "no label")

    return Track("Yours", bouts, caption)
