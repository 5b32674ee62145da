"""Decorators that compile functions with Numba and cache the machine code on disk.

The cache is never stale or damaged, and jobs that run at the same time can share it.
"""

import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock
from numba.core.caching import UserProvidedCacheLocator
from numba.core.runtime import rtsys

from actionwords.revisions.code_digests import code_digest
from actionwords.support.digests import digest, file_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# The first two let LLVM vectorise a loop that divides or sums; the last lets threads run at once.
OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True}

#: The kernels whose machine code can be cached, and that `load_compiled` has not yet looked at.
_NOT_PRELOADED: list[Any] = []


class CacheLocator(UserProvidedCacheLocator):
    """Tells Numba to file a function's machine code under its module's name and contents.

    By default Numba files it under the module's path, and so compiles everything again for each
    virtual environment and each copy of the package.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._version = digest(function.__module__, file_digest(file), numba.__version__)
        self._cache_path = os.path.join(numba.config.CACHE_DIR, self._version)

    def get_source_stamp(self) -> str:
        """Give the value by which Numba recognises that the cached code is up to date."""
        return self._version


def inline(function: Function) -> Function:
    """Mark a helper function, so that Numba inlines it into the compiled code that calls it."""
    return cast(Function, numba.njit(forceinline=True, **OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Make Numba compile a function at its first call, or load it from the cache.

    Numba's own cache does not notice an edit to a helper in another file. So our cache has a
    separate folder for each version of a module and its imports. If the cache is not writable, each
    process compiles the function for itself.
    """
    root, locators = numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES
    folder = Path(root or platformdirs.user_cache_dir(), "actionwords")
    folder /= code_digest(Path(inspect.getfile(function)))
    dispatcher = numba.njit(**OPTIONS)(function)
    compile_or_load = dispatcher.compile

    def locked(signature: Any) -> Any:  # one job compiles, the others wait and load
        with _lock(folder, os.getpid()):
            misses, compiled = dispatcher.stats.cache_misses.total(), compile_or_load(signature)
            if dispatcher.stats.cache_misses.total() > misses:
                for file in folder.rglob("*.nb[ic]"):
                    Path(f"{file}.sha256").write_text(file_digest(file))
            return compiled

    def load(signature: Any, context: Any) -> Any:
        # Numba's loader would first import the whole compiler, which takes longer than loading.
        rtsys.initialize(context)
        return dispatcher._cache._load_overload(signature, context)

    with suppress(OSError, RuntimeError):  # Numba raises the second if it cannot write its folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "lock").touch()
        numba.config.CACHE_DIR = str(folder)
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.CacheLocator"
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES = root, locators
        dispatcher.compile, dispatcher._cache.load_overload = locked, load
        _NOT_PRELOADED.append(dispatcher)
    return cast(Function, dispatcher)


def load_compiled() -> None:
    """Load the cached machine code of all imported kernels, so that forked processes share it."""
    while _NOT_PRELOADED:
        dispatcher = _NOT_PRELOADED.pop()
        processor = dispatcher.targetctx.codegen().magic_tuple()
        with _lock(Path(dispatcher.stats.cache_path).parent, os.getpid()):
            for signature, compiled_for, _ in dispatcher._cache._cache_file._load_index():
                if compiled_for == processor:
                    dispatcher.compile(signature)


@cache
def _lock(folder: Path, process: int) -> FileLock:
    """Create this process's file lock on a folder of compiled code, and delete damaged files.

    The lock lets only one process at a time use the folder. A file of Numba's cache counts as
    damaged if its saved checksum is missing or wrong.

    Each process needs a lock object of its own, because a lock does not survive a fork.
    """
    with (lock := FileLock(folder / "lock")):
        for file in folder.rglob("*.nb[ic]"):
            expected = Path(f"{file}.sha256")
            if not (expected.exists() and expected.read_bytes() == file_digest(file).encode()):
                file.unlink()
    return lock
