"""Stable digests (hashes) of settings and of files."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """Hash values that JSON can hold into 16 hex digits. The order of dict keys is ignored."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path | str) -> str:
    """Compute the SHA-256 hash of a file's bytes."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
