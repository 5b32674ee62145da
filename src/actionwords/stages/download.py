"""Rule download: a data set's files, checked, as a manifest with folds."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from actionwords.datasets import demo, folds
from actionwords.datasets.benchmarks import BENCHMARKS
from actionwords.datasets.check import check_disk, examine
from actionwords.datasets.gather import gather
from actionwords.datasets.manifest import Manifest, Video
from actionwords.datasets.own import list_own
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.stages.progress import progress
from actionwords.storage import read_json, write_json


def run(
    output: Path,
    source: Mapping[str, Any],
    seed: int,
    resources: str,
    memory: str,
    disk: Mapping[str, Any],
) -> None:
    """Videos that are fetched or generated go under `resources`.

    Args:
        memory: a file that spares unchanged videos a second check.
        disk: the arguments of `check_disk`.
    """
    settings = Source(**source)
    listed = _list(settings, Path(resources).resolve())
    known = {}
    with suppress(InputError, FileNotFoundError):
        known = read_json(memory)
    examined = examine(progress(listed, "videos"), settings, known)
    videos, faults = examined.videos, examined.faults
    write_json(memory, known)
    faults += check_disk(videos, disk["density"], disk["cap"], Path(disk["stored"]))
    try:
        manifest = _protocol(videos, settings, seed)
        # An official protocol stands as it is, though UCF101 has identical clips in two groups.
        faults += ([] if settings.format in BENCHMARKS else folds.leaks(videos)) + folds.problems(
            manifest
        )
    except InputError as error:
        faults.append(error)
    if faults:
        raise InputError(
            "\n\n".join([f"Data set '{output.parent.name}' is not ready.", *map(str, faults)])
        )

    benchmark = BENCHMARKS.get(settings.format)
    whole = max(len(listed), benchmark.least if benchmark else 0)
    caveats = ["synthetic clips, which say nothing about real video"] * (settings.format == "demo")
    caveats += [f"subset of {len(videos):,} out of {whole:,} videos"] * (len(videos) < whole)
    multi_label = benchmark.multi_label if benchmark else settings.multi_label
    for note in examined.notes:
        print(f"Videos of {output.parent.name}: {note}.")
    replace(
        manifest,
        multi_label=multi_label,
        caveats=caveats,
        notes=examined.notes,
        preparation=asdict(examined.preparation),
        conditions=asdict(examined.conditions) if examined.conditions else None,
    ).save(output)


def _list(source: Source, resources: Path) -> list[Video]:
    if source.format == "demo":
        return demo.generate(resources, source.performers, source.multi_label)
    return gather(source, resources) if source.format in BENCHMARKS else list_own(source)


def _protocol(videos: list[Video], source: Source, seed: int) -> Manifest:
    if not videos:
        raise InputError("None of its videos is there.")
    if source.format == "ucf50":
        return folds.leave_one_group_out(videos)
    return folds.own_protocol(videos, source.independent, seed)
