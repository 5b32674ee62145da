"""Opening the features that a job names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any

from actionwords.components import resolve
from actionwords.errors import InputError
from actionwords.features.shard import Shard
from actionwords.stages.progress import progress

MOST_EMPTY = 1 / 3

#: Some `videos`, by key in order, and the shard that holds them at each frame step, as `levels`.
#: Or features that are too many to store: a `function` and the `arguments` that compute them.
Sources = Sequence[Mapping[str, Any]]


def open_features(sources: Sources) -> Iterator[tuple[str, list[Shard]]]:
    """Each video's key, and its levels."""
    keys = [key for source in sources for key in source["videos"]]
    return zip(progress(keys, "videos"), chain.from_iterable(map(_levels, sources)), strict=True)


def _levels(source: Mapping[str, Any]) -> Iterator[list[Shard]]:
    if "function" in source:
        yield from resolve(source["function"])(source["videos"], **source["arguments"])
        return
    with ExitStack() as stack:
        yield from [[stack.enter_context(Shard(path)) for path in source["levels"]]] * len(
            source["videos"]
        )


def check_enough(counts: Collection[int], which: str) -> None:
    """Stop if many videos have no features, since any score would then mislead."""
    if (empty := sum(not count for count in counts)) > MOST_EMPTY * len(counts):
        raise InputError(
            f"{empty} of {len(counts)} {which} give no features. A trajectory needs 16 frames, "
            "and a point that moves a few pixels in them. Use longer clips; for small subjects, "
            "set a `crop` or a larger `short_side`; for slow ones, a lower `max_fps`; and with a "
            "fixed camera, `features: dt`."
        )
