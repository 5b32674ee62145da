"""Comparing the paths by which users name their files."""

from pathlib import Path


def location(path: Path | str) -> Path:
    """Spell a file's absolute path in one way, whichever links to folders lead to the file."""
    path = Path(path)
    return path.parent.resolve() / path.name if path.name not in ("", "..") else path.resolve()
