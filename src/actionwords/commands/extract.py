"""The command `actionwords extract`, which writes the local features of one video."""

import sys
import zipfile
from pathlib import Path

import numpy as np

from actionwords.errors import InputError
from actionwords.features.registry import EXTRACTORS
from actionwords.support.machine import video_threads
from actionwords.support.storage import whole
from actionwords.support.wording import counted
from actionwords.video.clip import Clip
from actionwords.video.probe import probe


def extract(video: Path, features: str, output: Path, boxes: Path | None) -> None:
    """Extract a video's local features at its own size and frame rate, and save them as .npz."""
    if output.suffix != ".npz":
        raise InputError(
            f"The output's name must end in .npz, and {output} does not. Give another name with -o."
        )
    if output.exists() and not _holds_features(output):
        raise InputError(
            f"{output} exists, and is no earlier output of `extract`, so it is not replaced. Name "
            "another file with -o."
        )
    if boxes and features != "idt":
        raise InputError(
            "Boxes are used to estimate the camera's motion, which only idt does. Leave out "
            "--boxes, or give --features idt."
        )
    for fault in probe(video).faults:
        print(f"Warning: {fault}.", file=sys.stderr)
    rows = EXTRACTORS[features]().extract(Clip(video, boxes=boxes, threads=video_threads()))
    with whole(output) as partial:
        np.savez(partial, **rows)  # type: ignore[arg-type]
    print(f"{counted(len(rows['frame']), 'feature')} in {output}", file=sys.stderr)


def _holds_features(path: Path) -> bool:
    """Tell whether a file is empty or an earlier output of `extract`, and so may be replaced."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {"frame.npy", "x.npy", "y.npy", "hof.npy"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return not path.stat().st_size
