"""Keeping the videos and subjects that a model was trained on out of its test, or marking them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.model.model import Model
from actionwords.model.training import SAME_VIDEO, TrainedOn
from actionwords.support.storage import damaged
from actionwords.support.wording import counted


class Overlap(NamedTuple):
    """What the labelled videos have in common with the models' training data.

    Attributes:
        found: by a video's id, a phrase such as "first.npz was trained on this video". A video that
            has nothing in common with any model's training data is not listed.
        unchecked: a sentence for each check that could not be made.
    """

    found: dict[str, str]
    unchecked: list[str]


def find_overlap(videos: Sequence[Video], models: Mapping[str, Model]) -> Overlap:
    """Look for each model's training videos and subjects among some labelled videos.

    Args:
        models: the models, by the names that the user sees.
    """
    overlap = Overlap({}, [])
    for name, model in models.items():
        if not model.header.training:
            overlap.unchecked.append(
                f"{name} is from an older release, and does not record which videos and subjects "
                "it was trained on. If any of them are tested here, its scores are too optimistic."
            )
            continue
        try:
            trained = TrainedOn(model.header.training)
            kinds = [trained.overlap(video) for video in videos]
        except (LookupError, TypeError, ArithmeticError, AttributeError):
            raise damaged(model.path, "model") from None
        for video, kind in zip(videos, kinds, strict=True):
            if kind:
                what = "this video" if kind == SAME_VIDEO else f"its subject, '{video.subject}'"
                overlap.found.setdefault(video.id, f"{name} was trained on {what}")
        if not (trained.knows_subjects and all(video.subject for video in videos)):
            whose = "These labels do" if trained.knows_subjects else "Its training data did"
            overlap.unchecked.append(
                f"Only the videos were compared with those that {name} was trained on. {whose} not "
                "name the subjects, so make sure that none is in both."
            )
    return overlap


def without_leak(
    videos: list[Video], overlap: Overlap, choice: str
) -> tuple[list[Video], list[str], list[str]]:
    """Refuse, skip or mark the videos that overlap with training, as `choice` says.

    Returns:
        The videos to score; the caveats that every output must carry; and sentences for the user.
    """
    if not overlap.found:
        return videos, [], []
    others = [video for video in videos if video.id not in overlap.found]
    count = f"{len(overlap.found):,} of the {len(videos):,} videos"
    used = f"{count}, or their subjects, were used in training"
    if choice == "mark":
        caveat = f"leaky test, in which {used}"
        return videos, [caveat], [f"This is a {caveat}. Its scores are too optimistic."]
    if choice == "skip" and others:
        return others, [], [f"{used}, and are left out."]
    raise _refusal(overlap, len(videos))


def _refusal(overlap: Overlap, total: int) -> InputError:
    """Make the error that lists the videos on which a model must not be tested.

    Args:
        total: the number of all labelled videos.
    """
    advice = "Their scores would be too optimistic. "
    if others := total - len(overlap.found):
        advice += f"To score only the other {counted(others, 'video')}, give --trained-on skip. "
    else:
        advice += "Label other subjects, or read the held-out scores in the report of `train`. "
    advice += (
        "To score them all the same, with every result marked, give --trained-on mark. If two "
        "different subjects only share a name, rename one."
    )
    items = [f"{video}: {phrase}" for video, phrase in overlap.found.items()]
    return InputError.listing("videos or their subjects were used in training", items, advice)
