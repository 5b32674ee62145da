"""Reading a study's configuration, checking it against the schema, and resolving its paths."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from actionwords.errors import InputError, require, within
from actionwords.home import HOME
from actionwords.study.files import read_file
from actionwords.study.grid import at_point, grid_points
from actionwords.study.study import Origin, Study

EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
#: Settings that are text, whatever they look like.
TEXTS = (
    "study",
    "path",
    "boxes",
    "tiers",
    "ignore",
    "ignore_columns",
    "observations",
    "second_coder",
    "second_observations",
    "credit",
    "group_pattern",
    "datasets",
    "learned_on",
    "plugins",
    "vectors",
    "network",
)


def read_study(
    config: Mapping[str, Any], files: Sequence[Path | str] = (), overrides: Sequence[str] = ()
) -> Study:
    """Check Snakemake's `config`, and make a Study of it. Without data sets, it runs the demo.

    Args:
        files: the files that `config` came from. A relative path starts at the folder of the last
            file that holds that path.
        overrides: the `--config` arguments that `config` includes.
    """
    sources = [(Path(file).absolute().parent, read_file(file)) for file in files]
    config = _with_numbers(config)
    if "datasets" not in config:
        config = read_file(HOME / "config/config.yaml") | config
    config.setdefault("study", Path(files[-1]).stem if files else "study")
    _validate(config, "the study")
    config["experiments"] = given = config.get("experiments") or {"baseline": {}}
    for name, settings in given.items():
        with within(f"experiments: {name}"):
            for point in grid_points(name, (settings or {}).get("grid", {})).values():
                _validate(at_point(settings or {}, point), "grid", "experiment")
    if config["study"] == "snapshot" and Path.cwd() == HOME:
        raise InputError(
            "reports/snapshot/ holds the published copy of the project's report. "
            "Give the study another name with the setting `study`."
        )
    paths = [Path(os.path.abspath(file)) for file in files]
    owners = [path for path, (_, held) in zip(paths, sources, strict=True) if "datasets" in held]
    origin = Origin(deepcopy(config), paths, overrides, owners[-1] if owners else None)

    def absolute(path: str) -> str:
        holders = (folder for folder, content in reversed(sources) if _holds(content, path))
        return str((next(holders, Path()) / os.path.expanduser(path)).resolve())

    config["plugins"] = [absolute(path) for path in config.get("plugins", ())]
    for name, settings in config["datasets"].items():
        for key in settings.keys() & {"path", "boxes", "videos", "second_coder"}:
            paths = settings[key]
            settings[key] = absolute(paths) if isinstance(paths, str) else [*map(absolute, paths)]
        try:
            re.compile(settings.get("group_pattern", ""))
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(
                f"In `datasets: {name}: group_pattern`: {error}. Correct this regular expression."
            ) from None
    _resolve_paths(given, absolute)
    return Study(config, origin)


def _resolve_paths(settings: Any, absolute: Callable[[str], str], setting: str = "") -> None:
    """Make the path of every table of vectors and of every network's folder absolute, in place.

    Args:
        settings: a mapping or a list of the configuration, which is searched to any depth.
        setting: for a list, the name of the setting whose value the list is.
    """
    for key, value in settings.items() if isinstance(settings, dict) else enumerate(settings):
        name = str(key) if isinstance(settings, dict) else setting
        if isinstance(value, dict | list) and not name.endswith("_options"):
            _resolve_paths(value, absolute, name)
        elif name in ("vectors", "network") and isinstance(value, str) and value:
            is_path = name == "vectors" or os.path.isdir(absolute(value))  # else a name on the hub
            settings[key] = absolute(value) if is_path else value


def _with_numbers(value: Any, place: tuple[str, ...] = ()) -> Any:
    """Return a checked copy of settings, in which 8.0 becomes 8 and the text "1e-4" a number.

    Args:
        place: the names of the settings that the value lies under, for error messages.
    """
    if isinstance(value, Mapping):
        return {key: _with_numbers(part, (*place, str(key))) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_with_numbers(part, place) for part in value]
    if place == ("seeds",) and str(value).isdecimal():  # --config leaves a list's items as text
        return int(value)
    if isinstance(value, str) and EXPONENT.fullmatch(value) and place[-1] not in TEXTS:
        value = float(value)
    if isinstance(value, int | float) and not abs(value) < 1e15:
        raise InputError(
            f"In `{': '.join(place)}`: {value} should be an ordinary number, "
            "between -1e15 and 1e15."
        )
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"In `{': '.join(place)}`: the text holds a null character. Remove it.")
    if not isinstance(value, str | int | float | None):
        raise InputError(
            f"In `{': '.join(place)}`: YAML reads {value} as a date or another special type, which "
            "no setting takes. Put it in quotes to make it text."
        )
    options = any(name.endswith("_options") for name in place)  # a plugin may want its float
    return int(value) if isinstance(value, float) and value.is_integer() and not options else value


def _holds(content: Any, text: str) -> bool:
    """Tell whether some settings have a text as one of their values, at any depth."""
    if isinstance(content, dict | list):
        return any(
            _holds(part, text)
            for part in (content.values() if isinstance(content, dict) else content)
        )
    return bool(content == text)


@cache
def _validator(part: str) -> Draft202012Validator:
    schema = read_file(HOME / "workflow/schemas/config.schema.yaml")
    return Draft202012Validator(
        {"$defs": schema["$defs"], **schema["$defs"][part]} if part else schema
    )


def _validate(config: Mapping[str, Any], place: str, part: str = "") -> None:
    """Raise an InputError if settings violate the configuration's JSON schema.

    `place` names the settings in the message. `part` selects one definition within the schema.
    """
    validator = _validator(part)
    errors = list(validator.iter_errors(config))
    # A misspelt key also leaves a required one missing; the spelling is the cause.
    unknown = [error for error in errors if error.validator == "additionalProperties"]
    if error := best_match(unknown or errors):
        with within(": ".join(map(str, error.absolute_path)) or place):
            _explain(error)


def _explain(error: ValidationError) -> None:
    """Raise an InputError that explains a violation of the schema in the user's terms."""
    schema: Any = error.schema
    if error.validator == "additionalProperties" and isinstance(error.instance, dict):
        for key in error.instance:
            require(key, schema["properties"], "setting")
    if "description" in schema and error.validator != "required":
        raise InputError(f"{error.instance!r} should be {schema['description']}.")
    raise InputError(
        f"{error.message}. Add or correct this setting in your configuration. "
        "docs/configuration.md says which values it takes."
    )
