"""The command `actionwords train`: it checks the data, and writes and runs a configuration file."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionwords.commands.run import SNAKEMAKE, follow
from actionwords.commands.sources import given_settings, source_of
from actionwords.commands.training import saved_models, study_file
from actionwords.commands.training.summary import summarise
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.own.inputs import inputs_of
from actionwords.datasets.source import MIXED, Source
from actionwords.features.networks.weights import is_installed, locate, require_extra
from actionwords.plan.plan import Plan
from actionwords.runs.record import Record
from actionwords.stages.download import checked_manifest
from actionwords.stages.settings import Download
from actionwords.study.config import read_study
from actionwords.support.machine import video_threads


def train(
    data: Sequence[Path],
    method: str | None,
    network: Sequence[str] | None,
    output: Path | None,
    cores: int | None,
    show_jobs: bool,
    dry_run: bool,
    **options: Any,
) -> None:
    """Test a method on held-out videos, and train a model on all of the videos.

    Args:
        options: the settings of the data set, under their names in a study (a configuration file).
    """
    name, reason = study_file.study_name(data[0]), ""
    if not method:
        method = "best" if is_installed() or network else "motion"
        installed = "installed" if is_installed() else "not installed"
        reason = "" if network else f", since the extra `network` is {installed}"
    experiment: dict[str, Any] = {"from": method}
    if network:
        experiment["network"] = network[0] if len(network) == 1 else list(network)
    study = {"datasets": {name: _dataset(data, options)}, "experiments": {method: experiment}}
    source = read_study({"study": name, **study}).datasets[name].source
    _describe(source)
    if dry_run:
        return
    if output:
        saved_models.check_output(output, name)

    file = Path(f"{name}.yaml")
    with study_file.exclusive(file):
        study = study_file.with_earlier_methods(file, study)
        _check(file, study, cores)
        # The command is not refused from here on, and only now does it change the user's files.
        study_file.write_study(file, study)
        print(f"Method: {method}{reason}. The study is {file}.", flush=True)
        with saved_models.keeping_earlier_models(name):
            _run(file, cores, show_jobs)
        model = saved_models.model_path(name, method)
        if output:
            saved_models.check_output(output, name)  # a file may have appeared during the run
            saved_models.copy_model(model, output)
    saved = shlex.quote(str(output or model))
    use = f"detect {saved} VIDEO -o FOLDER" if source.recordings else f"predict {saved} FOLDER"
    print(f"For new videos: actionwords {use}")


def _dataset(data: Sequence[Path], options: dict[str, Any]) -> dict[str, Any]:
    """Turn the command's arguments into the settings of a data set."""
    given, paths = given_settings(options), list(dict.fromkeys(map(str, data)))
    source = source_of(paths, given)
    if "format" not in given:
        formats = {format for _, format in inputs_of(source)}
        given["format"] = formats.pop() if len(formats) == 1 else MIXED
    return {"format": given["format"], "path": paths if len(paths) > 1 else paths[0], **given}


def _describe(source: Source) -> None:
    """Print a summary of the user's data, and check that it can be split for a fair test.

    An InputError is raised if videos of one person or animal could be both trained and tested on.
    """
    data = OwnData(source)
    print(*summarise(data), sep="\n", flush=True)
    for remark in data.check_groups():
        print(f"  Note: {remark}", flush=True)


def _check(file: Path, settings: dict[str, Any], cores: int | None) -> None:
    """Check the settings, networks and videos as the workflow would, before `file` is written.

    `file` is the study (the configuration file) that `train` is about to write. The check of the
    videos stores what it has decoded, so the workflow does not decode again.
    """
    study = read_study({"study": file.stem, **settings})
    study.origin = study.origin._replace(owner=file.absolute())
    plan = Plan(study)
    Record(plan)  # refuses a name whose reports belong to another study
    for network in {name for _, recipe in study.models.values() for name in recipe.networks}:
        require_extra()
        locate(network)
    download = plan.download(file.stem).settings
    assert isinstance(download, Download)
    checked_manifest(replace(download, threads=cores or video_threads()))


def _run(file: Path, cores: int | None, show_jobs: bool) -> None:
    """Build the report and models of the configuration `file` with Snakemake; exit on failure."""
    command = [*SNAKEMAKE, "all", "models", "--configfile", str(file)]
    command += ["--cores", str(cores)] if cores else []
    if not show_jobs:
        follow(command)
    elif status := subprocess.call(command):
        sys.exit(status)
