"""Reading one result from a file that holds a batch of them."""

from functools import lru_cache
from typing import Any

import numpy as np

from actionwords.stages.settings import Input
from actionwords.support.storage import Archive

_open = lru_cache(maxsize=16)(Archive)


def read_array(result: Input, kind: str, name: str) -> np.ndarray:
    """Read one array of a result from a file of the given kind."""
    return _open(result.path, kind)[f"{result.key}/{name}"]


def read_header(result: Input, kind: str) -> dict[str, Any]:
    """Read the header of the file that holds a result."""
    return _open(result.path, kind).header


def read_arrays(result: Input, kind: str, prefix: str = "") -> dict[str, np.ndarray]:
    """Read all arrays of a result whose names begin with a prefix, by the rest of their names."""
    return _open(result.path, kind).group(f"{result.key}/{prefix}")


def read_centre(result: Input) -> np.ndarray:
    """Read the mean embedding, (D,), that the rule centre wrote."""
    with Archive(result.path, "centre") as archive:
        return archive["centre"]
