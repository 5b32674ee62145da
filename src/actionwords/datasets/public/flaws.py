"""Going on despite a few flawed clips of a public data set, and naming them for the report.

A user cannot mend a clip that the data set's publishers packed wrongly. Many flawed clips are a
sign of a bad copy, however, and remain an error.
"""

from collections.abc import MutableMapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionwords.datasets.check import Examination, examine
from actionwords.datasets.manifest import Video
from actionwords.datasets.public.benchmarks import BENCHMARKS
from actionwords.datasets.source import Source
from actionwords.support.wording import counted

FLAWED_SHARE = 0.01  # the largest share of a data set's clips that may be flawed
MOST_NAMED = 20  # of one kind of flaw, in a caption
CUT_OFF, UNREADABLE, MISSING = (
    "cut off, and read as far as possible",
    "unreadable, and left out",
    "missing, and left out",
)


def despite_flaws(
    strict: Examination, listed: Sequence[Video], source: Source, cache: MutableMapping[str, Any]
) -> Examination:
    """Check a public data set's clips again, accepting a few flawed ones and naming them in notes.

    A clip that is cut off is read as far as possible, and a clip that cannot be read is left out.
    In a download, whose checksums hold, any number of clips may be cut off. A missing clip is left
    out of a download, and of a data set that has no official list of its clips.

    Args:
        strict: the outcome of `examine`, which is returned if it found no fault or too many.
        cache: the findings of that examination, so that no readable file is decoded again.
    """
    if not strict.faults:
        return strict
    clip_alone = replace(source, boxes=None)  # a fault in the user's boxes remains an error
    flawed: dict[str, list[str]] = {CUT_OFF: [], UNREADABLE: [], MISSING: []}
    for video in (video for video in listed if examine([video], clip_alone, cache).faults):
        if not Path(video.path).is_absolute():  # a clip that was not found has only its name
            flawed[MISSING].append(video.id)
        elif examine([video], replace(clip_alone, allow_cut_off=True), cache).faults:
            flawed[UNREADABLE].append(video.id)
        else:
            flawed[CUT_OFF].append(video.id)

    left_out = {*flawed[UNREADABLE], *flawed[MISSING]}
    suspect = len(left_out) + len(flawed[CUT_OFF]) * bool(source.path)
    incomplete_copy = flawed[MISSING] and source.path and BENCHMARKS[source.format].exact
    if incomplete_copy or suspect > max(1, FLAWED_SHARE * len(listed)):
        return strict
    kept = [video for video in listed if video.id not in left_out]
    examined = examine(kept, replace(source, allow_cut_off=True), cache)
    if flawed[CUT_OFF]:  # the first note only counts them
        del examined.notes[0]
    examined.notes += [_named(ids, flaw) for flaw, ids in flawed.items() if ids]
    return examined


def _named(ids: Sequence[str], flaw: str) -> str:
    """Write a phrase for captions that counts and names the clips with one kind of flaw."""
    more = [f"and {len(ids) - MOST_NAMED:,} more"] * (len(ids) > MOST_NAMED)
    return f"{counted(len(ids), 'clip')} {flaw} ({', '.join([*ids[:MOST_NAMED], *more])})"
