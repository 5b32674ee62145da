"""The command `actionwords train`: it writes a study, and runs that."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from actionwords.commands.run import SNAKEMAKE, follow
from actionwords.datasets.formats.boris import is_header
from actionwords.datasets.own import list_own
from actionwords.digests import digest
from actionwords.errors import InputError
from actionwords.features.weights import is_installed
from actionwords.model_format import KIND, VERSION
from actionwords.storage import Archive, whole, write_text
from actionwords.study.dataset import read_dataset
from actionwords.table import read_table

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
    videos: Path | None,
    point_events: float | None,
) -> None:
    """Test a method on held-out videos, and train a model on all of them."""
    given: dict[str, Any] = {
        "group_pattern": groups,
        "independent": independent or None,
        "point_events": point_events,
    }
    given = {
        name: value
        for name, value in {**given, "videos": videos and str(videos)}.items()
        if value is not None
    }
    (dataset, recordings), name = _dataset(data, given), _name(data)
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
    model = _model(name, method)
    if output:
        with whole(output) as partial:
            shutil.copy(model, partial)
    saved = shlex.quote(str(output or model))
    use = f"detect {saved} VIDEO -o FOLDER" if recordings else f"predict {saved} FOLDER"
    print(f"For new videos: actionwords {use}")


def _dataset(data: Path, given: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Its settings, once its videos can be listed and kept apart; and whether they have bouts."""
    if not data.exists():
        raise InputError(f"{data} does not exist.")
    if "group_pattern" in given and "independent" in given:
        raise InputError("Give either --groups or --independent.")
    try:
        re.compile(given.get("group_pattern", ""))
    except re.error as error:
        raise InputError(f"--groups is no regular expression: {error}.") from None
    settings = {"format": _format(data), "path": str(data), **given}
    source = read_dataset("", settings).source
    videos = list_own(replace(source, multi_label=True))
    if not (source.recordings or source.independent or videos[0].group or videos[0].roles):
        raise InputError(
            "Videos of one subject or scene must not be both trained and tested on, or the score "
            "would flatter. Give --groups with a pattern that finds the subject in a name such as "
            f"{Path(videos[0].id).name}, for instance '^([^_]+)'; or, if no two videos share one, "
            "give --independent."
        )
    if not source.recordings and any(len(video.labels) > 1 for video in videos):
        settings["multi_label"] = True
    return settings, source.recordings


def _format(data: Path) -> str:
    if data.suffix.lower() == ".eaf" or (data.is_dir() and any(data.rglob("*.eaf"))):
        return "elan"
    return "folders" if data.is_dir() else "boris" if read_table(data, is_header) else "csv"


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
    if file.exists():
        earlier = file.read_text(encoding="utf-8", errors="replace").split("\n", 2)[-1]
        if digest(earlier) not in file.read_text(encoding="utf-8", errors="replace"):
            raise InputError(
                f"{file} is a study of your own, and stays as it is. To run it: "
                f"actionwords run all models --configfile {shlex.quote(str(file))}"
            )
        before = yaml.safe_load(earlier)
        [(name, now)], [then] = study["datasets"].items(), before["datasets"].values()
        if os.path.realpath(then["path"]) != os.path.realpath(now["path"]):
            raise InputError(f"{file} is the study of {then['path']}. Train in another directory.")
        # An earlier method stays beside this one, so that its model does too.
        built = {
            n: e
            for n, e in before["experiments"].items()
            if then == now and _model(name, n).exists()
        }
        study = {**study, "experiments": built | study["experiments"]}
    body = yaml.safe_dump(study, sort_keys=False, allow_unicode=True, default_flow_style=None)
    write_text(file, HEADER.format(stamp=digest(body), file=shlex.quote(str(file))) + body)


def _model(name: str, method: str) -> Path:
    return Path("reports", name, "models", f"{name}-{method}.npz")
