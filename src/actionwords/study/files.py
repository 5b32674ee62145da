"""Reading a configuration file, with errors that name the line and say how to mend it."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from actionwords.errors import InputError

MOST_BYTES, MOST_VALUES = 1e6, 100_000
QUOTES = "Put a pattern or a path with backslashes in single quotes."


def read_file(file: Path | str) -> dict[str, Any]:
    """Read the settings in a YAML or JSON file."""
    if not Path(file).is_file() or Path(file).stat().st_size > MOST_BYTES:
        raise InputError(
            f"The study {file} is not a file, or is larger than 1 MB. "
            "Give the path of a YAML configuration file."
        )
    try:
        text = Path(file).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{file}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    try:
        with suppress(ValueError):  # JSON may be indented by tabs, which YAML forbids
            json.loads(text)
            text = text.replace("\t", " ")
        if root := yaml.compose(text, yaml.SafeLoader):
            _check(root)
        settings = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        mark, problem = error.problem_mark, str(error.problem)
        cure = QUOTES if "escape" in problem else "Indent with spaces." * ("'\\t'" in problem)
        where = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{file}{where}: {problem}. " + (cure or "Correct the YAML there or just before it.")
        ) from None
    except RecursionError:
        raise InputError(
            f"{file} is nested too deeply, or an alias holds itself. "
            "Write the settings out without YAML aliases (*name), and with fewer levels."
        ) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise InputError(
            f"{file} is not YAML: {str(error).splitlines()[0]}. "
            "Correct that value, or put it in quotes if it is text."
        ) from None
    if not isinstance(settings, dict):
        raise InputError(f"{file} should hold settings, such as `datasets: ...`.")
    return settings


def _check(root: yaml.Node) -> None:
    """Refuse YAML that would be read, but not as its author meant it, such as a repeated key."""

    @cache  # an alias is the same node again
    def size(node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode):
            if node.style == '"' and re.search("[\0-\x1f\x85]", node.value):
                raise _error(node, f"a backslash has become a control character. {QUOTES[:-1]}")
            if node.tag.endswith(":int") and re.fullmatch(r"[-+]?0\d+|.*:.*", node.value):
                raise _error(node, f"{node.value} is ambiguous. Quote it, or write it plainly")
            return 1
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [part for pair in node.value for part in pair]
            lines: dict[str, int] = {}
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in lines:
                    given = f"`{key.value}` is given on line {lines[key.value]} too"
                    raise _error(key, f"{given}. Keep one of them")
                lines[key.value] = key.start_mark.line + 1
        if (total := 1 + sum(map(size, children))) > MOST_VALUES:
            raise _error(node, f"its aliases expand to over {MOST_VALUES:,} values")
        return total

    size(root)


def _error(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
