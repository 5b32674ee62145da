"""The command `actionwords train`: it writes a study, and runs that."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from actionwords.commands.run import SNAKEMAKE, follow
from actionwords.datasets.own import list_own
from actionwords.datasets.source import Source
from actionwords.digests import digest
from actionwords.errors import InputError
from actionwords.features.weights import is_installed
from actionwords.model_format import KIND, VERSION
from actionwords.storage import Archive, whole, write_text

HEADER = """\
# Written by `actionwords train` ({stamp}). To go on from here, edit it and run:
#   actionwords run all models --configfile {file}
"""


def train(
    data: Path,
    groups: str | None,
    independent: bool,
    method: str | None,
    output: Path | None,
    show_jobs: bool,
) -> None:
    """Test a method on held-out videos, and train a model on all of them."""
    dataset, name = _dataset(data, groups, independent), _name(data)
    if output:
        _check_output(output)
    why = ""
    if not method:
        method = "best" if is_installed() else "motion"
        why = ", since the extra `network` is " + (
            "installed" if is_installed() else "not installed"
        )
    file = Path(f"{name}.yaml")
    _write(file, {"datasets": {name: dataset}, "experiments": {method: {"from": method}}})
    print(f"Method: {method}{why}. The study is {file}.", flush=True)

    command = [*SNAKEMAKE, "all", "models", "--configfile", str(file)]
    if not show_jobs:
        follow(command)
    elif status := subprocess.call(command):
        sys.exit(status)
    model = Path("reports", name, "models", f"{name}-{method}.npz")
    if output:
        with whole(output) as partial:
            shutil.copy(model, partial)
    print(f"To label new videos: actionwords predict {shlex.quote(str(output or model))} FOLDER")


def _dataset(data: Path, groups: str | None, independent: bool) -> dict[str, Any]:
    """Its settings, once the videos can be listed and kept apart by them."""
    if not data.exists():
        raise InputError(f"{data} does not exist.")
    try:
        re.compile(groups or "")
    except re.error as error:
        raise InputError(f"--groups is no regular expression: {error}.") from None
    format = "folders" if data.is_dir() else "csv"
    videos = list_own(Source(format, str(data), groups, multi_label=True))
    if not (independent or videos[0].group or videos[0].roles):
        raise InputError(
            "Videos of one subject or scene must not be both trained and tested on, or the score "
            "would flatter. Give --groups with a pattern that finds the subject in a name such as "
            f"{Path(videos[0].id).name}, for instance '^([^_]+)'; or, if no two videos share one, "
            "give --independent."
        )
    several = any(len(video.labels) > 1 for video in videos)
    settings = {"group_pattern": groups, "independent": independent, "multi_label": several}
    return {"format": format, "path": str(data), **{n: v for n, v in settings.items() if v}}


def _name(data: Path) -> str:
    whole_path = Path(os.path.abspath(data))
    name = whole_path.name if data.is_dir() else whole_path.stem
    return re.sub(r"[^\w+-]+", "_", name).strip("_+-")[:60] or "videos"


def _check_output(output: Path) -> None:
    if output.suffix != ".npz":
        raise InputError(f"The model's name must end in .npz, and {output} does not.")
    try:
        if output.exists():
            with Archive(output, KIND, VERSION):
                pass
    except InputError:
        raise InputError(f"{output} exists, and is no model. Name another.") from None


def _write(file: Path, study: dict[str, Any]) -> None:
    """It replaces only an unedited study of the same videos, which the stamp tells."""
    body = yaml.safe_dump(study, sort_keys=False, allow_unicode=True, default_flow_style=None)
    if file.exists():
        earlier = file.read_text(encoding="utf-8", errors="replace").split("\n", 2)[-1]
        if digest(earlier) not in file.read_text(encoding="utf-8", errors="replace"):
            raise InputError(
                f"{file} is a study of your own, and stays as it is. To run it: "
                f"actionwords run all models --configfile {shlex.quote(str(file))}"
            )
        [then], [now] = (each["datasets"].values() for each in (yaml.safe_load(earlier), study))
        if os.path.realpath(then["path"]) != os.path.realpath(now["path"]):
            raise InputError(f"{file} is the study of {then['path']}. Train in another directory.")
    write_text(file, HEADER.format(stamp=digest(body), file=shlex.quote(str(file))) + body)
