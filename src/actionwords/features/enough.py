"""Whether enough videos have features."""

from collections.abc import Collection

from actionwords.errors import InputError

MOST_EMPTY = 1 / 3


def check_enough(counts: Collection[int], which: str) -> None:
    """Stop if many videos have no features, since any score would then mislead."""
    if (empty := sum(not count for count in counts)) > MOST_EMPTY * len(counts):
        raise InputError(
            f"{empty} of {len(counts)} {which} give no features. A trajectory needs 16 frames, "
            "and a point that moves a few pixels in them. Use longer clips; for small subjects, "
            "set a `crop` or a larger `short_side`; for slow ones, a lower `max_fps`; and with a "
            "fixed camera, `features: dt`."
        )
