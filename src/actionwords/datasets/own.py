"""A user's own videos: a CSV manifest, or one folder for each class."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import visible_files
from actionwords.errors import InputError

COLUMNS = ("path", "label", "group", "split")
VIDEO_SUFFIXES = re.compile(
    r"\.(3g[2p]|asf|avi|dav|dv|flv|gif|[hx]?26[45]|hevc|m2?ts|m[24]v|mj2|mjpe?g|mkv|mod|mov|mp4"
    r"|mpe?g|mxf|nut|og[mv]|qt|rm(vb)?|ts|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)
FEATURE_SUFFIXES = re.compile(r"\.(txt|gz|bz2|features|stip)", re.IGNORECASE)


def list_own(source: Source) -> list[Video]:
    """The videos of a `csv` or `folders` data set, sorted by id. None is opened."""
    path = Path(source.path or "")
    videos = (
        _read_csv(path, source.multi_label)
        if source.format == "csv"
        else _read_folders(path, FEATURE_SUFFIXES if source.precomputed else VIDEO_SUFFIXES)
    )
    if source.group_pattern:
        videos = [replace(video, group=_group(video, source.group_pattern)) for video in videos]
    return sorted(videos, key=lambda video: video.id)


def videos_under(folder: Path, suffixes: re.Pattern[str] = VIDEO_SUFFIXES) -> Iterator[Path]:
    """Video files at any depth, passing over all that is hidden."""
    return (path for path in visible_files(folder) if suffixes.fullmatch(path.suffix))


def _read_folders(root: Path, suffixes: re.Pattern[str]) -> list[Video]:
    if not root.is_dir():
        raise InputError(
            f"{root} is not a folder. `format: folders` needs one for each class in it."
        )
    names = [path.relative_to(root) for path in videos_under(root, suffixes)]
    if loose := [str(name) for name in names if len(name.parts) == 1]:
        raise InputError.listing(f"videos in {root} lie in no class's folder", loose)
    if not names:
        raise InputError(f"{root} holds no videos. Put each class's videos in a folder of its own.")
    return [Video(name.as_posix(), str(root / name), [name.parts[0]]) for name in names]


def _read_csv(file: Path, multi_label: bool) -> list[Video]:
    videos: dict[str, Video] = {}
    for line, row in _rows(file):
        where = f"{file}, line {line}"
        # Only a multi-label video may show none of the classes.
        if empty := [
            name
            for name, value in row.items()
            if not value and not (multi_label and name == "label")
        ]:
            raise InputError(f"{where}: the {empty[0]} is empty.")
        roles = [row["split"].lower()] if "split" in row else []
        if roles and roles[0] not in ("train", "test"):
            raise InputError(f"{where}: the split is '{row['split']}', but must be train or test.")
        name = os.path.normpath(row["path"].replace("\\", "/"))
        path = os.path.abspath(file.parent / os.path.expanduser(name))
        video = Video(name, path, [row["label"]] if row["label"] else [], row.get("group"), roles)
        earlier = videos.get(path, video)
        if (earlier.group, earlier.roles) != (video.group, video.roles):
            raise InputError(f"{where}: {name} is listed before with another group or split.")
        labels = sorted({*earlier.labels, *video.labels})
        if len(labels) > 1 and not multi_label:
            raise InputError(
                f"{where}: {name} is labelled both '{labels[0]}' and '{labels[1]}'. "
                "Correct that, or set `multi_label: true`."
            )
        videos[path] = replace(earlier, labels=labels)
    if not videos:
        raise InputError(f"{file} lists no videos.")
    return list(videos.values())


def _rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and the known columns of the rows below the header, all as text."""
    if not file.is_file():
        raise InputError(f"The manifest {file} is not a file.")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        headers = ([cell.lower() for cell in row] for row in rows)
        if header := next((row for row in headers if {"path", "label"} <= set(row)), None):
            break
    else:
        raise InputError(f"{file} needs a header row: path,label and optionally group and split.")
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise InputError(f"{file} has two columns named '{twice[0]}'.")
    for row in filter(any, rows):
        if any(row[len(header) :]):
            raise InputError(
                f"{file}, line {reader.line_num}: more cells than the header has. "
                f"Put quotes around a name that holds '{delimiter}'."
            )
        cells = dict(zip(header, row, strict=False))
        for name in cells.keys() & {"label", "group"}:  # what looks the same is the same
            cells[name] = " ".join(unicodedata.normalize("NFC", cells[name]).split())
        yield reader.line_num, {name: cells.get(name, "") for name in COLUMNS if name in header}


def _group(video: Video, pattern: str) -> str:
    """What the pattern captures in the file's name or, failing that, in its path."""
    if video.group:
        raise InputError("The manifest has a group column, so remove `group_pattern`.")
    match = re.search(pattern, Path(video.id).name) or re.search(pattern, video.id)
    if not (match and (group := match.group(1 if match.re.groups else 0))):
        raise InputError(f"`group_pattern: {pattern}` finds no group in {video.id}.")
    return group
