"""Numba, with a cache that is never stale and that concurrent jobs can share."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock

from actionwords.digests import code_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# Both are needed before LLVM will vectorise a loop that divides or sums.
OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy"}


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return cast(Function, numba.njit(forceinline=True, **OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile a function at its first call, or load it from the cache.

    Numba's own cache misses an edit to a helper in another file, so ours has a folder
    for each version of the module and its imports. Without a writable cache, each
    process compiles for itself.
    """
    root = numba.config.CACHE_DIR
    folder = Path(root or platformdirs.user_cache_dir(), "actionwords")
    folder /= code_digest(Path(inspect.getfile(function)))
    dispatcher = numba.njit(**OPTIONS)(function)
    with suppress(OSError):
        lock = _lock(folder)
        numba.config.CACHE_DIR = str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = root
        dispatcher.compile = lock(dispatcher.compile)  # one job compiles, the others wait and load
    return cast(Function, dispatcher)


@cache
def _lock(folder: Path) -> FileLock:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "lock").touch()
    return FileLock(folder / "lock")
