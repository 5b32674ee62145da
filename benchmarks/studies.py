"""Running a study with this checkout's code or an earlier release's, and reading its tables."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import platformdirs
import yaml
from jobs import measure

from actionwords.features.networks.weights import DEFAULT_VIDEO_NETWORK

#: What a user could do without us: the network as it is published, and a linear classifier.
NETWORK_ALONE = {
    "features": "network",
    "network": DEFAULT_VIDEO_NETWORK,
    "feature_options": {"mirror_half": False},
    "classifier": "ridge",
}
RELEASES = {"0.3.0": "929b0b4"}


def release_folder(release):
    """Give the folder with a release's files, and unpack them there first if it is missing."""
    # The folder is always the same, because Numba compiles again for code in another place.
    folder = platformdirs.user_cache_path("actionwords") / "releases" / release
    if not folder.exists():
        command = ["git", "archive", RELEASES[release]]
        archive = subprocess.check_output(command, cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder


def environment(release=None):
    """Give the environment in which `python -m actionwords` is that release, or this checkout."""
    home = release_folder(release) if release else Path(__file__).resolve().parents[1]
    return os.environ | {"PYTHONPATH": str(home / "src")}


def run_study(work, name, release=None, **study):
    """Build a study's target `experiments` in the folder `work`.

    Returns:
        A function that reads one of the study's tables by its name, and the CPU seconds used.
    """
    work.mkdir(parents=True, exist_ok=True)
    (work / f"{name}.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    command = [sys.executable, "-m", "actionwords", "run", "experiments"]
    command += ["--configfile", f"{name}.yaml"]
    seconds, _ = measure(command, cwd=work, env=environment(release))
    return lambda table: pd.read_csv(work / "reports" / name / f"{table}.csv"), seconds
