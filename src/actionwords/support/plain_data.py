"""Converting typed dataclasses to and from the plain values that JSON can hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from math import isfinite
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

#: Marks a dataclass field that does not affect the result, such as the current path of a file.
#: Such a field is left out of the key that identifies the result.
UNKEYED = {"keyed": False}


def dump(value: Any, special: Callable[[Any], Any] = lambda _: None, keyed: bool = False) -> Any:
    """Convert a value, such as a dataclass, to plain dicts, lists, strings and numbers.

    A field is left out if both its value and its default are empty. So adding such a field to a
    dataclass does not change the key (the digest of inputs and settings) of any stored result.
    Where the default is None, False and 0 are kept, since they mean something else.

    Args:
        special: a function that returns the plain form of the objects that it knows, and None for
            all other objects.
        keyed: whether to leave out the fields that are marked UNKEYED, which must not affect a key.
    """
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [dump(item, special, keyed) for item in value]
    if isinstance(value, dict):
        return {name: dump(item, special, keyed) for name, item in value.items()}
    if (plain_form := special(value)) is not None:
        return plain_form
    kind: Any = type(value)
    return {
        name: dump(part, special, keyed)
        for name, default in _fields(kind, keyed)
        if (part := getattr(value, name)) or default or (default is None and part == 0)
    }


def load(kind: Any, value: Any, special: Mapping[type, Callable[[Any], Any]] | None = None) -> Any:
    """Rebuild a value of the type `kind` from the plain values that `dump` made of it.

    Args:
        special: for the types that need one, a function that builds a value from its plain form.

    Raises:
        TypeError: if the plain values do not fit the type.
    """
    origin, arguments = get_origin(kind), get_args(kind)
    if special and kind in special and value is not None:
        return special[kind](value)
    if origin in (Union, UnionType):
        for alternative in arguments:
            try:
                return load(alternative, value, special)
            except TypeError:
                continue
    elif is_dataclass(kind) and isinstance(value, dict) and value.keys() <= _hints(kind).keys():
        parts = {name: load(_hints(kind)[name], item, special) for name, item in value.items()}
        return kind(**parts)  # type: ignore[operator]
    elif origin in (Sequence, list) and isinstance(value, list):
        return [load(arguments[0], item, special) for item in value]
    elif origin in (Mapping, dict) and isinstance(value, dict):
        return {name: load(arguments[1], item, special) for name, item in value.items()}
    elif kind is float and type(value) in (int, float):
        if abs(value) < 1e300 and isfinite(value):
            return value
    elif kind is Any or type(value) is kind or (origin is Literal and value in arguments):
        return value
    raise TypeError(f"{value!r:.60} is not of the expected type {kind}")


_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


@cache
def _fields(kind: type, keyed: bool) -> list[tuple[str, Any]]:
    """List the name and the default of each field of a dataclass.

    A field without a default gets `MISSING`, and one with a default factory an empty tuple.
    """
    return [
        (field.name, field.default if field.default_factory is MISSING else ())
        for field in fields(kind)
        if field.metadata.get("keyed", True) or not keyed
    ]
