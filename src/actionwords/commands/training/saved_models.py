"""Keeps `train` from losing a model that was trained earlier."""

import filecmp
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from actionwords.errors import InputError
from actionwords.support.digests import file_digest
from actionwords.support.storage import whole


def model_path(study: str, method: str) -> Path:
    """Return the file in which the workflow publishes a method's model."""
    return _models_folder(study) / f"{study}-{method}.npz"


def check_output(output: Path, study: str) -> None:
    """Refuse an `-o` that would replace a file, unless the study keeps a copy of that file."""
    if output.suffix != ".npz":
        raise InputError(f"The model's name must end in .npz, and {output} does not.")
    if output.resolve().is_relative_to(_models_folder(study).resolve()):
        raise InputError(f"`train` manages {_models_folder(study)}/. Give -o a file elsewhere.")
    kept = _models_folder(study).rglob("*.npz")
    if output.exists() and not any(_are_equal(output, model) for model in kept):
        raise InputError(
            f"{output} exists, and is no model of this study, so it would be lost. Give -o "
            "another name, or remove that file first."
        )


def copy_model(model: Path, destination: Path) -> None:
    """Copy a model so that the copy appears whole or not at all."""
    with whole(destination) as partial:
        shutil.copy(model, partial)


@contextmanager
def keeping_earlier_models(study: str) -> Iterator[None]:
    """Keep each of a study's models under `earlier/` if the enclosed run replaces or removes it.

    The copies are made before the run, so that they exist even if the run is killed.
    """
    copies = {}
    for model in sorted(_models_folder(study).glob("[!.]*.npz")):
        date = time.strftime("%Y%m%d", time.localtime(model.stat().st_mtime))
        copies[model] = model.parent / f"earlier/{model.stem}-{date}-{file_digest(model)[:6]}.npz"
        copy_model(model, copies[model])
    try:
        yield
    finally:
        for model, copy in copies.items():
            if _are_equal(model, copy):
                copy.unlink()
            else:
                print(f"The earlier {model.name} is kept as {copy}.")
        earlier = _models_folder(study) / "earlier"
        if copies and not any(earlier.iterdir()):
            earlier.rmdir()


def _models_folder(study: str) -> Path:
    return Path("reports", study, "models")


def _are_equal(first: Path, second: Path) -> bool:
    return first.is_file() and filecmp.cmp(first, second, shallow=False)
