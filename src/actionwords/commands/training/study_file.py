"""The study file that `train` writes, and the lock that keeps a second `train` from changing it."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from actionwords.commands.training.saved_models import model_path
from actionwords.errors import InputError
from actionwords.support.digests import digest
from actionwords.support.storage import write_text

HEADER = """\
# Written by `actionwords train` ({stamp}). To go on from here, edit it and run:
#   actionwords run all models --configfile {file}
"""


def study_name(data: Path) -> str:
    """Name a study after a file or folder."""
    absolute = Path(os.path.abspath(data))
    name = absolute.name if data.is_dir() else absolute.stem
    return re.sub(r"[^\w+-]+", "_", name).strip("_+-")[:60] or "videos"


@contextmanager
def exclusive(file: Path) -> Iterator[None]:
    """Hold a study for this command, or refuse if another command is running the study."""
    Path(".snakemake").mkdir(exist_ok=True)
    lock = FileLock(f".snakemake/train-{file.stem}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another `actionwords train` is running {file} in this directory. Wait until it "
            "ends, or train in another directory. Nothing was changed."
        ) from None
    try:
        # `actionwords run` holds only Snakemake's lock, which lists the files that it will write.
        for listing in Path(".snakemake/locks").glob("*.output.lock"):
            if f"reports/{file.stem}/" in listing.read_text(errors="replace"):
                raise InputError(
                    f"{file} is being run in this directory. Wait until that run ends. If it was "
                    f"killed, first run: actionwords run --unlock --configfile {_quoted(file)}"
                )
        yield
    finally:
        lock.release()


def with_earlier_methods(file: Path, study: dict[str, Any]) -> dict[str, Any]:
    """Add the methods that the study in `file` has already trained on the same data.

    Raises:
        InputError: if the file may not be replaced, because the user has written or edited it, or
            because it is the study of other data.
    """
    if not file.exists():
        return study
    text = file.read_text(encoding="utf-8", errors="replace")
    body = text.split("\n", 2)[-1]
    if digest(body) not in text:
        raise InputError(
            f"{file} is a study of your own, and stays as it is. To run it: "
            f"actionwords run all models --configfile {_quoted(file)}"
        )
    earlier = yaml.safe_load(body)
    [dataset], [earlier_dataset] = study["datasets"].values(), earlier["datasets"].values()
    if _real_paths(dataset).isdisjoint(_real_paths(earlier_dataset)):
        raise InputError(
            f"{file} is the study of {earlier_dataset['path']}. Train in another directory."
        )
    trained = {
        method: settings
        for method, settings in earlier["experiments"].items()
        if dataset == earlier_dataset and model_path(file.stem, method).exists()
    }
    return {**study, "experiments": trained | study["experiments"]}


def write_study(file: Path, study: dict[str, Any]) -> None:
    """Write a study with a stamp, by which a later `train` can tell whether it was edited."""
    body = yaml.safe_dump(study, sort_keys=False, allow_unicode=True, default_flow_style=None)
    write_text(file, HEADER.format(stamp=digest(body), file=_quoted(file)) + body)


def _real_paths(dataset: dict[str, Any]) -> set[str]:
    paths = dataset["path"]
    return set(map(os.path.realpath, [paths] if isinstance(paths, str) else paths))


def _quoted(file: Path) -> str:
    return shlex.quote(str(file))
