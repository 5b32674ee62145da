"""Short, stable digests of settings, files and code."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest(*values: object) -> str:
    """Digest of values that JSON can hold, whatever the order of their dictionaries."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path | str, algorithm: str = "sha256") -> str:
    """Digest of a file's bytes."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def module_file(module: str) -> Path:
    """Where a module of this package would lie, found without importing it."""
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def code_digest(file: Path) -> str:
    """Digest of a source file and of all that it imports from this package, however indirectly.

    Comments, docstrings and layout do not count.
    """
    seen, waiting = set(), [file]
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            waiting += _parse(current)[1]
    return digest(sorted(_parse(source)[0] for source in seen))


@cache
def _parse(file: Path) -> tuple[str, list[Path]]:
    """The digest of one file's statements, and the files of this package that it imports."""
    tree = ast.parse(file.read_bytes(), file)
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_text(statement)]
    files = [module_file(name) for name in modules if name.startswith(f"{PACKAGE.name}.")]
    # ast.dump would differ between versions of Python.
    return digest(ast.unparse(tree)), [file for file in files if file.is_file()]


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
