"""Protecting earlier models from being overwritten when the command `train` runs again.

A model that is replaced is kept in reports/<study>/models/earlier/, and an output path is refused
if writing there would destroy the only copy of a file.
"""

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
    """Return the path of the model that `train` makes with a method, such as "best".

    `study` is the name of the configuration file that `train` writes, without its ending.
    """
    return _models_folder(study) / f"{study}-{method}.npz"


def check_output(output: Path, study: str) -> None:
    """Refuse a path for the trained model (`-o`) if writing there could lose a file.

    An existing file may be replaced only if reports/<study>/models/ holds an identical copy of it.
    A path inside that folder is refused, and so is one that does not end in .npz.
    """
    if output.suffix != ".npz":
        raise InputError(
            f"The model's name must end in .npz, and {output} does not. Give -o such a name."
        )
    if output.resolve().is_relative_to(_models_folder(study).resolve()):
        raise InputError(
            f"`train` replaces and removes files in {_models_folder(study)}/, so your copy of the "
            "model would not be safe there. Give -o a path outside that folder."
        )
    kept = _models_folder(study).rglob("*.npz")
    if output.exists() and not any(_are_equal(output, model) for model in kept):
        raise InputError(
            f"{output} exists, and {_models_folder(study)}/ holds no copy of it, so it would be "
            "lost if the new model replaced it. Give -o another name, or remove that file first."
        )


def copy_model(model: Path, destination: Path) -> None:
    """Copy a model so that the copy appears whole or not at all."""
    with whole(destination) as partial:
        shutil.copy(model, partial)


@contextmanager
def keeping_earlier_models(study: str) -> Iterator[None]:
    """Save the old version of each model that is replaced or removed inside the `with` block.

    The models lie in reports/<study>/models/, and old versions go to its subfolder `earlier/`.

    The copies are made before the block begins, so that they exist even if the process is killed.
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
