"""Grids: an experiment with a `grid` is run once for each combination of some settings."""

import re
from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Any

from actionwords.errors import InputError

MOST_POINTS = 1000


def grid_points(name: str, grid: Mapping[str, list[Any]]) -> dict[str, dict[str, Any]]:
    """Map a name, such as `sizes-64-vlad`, to each combination of a parameter grid's values."""
    if prod(map(len, grid.values())) > MOST_POINTS:
        raise InputError(
            f"The grid has over {MOST_POINTS:,} combinations. List fewer values under `grid`."
        )
    points = {}
    for values in product(*grid.values()):
        point = "-".join([name, *(re.sub(r"[^\w.+]+", "_", shown(value)) for value in values)])
        if point in points:
            raise InputError(
                f"Two combinations of the grid would be named '{point}'. "
                "Make them separate experiments."
            )
        points[point] = dict(zip(grid, values, strict=True))
    return points


def at_point(settings: Mapping[str, Any], point: Mapping[str, Any]) -> dict[str, Any]:
    """Merge one combination of a parameter grid's values into an experiment's settings.

    A dotted name, such as `encoder_options.k`, sets one option within that setting.
    """
    result = {name: value for name, value in settings.items() if name != "grid"}
    for name, value in point.items():
        outer, _, option = name.partition(".")
        if option in settings.get(outer, {}) if option else name in settings:
            raise InputError(f"`{name}` is given both in the grid and beside it. Remove one.")
        result[outer] = {**result.get(outer, {}), option: value} if option else value
    return result


def shown(value: Any) -> str:
    """Write a setting's value as it appears in an experiment's name or in a table."""
    if isinstance(value, dict):
        return "+".join(f"{name} {shown(part)}" for name, part in value.items()) or "default"
    if isinstance(value, list):
        return "+".join(map(shown, value))
    return {"True": "true", "False": "false", "None": "null"}.get(str(value), str(value))
