"""Reading one result (an output of an earlier stage) from a file that may hold several."""

from functools import lru_cache
from typing import Any

import numpy as np

from actionwords.stages.settings import Input
from actionwords.support.storage import Archive

_open = lru_cache(maxsize=16)(Archive)


def read_array(result: Input, kind: str, name: str) -> np.ndarray:
    """Read one named array of an earlier stage's result, from an archive of the given `kind`."""
    return _open(result.path, kind)[f"{result.key}/{name}"]


def read_header(result: Input, kind: str) -> dict[str, Any]:
    """Read the metadata of the archive that holds an earlier stage's result."""
    return _open(result.path, kind).header


def read_arrays(result: Input, kind: str, prefix: str = "") -> dict[str, np.ndarray]:
    """Read an earlier stage's arrays whose names start with `prefix`, keyed without that prefix."""
    return _open(result.path, kind).group(f"{result.key}/{prefix}")


def read_fitted(result: Input, kind: str) -> dict[str, np.ndarray]:
    """Read all arrays of a codebook, a mean embedding or a learned descriptor.

    A file that may hold several results has each result's key before its arrays' names. Other
    files, among them the codebooks of release 0.3.0 and earlier, have plain names.
    """
    return read_arrays(result, kind) or _open(result.path, kind).group()


def read_centre(result: Input) -> np.ndarray:
    """Read the training videos' mean embedding, (dimensions,), that the rule centre wrote."""
    return read_fitted(result, "centre")["centre"]
