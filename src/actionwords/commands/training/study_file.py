"""Writing the configuration file of `train` (the study), and locking it against a second run."""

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
    """Name the configuration file that `train` writes after the data's file or folder."""
    absolute = Path(os.path.abspath(data))
    name = absolute.name if data.is_dir() else absolute.stem
    return re.sub(r"[^\w+-]+", "_", name).strip("_+-")[:60] or "videos"


@contextmanager
def exclusive(file: Path) -> Iterator[None]:
    """Lock the configuration `file` for a `with` block, so that no other `train` can use it.

    An InputError is raised if another `train` or `run` is already using the file.
    """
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
    """Return the new configuration `study`, with the experiments of earlier `train` runs added.

    `file` is the configuration that the last run wrote. Each of its experiments is a method, such
    as "best". One is kept if its model exists and the data set's settings are unchanged.

    Raises:
        InputError: if the file may not be replaced, because the user has written or edited it, or
            because it was written for other data.
    """
    if not file.exists():
        return study
    text = file.read_text(encoding="utf-8", errors="replace")
    body = text.split("\n", 2)[-1]
    if digest(body) not in text:
        raise InputError(
            f"{file} is a study of your own: you wrote or edited this configuration file, so "
            "`train` does not replace it. To run it: "
            f"actionwords run all models --configfile {_quoted(file)}"
        )
    earlier = yaml.safe_load(body)
    [dataset], [earlier_dataset] = study["datasets"].values(), earlier["datasets"].values()
    if _real_paths(dataset).isdisjoint(_real_paths(earlier_dataset)):
        raise InputError(
            f"{file} already configures the training on other data, {earlier_dataset['path']}, and "
            "would be overwritten. Run `actionwords train` from another working directory."
        )
    trained = {
        method: settings
        for method, settings in earlier["experiments"].items()
        if dataset == earlier_dataset and model_path(file.stem, method).exists()
    }
    return {**study, "experiments": trained | study["experiments"]}


def write_study(file: Path, study: dict[str, Any]) -> None:
    """Write the configuration `study` as YAML, below a comment that holds a digest of it.

    By that digest, a later `train` can tell whether the user has edited the file.
    """
    body = yaml.safe_dump(study, sort_keys=False, allow_unicode=True, default_flow_style=None)
    write_text(file, HEADER.format(stamp=digest(body), file=_quoted(file)) + body)


def _real_paths(dataset: dict[str, Any]) -> set[str]:
    paths = dataset["path"]
    return set(map(os.path.realpath, [paths] if isinstance(paths, str) else paths))


def _quoted(file: Path) -> str:
    return shlex.quote(str(file))
