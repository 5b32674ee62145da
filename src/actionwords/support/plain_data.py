"""Typed dataclasses to and from the plain values that JSON holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from math import isfinite
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

#: The metadata of a field that does not decide the result, such as where a file lies today.
UNKEYED = {"keyed": False}


def dump(value: Any, special: Callable[[Any], Any] = lambda _: None, keyed: bool = False) -> Any:
    """Plain values. Fields at an empty default are left out, so a new field changes no key.

    Args:
        special: gives the plain form of objects that it knows, and None for others.
        keyed: leave out the fields that are UNKEYED.
    """
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [dump(each, special, keyed) for each in value]
    if isinstance(value, dict):
        return {name: dump(each, special, keyed) for name, each in value.items()}
    if (known := special(value)) is not None:
        return known
    kind: Any = type(value)
    return {
        name: dump(part, special, keyed)
        for name, optional in _fields(kind, keyed)
        if (part := getattr(value, name)) or not optional
    }


def load(kind: Any, value: Any, special: Mapping[type, Callable[[Any], Any]] | None = None) -> Any:
    """A value of some type from its plain form, or a TypeError if it has another type.

    Args:
        special: what makes values of some types.
    """
    origin, arguments = get_origin(kind), get_args(kind)
    if special and kind in special and value is not None:
        return special[kind](value)
    if origin in (Union, UnionType):
        for each in arguments:
            try:
                return load(each, value, special)
            except TypeError:
                continue
    elif is_dataclass(kind) and isinstance(value, dict) and value.keys() <= _hints(kind).keys():
        parts = {name: load(_hints(kind)[name], each, special) for name, each in value.items()}
        return kind(**parts)  # type: ignore[operator]
    elif origin in (Sequence, list) and isinstance(value, list):
        return [load(arguments[0], each, special) for each in value]
    elif origin in (Mapping, dict) and isinstance(value, dict):
        return {name: load(arguments[1], each, special) for name, each in value.items()}
    elif kind is float and type(value) in (int, float):
        if abs(value) < 1e300 and isfinite(value):
            return value
    elif kind is Any or type(value) is kind or (origin is Literal and value in arguments):
        return value
    raise TypeError(f"{value!r:.60} is no {kind}")


_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


@cache
def _fields(kind: type, keyed: bool) -> list[tuple[str, bool]]:
    """Each field's name, and whether its default is empty."""
    return [
        (each.name, each.default_factory is not MISSING or not each.default)
        for each in fields(kind)
        if each.metadata.get("keyed", True) or not keyed
    ]
