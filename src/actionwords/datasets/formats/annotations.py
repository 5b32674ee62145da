"""Recognises which annotation tool wrote a file, and reads the file's events."""

from collections.abc import Iterator
from pathlib import Path

from actionwords.datasets.events import Event
from actionwords.datasets.formats.boris import is_header, read_boris
from actionwords.datasets.formats.elan import read_elan
from actionwords.datasets.formats.media import Media
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import visible_files
from actionwords.table import read_table

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


def annotation_format(file: Path) -> str | None:
    """Name the tool's format of one file, or return None for a plain table."""
    if file.suffix.lower() == ".eaf":
        return "elan"
    return "boris" if read_table(file, is_header) else None


def annotation_files(folder: Path) -> list[tuple[Path, str]]:
    """List the annotation tools' files under a folder, at any depth, each with its format."""
    candidates = (
        file for file in visible_files(folder) if file.suffix.lower() in (".eaf", *TABLE_SUFFIXES)
    )
    return [(file, format) for file in candidates if (format := annotation_format(file))]


def read_annotation(file: Path, format: str, source: Source) -> Iterator[Event]:
    """Read the events of one annotation file, or of all files of that format in a folder."""
    is_folder = file.is_dir()
    media = Media(Path(source.videos or (file if is_folder else file.parent)))
    files = (
        [path for path, kind in annotation_files(file) if kind == format] if is_folder else [file]
    )
    for path in files:
        if format == "elan":
            yield from read_elan(path, media, source.tiers)
        else:
            yield from read_boris(path, media)
