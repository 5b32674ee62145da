"""Collecting the files of a public data set, from a user's copy or by download."""

import re
from collections.abc import Iterable
from contextlib import suppress
from filecmp import cmp
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.public.benchmarks import BENCHMARKS, Benchmark
from actionwords.datasets.public.fetch import fetch
from actionwords.datasets.public.unpack import is_archive, rar_tools, unpack
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import files_of_copy, stamp, visible_files
from actionwords.errors import InputError
from actionwords.support.digests import digest

#: The share of its reported videos that a data set without an official list must have.
LEAST_SHARE = 0.95


def gather(source: Source, resources: Path) -> list[Video]:
    """Find or download a public data set, and list all videos that it should have, sorted by id.

    If the data set's settings give a `path`, the videos are taken from there. Archives under that
    path are unpacked only if some files are not there in unpacked form. No videos are downloaded
    then, but the official train/test lists are if they are missing. Nothing is written outside the
    folder `resources`.
    """
    benchmark, files = BENCHMARKS[source.format], _Files(resources)
    if unknown := source.mirrors.keys() - benchmark.parts.keys():
        raise InputError(
            f"`mirrors` has no part '{min(unknown)}'. There are: {', '.join(benchmark.parts)}. Use "
            "one of these names of downloads in the data set's setting `mirrors`."
        )
    require_unpacker(source, resources, warn=True)
    if source.path:
        _add_copy(Path(source.path), benchmark, files)
    for name, part in benchmark.parts.items():
        if files.have(part.pattern) or (source.path and name != "lists"):
            continue
        with suppress(InputError):  # UCF101's names can stand in for its lists
            if name == "lists" and any(benchmark.read(files)):
                continue
        files.add([fetch(source.mirrors.get(name, part.mirrors), resources)], unpacking=True)
    try:
        videos = sorted(benchmark.read(files), key=lambda video: video.id)
    except InputError:
        raise
    except (ValueError, IndexError) as error:
        raise InputError(
            f"An official list of {source.format} is damaged: {error}. Replace it with a fresh "
            "copy."
        ) from None
    fewest = benchmark.least * (1 if benchmark.exact else LEAST_SHARE)
    if len(videos) < fewest and not source.subset:
        raise InputError(
            f"{source.format} has {benchmark.least:,} videos, but the video files and official "
            f"lists that were found name only {len(videos):,}. Complete your copy of the data set "
            "or, to use only these videos, set `subset: true`."
        )
    return videos


def will_download(source: Source, resources: Path) -> bool:
    """Tell whether a data set is a public one whose videos are not at hand yet."""
    at_hand = source.path or any(resources.glob("[!.]*/**/*.avi"))
    return source.format in BENCHMARKS and not at_hand


def require_unpacker(source: Source, resources: Path, warn: bool = False) -> None:
    """Raise an InputError if a data set's videos will come as a RAR archive that nothing unpacks.

    Args:
        resources: the folder for the data set's downloads.
        warn: whether to print a warning if the only unpacker reads just some kinds of RAR archive.
    """
    if not will_download(source, resources):
        return
    parts = BENCHMARKS[source.format].parts
    first_mirrors = [source.mirrors.get(name, part.mirrors)[:1] for name, part in parts.items()]
    for url in (mirror["url"] for mirrors in first_mirrors for mirror in mirrors):
        if url.lower().endswith(".rar"):
            if rar_tools(url) == ["bsdtar"] and warn:
                print(
                    "Warning: bsdtar cannot unpack every RAR archive. If it fails, install unar "
                    "and run the same command again. The download is kept."
                )
            return


def _add_copy(path: Path, benchmark: Benchmark, files: "_Files") -> None:
    """Add the files of a user's copy of a data set to `files`, unpacking archives where needed."""
    if not path.exists():
        raise InputError(
            f"The data set's path {path} does not exist. Correct the setting `path`, or remove it "
            "to download the files."
        )
    copy = files_of_copy(path)
    files.add(copy)
    names = {
        Path(mirror["url"]).name for part in benchmark.parts.values() for mirror in part.mirrors
    }
    for part in benchmark.parts.values():
        official_names = {Path(mirror["url"]).name for mirror in part.mirrors}
        # First the archive that has the official name; then any that is no other part's.
        archives = [file for file in copy if is_archive(file)]
        for chosen in (
            [a for a in archives if a.name in official_names][:1],
            [a for a in archives if a.name not in names],
        ):
            if not files.have(part.pattern):
                files.add(chosen, unpacking=True)
    if not files.have(r".+\.avi"):
        raise InputError(
            f"{path} holds none of the data set's .avi files, loose or in an archive. Correct the "
            "data set's `path`, or remove that setting to download the files."
        )


class _Files(dict[str, Path]):
    """The paths of a public data set's videos and lists of splits, by file name."""

    def __init__(self, resources: Path) -> None:
        super().__init__()
        self.resources = resources

    def have(self, pattern: str) -> bool:
        """Tell whether the name of any file matches a regular expression."""
        return any(re.fullmatch(pattern, name) for name in self)

    def add(self, paths: Iterable[Path], unpacking: bool = False) -> None:
        """Add the videos and lists among some files and, if `unpacking`, those in archives."""
        for path in paths:
            if unpacking and is_archive(path):
                # By size and time, so that a replaced archive is unpacked anew.
                folder = self.resources / f"{path.name.split('.')[0]}-{digest(stamp(path)[:2])[:8]}"
                unpack(path, folder)
                self.add(visible_files(folder))
            elif path.suffix in (".avi", ".txt"):
                other = self.setdefault(path.name, path)
                if path.suffix == ".avi" and other != path and not cmp(other, path, shallow=False):
                    raise InputError(
                        f"{other} and {path} have the same file name but different contents. Set "
                        "the data set's `path` to a folder that holds only one version of each "
                        "video."
                    )
