"""Short, stable digests of settings and files."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """Digest of values that JSON can hold, whatever the order of their dictionaries."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path | str) -> str:
    """SHA-256 of a file's bytes."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
