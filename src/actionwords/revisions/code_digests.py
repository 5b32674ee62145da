"""Digests of what source files compute.

They leave out layout, comments, docstrings, type annotations, messages and where our modules
lie, and are the same under every version of Python.
"""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

import actionwords
from actionwords.home import PACKAGE
from actionwords.support.digests import digest

#: Files of ours that shape no result, or only through values that are in its key anyway.
NEUTRAL = (
    *("errors", "home", "support/events", "support/interrupt", "support/plain_data"),
    *("revisions/code_digests", "revisions/components", "revisions/shipped"),
    *("stages/progress", "stages/settings"),
)
MESSAGES = re.compile(r"\w*Error|print|warn")  # calls whose arguments are only shown
IGNORED_FIELDS = ("ctx", "kind", "annotation", "returns", "type_comment")


def code_digest(file: Path) -> str:
    """Digest of a source file and of all that it imports, however indirectly."""
    return digest(sorted(set(source_digests(file).values())))


@cache
def source_digests(file: Path) -> dict[Path, str]:
    """The digest of a source file, and of each that it imports, other than installed libraries."""
    neutral = {PACKAGE / f"{name}.py" for name in NEUTRAL}
    found, waiting = {}, [file]
    while waiting:
        if (current := waiting.pop()) not in found and current not in neutral:
            found[current], imported = _parse(current)
            waiting += imported
    return found


def own_digest(file: Path) -> str:
    """Digest one source file, without the files that it imports."""
    return _parse(file)[0]


def module_file(module: str) -> Path:
    """Where a module of this package would lie, found without importing it."""
    return _file(PACKAGE.joinpath(*module.split(".")[1:]))


@cache
def _parse(file: Path) -> tuple[str, list[Path]]:
    """The digest of one file's statements, and the files that it imports."""
    imports: list[ast.Import | ast.ImportFrom] = []
    statements = _plain(ast.parse(file.read_bytes(), file), imports)
    names, files = set(), []
    for node in imports:
        for alias in node.names:
            own = [path for path in _imported(file, node, alias.name) if path.is_file()]
            place = "" if own else getattr(node, "module", "")
            names.add(f"{place} {alias.name} {alias.asname}")
            files += own
    return digest(statements, sorted(names)), files


def _plain(node: object, imports: list[ast.Import | ast.ImportFrom]) -> object:
    """A syntax tree as lists, without its imports, which are gathered."""
    if isinstance(node, list):
        return [part for each in node if (part := _plain(each, imports)) is not None]
    if not isinstance(node, ast.AST):
        return node
    match node:
        case ast.Constant(value):
            return ascii(value)
        case ast.Expr(ast.Constant()):
            return None
        case ast.Import() | ast.ImportFrom():
            imports.append(node)
            return None
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if MESSAGES.fullmatch(name):
            return name
        case ast.Call(ast.Attribute(ast.Name("InputError"), name)):
            return name
        case ast.JoinedStr(values):  # Python 3.12 adds empty strings
            return _plain([each for each in values if getattr(each, "value", 1) != ""], imports)
    parts: list[object] = [type(node).__name__]
    for name in sorted(node._fields):
        if name not in IGNORED_FIELDS and (part := _plain(getattr(node, name, None), imports)):
            parts += [name, part]
    return parts


def _imported(file: Path, node: ast.Import | ast.ImportFrom, name: str) -> Iterator[Path]:
    """The files that importing a name may run: each package on the way, and the module."""
    parts = [*(getattr(node, "module", None) or "").split("."), *name.split(".")]
    parts = [part for part in parts if part]
    if level := getattr(node, "level", 0):
        folder = file.parents[level - 1]
        if folder == PACKAGE:
            parts = [PACKAGE.name, *parts]
        else:
            yield folder / "__init__.py"
    if not level or folder == PACKAGE:
        if parts[0] == PACKAGE.name:
            folder, parts = PACKAGE, parts[1:]
            if not parts or parts[0] == "*" or parts[0] in actionwords._MODULES:
                names = set(parts) & actionwords._MODULES.keys() or actionwords.__all__
                yield from (module_file(actionwords._MODULES[each]) for each in names)
                return
        elif PACKAGE not in file.parents and (found := _users_folder(parts[0], file.parent)):
            folder = found
        else:
            return
    for part in parts:
        yield _file(folder := folder / part)


def _users_folder(module: str, beside: Path) -> Path | None:
    """The folder that holds a top-level module, unless that is an installed library."""
    if module in sys.stdlib_module_names:
        return None
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if not (spec := spec or PathFinder.find_spec(module, [*sys.path, str(beside)])):
        return None
    place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).resolve()
    installed = {"site-packages", "dist-packages"} & set(place.parts)
    return None if installed or place.is_relative_to(sysconfig.get_path("stdlib")) else place.parent


def _file(stem: Path) -> Path:
    return stem / "__init__.py" if (stem / "__init__.py").exists() else stem.with_suffix(".py")
