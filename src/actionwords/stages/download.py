"""Rule download: find or fetch a data set's videos, check them, and write a manifest with folds."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from actionwords.datasets import folds
from actionwords.datasets.check import Examination, examine
from actionwords.datasets.listing import listing
from actionwords.datasets.manifest import Manifest, Video
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.second_coder import listing_with_second_coder, with_second_coder
from actionwords.datasets.public.benchmarks import BENCHMARKS
from actionwords.datasets.public.flaws import despite_flaws
from actionwords.datasets.public.gather import gather
from actionwords.datasets.source import OWN_FORMATS, Source
from actionwords.datasets.synthetic import demo
from actionwords.errors import InputError
from actionwords.stages.progress import progress
from actionwords.stages.settings import Download
from actionwords.support.storage import read_json, write_json


def run(output: Path, settings: Download) -> None:
    """Write a data set's manifest (its checked videos and folds), or report all of its faults."""
    manifest, notices = checked_manifest(settings)
    for notice in notices:
        print(f"Labels of {settings.name}: {notice}")
    for note in manifest.notes:
        print(f"Videos of {settings.name}: {note}.")
    manifest.save(output)


def checked_manifest(settings: Download) -> tuple[Manifest, list[str]]:
    """Check a data set's videos, and return the manifest that lists them with their folds.

    Returns:
        The manifest, and notices of what was assumed or left out while the labels were read.
    """
    source = settings.source
    listed, notices = _list(source, Path(settings.resources).resolve())
    examined = _examine(listed, source, Path(settings.probes), settings.threads or 1)
    # The output is named after the listing that the planner saw, and must hold no other.
    if {listing_with_second_coder(source), listing(source, listed)} != {settings.listing}:
        raise InputError(f"{source.path} changed during the check. Run the same command again.")
    videos, faults = examined.videos, examined.faults
    try:
        manifest = _protocol(videos, source, settings.seed)
        manifest = replace(manifest, recordings=source.recordings, partial=source.partial)
        # An official protocol stands as it is, though UCF101 has identical clips in two groups.
        faults += [] if source.format in BENCHMARKS else folds.leaks(videos)
        faults += folds.problems(manifest)
    except InputError as error:
        faults.append(error)
    if faults:
        raise InputError(
            "\n\n".join([f"Data set '{settings.name}' is not ready.", *map(str, faults)])
        )

    benchmark = BENCHMARKS.get(source.format)
    whole = max(len(listed), benchmark.least if benchmark else 0)
    caveats = ["synthetic clips, which say nothing about real video"] * (source.format == "demo")
    if source.subset and len(videos) < whole:
        caveats.append(f"subset of {len(videos):,} out of {whole:,} videos")
    elif benchmark and len(videos) != benchmark.least:
        examined.notes.append(f"the published count is {benchmark.least:,} videos")
    manifest = replace(
        manifest,
        multi_label=benchmark.multi_label if benchmark else source.multi_label,
        caveats=caveats,
        notes=examined.notes,
        preparation=asdict(examined.preparation),
        conditions=asdict(examined.conditions) if examined.conditions else None,
    )
    return manifest, notices


def _list(source: Source, resources: Path) -> tuple[list[Video], list[str]]:
    """List a data set's videos, and the notices from reading a user's labels of them.

    The videos are first generated or downloaded, if that is needed.
    """
    if source.format == "demo" and source.recordings:
        return demo.record(resources, source.performers), []
    if source.format == "demo":
        return demo.generate(resources, source.performers, source.multi_label), []
    if source.format not in OWN_FORMATS:
        return gather(source, resources), []
    data = OwnData(source)
    data.check_groups()
    videos, notices = with_second_coder(data.videos, source)
    return videos, data.notices + notices


def _examine(listed: list[Video], source: Source, probes: Path, threads: int) -> Examination:
    """Decode and check the listed videos, except those whose check the file `probes` caches."""
    probes.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(probes.with_suffix(".lock")):  # two data sets may hold the same files
        known = {}
        with suppress(InputError, FileNotFoundError):
            known = read_json(probes)
        examined = examine(progress(listed, "videos"), source, known, threads)
        if source.format in BENCHMARKS:
            examined = despite_flaws(examined, listed, source, known)
        write_json(probes, known)
    return examined


def _protocol(videos: list[Video], source: Source, seed: int) -> Manifest:
    """Divide the videos into training and test folds, in the way that suits the data set."""
    if not videos:
        raise InputError(
            "None of the data set's videos is there. Check its `path`, and the paths that it lists."
        )
    if source.recordings:
        return folds.recordings_protocol(videos, seed, source.folds or folds.FOLDS)
    if source.folds:
        return folds.instead_of_given_splits(videos, source.folds, seed)
    if source.format == "ucf50":
        return folds.leave_one_group_out(videos)
    if source.format == "ut-interaction":
        return folds.leave_one_sequence_out(videos)
    return folds.own_protocol(videos, source.independent, seed)
