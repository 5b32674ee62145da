"""Digests (hashes) of source code that change only if the code may compute something else.

A digest ignores layout, comments, docstrings, type annotations, the text of messages, and the paths
by which this package's modules import each other, so that a module can be moved. It is the same
under every version of Python.
"""

import ast
import hashlib
import json
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

import platformdirs

import actionwords
from actionwords.home import PACKAGE
from actionwords.support.digests import digest

#: Our files that affect no result, or do so only through values that are in the result's key.
NEUTRAL = (
    *("errors", "home", "support/events", "support/interrupt", "support/plain_data"),
    *("revisions/code_digests", "revisions/components", "revisions/shipped"),
    *("stages/progress", "stages/settings"),
)
NEUTRAL_FILES = {PACKAGE / f"{name}.py" for name in NEUTRAL}
IGNORED_FIELDS = ("ctx", "kind", "annotation", "returns", "type_comment")


def code_digest(file: Path) -> str:
    """Compute one digest of a source file and of all that it imports, even indirectly."""
    return digest(sorted(set(source_digests(file).values())))


@cache
def source_digests(file: Path) -> dict[Path, str]:
    """Compute the digest of a source file and of each file that it imports.

    Indirect imports are included, and installed libraries are not.
    """
    digests, waiting = {}, [file]
    while waiting:
        if (current := waiting.pop()) not in digests and current not in NEUTRAL_FILES:
            digests[current], imported = _parse(current)
            waiting += imported
    return digests


def own_digest(file: Path) -> str:
    """Compute the digest of one source file, without the files that it imports."""
    return _parse(file)[0]


def module_file(module: str) -> Path:
    """Return the path of the source file of one of our modules, without importing it."""
    return _file(PACKAGE.joinpath(*module.split(".")[1:]))


@cache
def _parse(file: Path) -> tuple[str, list[Path]]:
    """Give the digest of one file's statements, and list the files that it imports."""
    if parsed := _parsed_package().get(str(file).removeprefix(f"{PACKAGE}/")):
        return parsed[0], [PACKAGE / name for name in parsed[1]]
    return _parse_source(file, file.read_bytes())


@cache
def _parsed_package() -> dict[str, tuple[str, list[str]]]:
    """Give the digest and the imported files of each file of this package, by relative path.

    Parsing takes longer than many commands do, so the answer is kept in the user's cache folder,
    under a hash of all the package's source code. If that folder cannot be written, the answer is
    empty, and each process parses the files that it needs.
    """
    sources = {file: file.read_bytes() for file in sorted(PACKAGE.rglob("[!.]*.py"))}
    names = {file: str(file).removeprefix(f"{PACKAGE}/") for file in sources}
    version = digest([(names[file], hashlib.sha256(sources[file]).hexdigest()) for file in sources])
    stored = platformdirs.user_cache_path() / "actionwords" / "digests" / f"{version}.json"
    with suppress(OSError, ValueError, TypeError):
        checksum, parsed = json.loads(stored.read_bytes())
        if checksum == digest(parsed):
            return dict(parsed)
    parsed = {}
    with suppress(OSError):
        stored.parent.mkdir(parents=True, exist_ok=True)
        (partial := stored.with_suffix(f".{os.getpid()}")).touch()
        for file, source in sources.items():
            with suppress(SyntaxError):  # which is reported only if the file is needed
                code, imported = _parse_source(file, source)
                parsed[names[file]] = code, [os.path.relpath(path, PACKAGE) for path in imported]
        partial.write_text(json.dumps([digest(parsed), parsed]))
        partial.replace(stored)
    return parsed


def _parse_source(file: Path, source: bytes) -> tuple[str, list[Path]]:
    """Compute the digest of a file's source code, and list the files that it imports."""
    imports: list[ast.Import | ast.ImportFrom] = []
    statements = _plain(ast.parse(source, file), imports)
    names, files = set(), []
    for node in imports:
        for alias in node.names:
            source_files = [path for path in _imported(file, node, alias.name) if path.is_file()]
            place = "" if source_files else getattr(node, "module", "")
            names.add(f"{place} {alias.name} {alias.asname}")
            files += source_files
    return digest(statements, sorted(names)), files


def _plain(
    node: object, imports: list[ast.Import | ast.ImportFrom], parent: object = None
) -> object:
    """Convert a syntax tree to nested lists that hold only what affects the computation.

    Import statements are left out of the lists, and are appended to `imports`.
    """
    if isinstance(node, list):
        return [part for child in node if (part := _plain(child, imports, parent)) is not None]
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
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if _is_message(node, parent):
            return name
        case ast.JoinedStr(values):  # Python 3.12 adds empty strings
            return _plain([piece for piece in values if getattr(piece, "value", 1) != ""], imports)
    parts: list[object] = [type(node).__name__]
    for name in sorted(node._fields):
        if name not in IGNORED_FIELDS and (
            part := _plain(getattr(node, name, None), imports, node)
        ):
            parts += [name, part]
    return parts


def _is_message(call: ast.Call, parent: object) -> bool:
    """Tell whether a call only shows its arguments to the user, as an error, warning or print.

    The name alone does not decide this: `MeanSquaredError(2)` computes something, and so may
    `model.warn(2)` or a `print` into a file.
    """
    match call.func:
        case ast.Name("InputError") | ast.Attribute(ast.Name("InputError")):
            return True
        case ast.Name("print"):
            files = [ast.unparse(arg.value) for arg in call.keywords if arg.arg in ("file", None)]
            return isinstance(parent, ast.Expr) and set(files) <= {"sys.stdout", "sys.stderr"}
        case ast.Attribute(ast.Name("warnings"), "warn"):
            return True
        case ast.Name(name) | ast.Attribute(attr=name):
            return isinstance(parent, ast.Raise) and name.endswith("Error")
    return False


def _imported(file: Path, node: ast.Import | ast.ImportFrom, name: str) -> Iterator[Path]:
    """List the files that importing a name may run: the module and its parent packages."""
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
                yield from (module_file(actionwords._MODULES[export]) for export in names)
                return
        elif PACKAGE not in file.parents and (users_folder := _users_folder(parts[0], file.parent)):
            folder = users_folder
        else:
            return
    for part in parts:
        yield _file(folder := folder / part)


def _users_folder(module: str, beside: Path) -> Path | None:
    """Find the folder that holds a user's top-level module. Return None for a library."""
    if module in sys.stdlib_module_names:
        return None
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if not (spec := spec or PathFinder.find_spec(module, [*sys.path, str(beside)])):
        return None
    place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).resolve()
    installed = {"site-packages", "dist-packages"} & set(place.parts)
    return None if installed or place.is_relative_to(sysconfig.get_path("stdlib")) else place.parent


def _file(stem: Path) -> Path:
    """Return the source file of the package or module at a path that has no suffix."""
    return stem / "__init__.py" if (stem / "__init__.py").exists() else stem.with_suffix(".py")
