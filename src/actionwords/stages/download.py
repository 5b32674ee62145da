"""Rule download: a data set's files, checked, as a manifest with folds."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionwords.datasets import demo, folds
from actionwords.datasets.check import examine
from actionwords.datasets.own import list_own
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.stages.progress import progress
from actionwords.storage import write_text


def run(output: Path, source: Mapping[str, Any], seed: int, resources: str, memory: str) -> None:
    """Generated videos go under `resources`. `memory` spares unchanged files a second check."""
    settings = Source(**source)
    if settings.format == "demo":
        listed = demo.generate(Path(resources).resolve(), settings.performers, settings.multi_label)
    else:
        listed = list_own(settings)

    known = json.loads(Path(memory).read_text()) if Path(memory).exists() else {}
    videos, faults = examine(progress(listed, "videos"), settings, known)
    write_text(memory, json.dumps(known))
    try:
        if not videos:
            raise InputError(
                f"None of its {len(listed)} videos is there, such as {listed[0].path}."
            )
        manifest = folds.own_protocol(videos, settings.independent, seed)
        faults += folds.leaks(videos) + folds.problems(manifest)
    except InputError as error:
        faults.append(error)
    if faults:
        raise InputError(
            "\n\n".join([f"Data set '{output.parent.name}' is not ready.", *map(str, faults)])
        )

    caveats = ["synthetic clips, which say nothing about real video"] * (settings.format == "demo")
    caveats += [f"subset of {len(videos)} out of {len(listed)} videos"] * (
        len(videos) < len(listed)
    )
    replace(manifest, multi_label=settings.multi_label, caveats=caveats).save(output)
