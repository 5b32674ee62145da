"""Finding a pretrained network's files, in a folder or on the Hugging Face hub."""

import json
import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from actionwords.digests import digest, file_digest
from actionwords.errors import InputError
from actionwords.home import HOME

SETTINGS = ("config.json", "preprocessor_config.json")
LIBRARIES = ("huggingface_hub", "torch", "transformers")


def is_installed() -> bool:
    """Whether the extra `network` is."""
    return all(map(find_spec, LIBRARIES))


def require_extra(libraries: tuple[str, ...] = LIBRARIES) -> None:
    """Stop unless they are installed."""
    if not all(map(find_spec, libraries)):
        command = "pip install 'actionwords[network]'"
        if (HOME / "run").exists():
            command = f"{HOME}/.venv/bin/pip install -c {HOME}/constraints.txt -e '{HOME}[network]'"
        raise InputError(f"A pretrained network needs PyTorch and Transformers. Run: {command}")


@cache
def locate(name: str) -> Path:
    """The folder of a network. One that is named is downloaded once, to the hub's own cache."""
    folder = Path(name) if os.path.isabs(name) or os.path.isdir(name) else _from_hub(name)
    if not _is_whole(folder):
        raise InputError(
            f"The network {name} needs {', '.join(SETTINGS)} and weights as .safetensors. Other "
            "formats can run code, and are never loaded. Give a network that has those files."
        )
    return folder


def settings(name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of its image model, and those of its input."""
    try:
        model, images = (json.loads((locate(name) / file).read_bytes()) for file in SETTINGS)
        return model.get("vision_config", model), images
    except (json.JSONDecodeError, UnicodeError, AttributeError):
        raise InputError(f"The settings of the network in {locate(name)} are damaged.") from None


@cache
def weights_digest(name: str) -> str:
    """Of its weights and settings."""
    files = [
        *sorted(locate(name).glob("*.safetensors")),
        *(locate(name) / each for each in SETTINGS),
    ]
    return digest(list(map(file_digest, files)))


def _is_whole(folder: Path) -> bool:
    return all((folder / each).is_file() for each in SETTINGS) and any(folder.glob("*.safetensors"))


def _from_hub(name: str) -> Path:
    require_extra(LIBRARIES[:1])
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    wanted = [*SETTINGS, "model*.safetensors", "model.safetensors.index.json"]
    with disable_progress_bars():
        with suppress(Exception):  # what is there stays, so that no update changes results unasked
            if _is_whole(
                folder := Path(
                    snapshot_download(name, allow_patterns=wanted, local_files_only=True)
                )
            ):
                return folder
        try:
            return Path(snapshot_download(name, allow_patterns=wanted))
        except Exception as error:  # the network, the hub and the name each fail in their own way
            raise InputError(
                f"The network {name} is no folder, and cannot be downloaded "
                f"({type(error).__name__}). Copy its files from the Hugging Face hub to a folder, "
                "and give that in its place."
            ) from None
