"""Finding a pretrained network's files, in a folder or on the Hugging Face hub."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from actionwords.errors import InputError
from actionwords.home import HOME
from actionwords.support.digests import digest, file_digest

DEFAULT_VIDEO_NETWORK = "microsoft/xclip-base-patch32"
CONFIG_FILES = ("config.json", "preprocessor_config.json")
WEIGHT_FILES = "model*.safetensors"
LIBRARIES = ("huggingface_hub", "torch", "transformers")


def is_installed() -> bool:
    """Tell whether the optional dependencies `actionwords[network]`, such as PyTorch, are there."""
    return all(map(find_spec, LIBRARIES))


def require_extra(libraries: tuple[str, ...] = LIBRARIES) -> None:
    """Raise an error that says how to install the libraries, if one of them is missing."""
    if not all(map(find_spec, libraries)):
        command = "pip install 'actionwords[network]'"
        if (HOME / "run").exists():
            command = f"{HOME}/.venv/bin/pip install -c {HOME}/constraints.txt -e '{HOME}[network]'"
        raise InputError(
            "A pretrained network needs PyTorch and Transformers, and a video network needs ONNX "
            f"Runtime too. Run: {command}"
        )


@cache
def locate(name: str) -> Path:
    """Return a pretrained network's folder, downloading the network first if necessary.

    A network from the Hugging Face hub is downloaded once, into the hub's local cache.

    Args:
        name: a folder, or a name on the hub as NAME or NAME@COMMIT.
    """
    folder = Path(name) if _is_folder(name) else _from_hub(name)
    if missing := _missing_files(folder):
        raise InputError(
            f"The network {name} has no {' and no '.join(missing)}. Give a network in the format "
            f"of Transformers, with {', '.join(CONFIG_FILES)} and weights as .safetensors. Weights "
            "in other formats can run code, and are never loaded."
        )
    return folder


def locate_tokenizer(name: str) -> Path:
    """Return the file that splits texts into a network's tokens, downloading it if necessary."""
    file = locate(name) / "tokenizer.json"
    if not (file.is_file() or _is_folder(name)):
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        with disable_progress_bars(), suppress(Exception):  # the error below says what to do
            hf_hub_download(name.partition("@")[0], file.name, revision=hub_revision(name))
    if not file.is_file():
        raise InputError(
            f"The network {name} needs the file {file.name} to read text. Copy that file from the "
            f"network's page on the Hugging Face hub to {file.parent}."
        )
    return file


def read_configs(name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Read a pretrained network's config.json and preprocessor_config.json, as two dicts."""
    with suppress(json.JSONDecodeError, UnicodeError):
        model, images = (json.loads((locate(name) / file).read_bytes()) for file in CONFIG_FILES)
        if isinstance(model, dict) and isinstance(images, dict):
            return model, images
    raise InputError(
        f"The configuration files of the network in {locate(name)} are damaged. "
        "Download or copy them again."
    )


@cache
def is_video_network(name: str) -> bool:
    """Tell whether a pretrained network takes several frames at once, rather than one image."""
    config = read_configs(name)[0]
    counts_frames = not config.keys().isdisjoint({"num_frames", "frames_per_clip", "tubelet_size"})
    return counts_frames or config.get("model_type") == "xclip"


@cache
def weights_digest(name: str) -> str:
    """Compute one digest of a network's weights and configuration files."""
    folder = locate(name)
    files = [*sorted(folder.glob("*.safetensors")), *(folder / file for file in CONFIG_FILES)]
    return digest(list(map(file_digest, files)))


def hub_revision(name: str) -> str:
    """Return the Hugging Face commit that a network's name refers to, or "" for a folder."""
    return "" if _is_folder(name) else locate(name).name


def versions(name: str, revision: str = "") -> Iterator[tuple[str, str]]:
    """Yield the versions of a pretrained network, beginning with those that need no download.

    Args:
        revision: the Hugging Face commit that is wanted. If it is "", the commits in the network's
            history on the hub are yielded too.

    Yields:
        A name that `locate` takes, and the `weights_digest` of that version.
    """
    if _is_folder(name):
        yield name, weights_digest(name)
        return
    require_extra(LIBRARIES[:1])
    from huggingface_hub import constants

    repository = name.partition("@")[0]
    cached = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    for folder in sorted(cached.glob("snapshots/*"), key=lambda folder: folder.name != revision):
        if not _missing_files(folder):
            yield str(folder), weights_digest(str(folder))
    # The head of the main branch, or the recorded commit, serves where no history is offered.
    wanted = f"{repository}@{revision}" if revision else name
    yield wanted, weights_digest(wanted)
    if not revision:
        yield from _history(repository)


def _history(repository: str) -> Iterator[tuple[str, str]]:
    """Yield (NAME@COMMIT, digest of the files) for the commits of a Hugging Face repository.

    The weights are not downloaded, because the hub lists their checksums.
    """
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    with suppress(Exception):  # without the hub there are simply no further versions
        for commit in hub.list_repo_commits(repository):
            revision = commit.commit_id
            files = hub.model_info(repository, revision=revision, files_metadata=True).siblings
            stored = {file.rfilename: file.lfs for file in files}
            weights = [stored[name] for name in sorted(stored) if fnmatch(name, WEIGHT_FILES)]
            if weights and all(weights) and stored.keys() >= set(CONFIG_FILES):
                with disable_progress_bars():
                    configs = [
                        file_digest(hub.hf_hub_download(repository, name, revision=revision))
                        for name in CONFIG_FILES
                    ]
                yield f"{repository}@{revision}", digest([lfs.sha256 for lfs in weights] + configs)


def _is_folder(name: str) -> bool:
    return os.path.isabs(name) or os.path.isdir(name)


def _missing_files(folder: Path) -> list[str]:
    missing = [file for file in CONFIG_FILES if not (folder / file).is_file()]
    return missing if any(folder.glob("*.safetensors")) else [*missing, "model.safetensors"]


def _from_hub(name: str) -> Path:
    """Return the cached folder of a Hugging Face network, downloading it if it is not there."""
    require_extra(LIBRARIES[:1])
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    repository, _, revision = name.partition("@")
    patterns = [*CONFIG_FILES, WEIGHT_FILES, "model.safetensors.index.json"]
    download = partial(
        snapshot_download, repository, revision=revision or None, allow_patterns=patterns
    )
    with disable_progress_bars():
        with suppress(Exception):  # what is there stays, so that no update changes results unasked
            if not _missing_files(folder := Path(download(local_files_only=True))):
                return folder
        try:
            _announce_download(name, download(dry_run=True))
            return Path(download())
        except Exception as error:  # the network, the hub and the name each fail in their own way
            raise InputError(
                f"The network {name} is no folder, and cannot be downloaded "
                f"({type(error).__name__}). Copy its files from the Hugging Face hub to a folder, "
                "and give that folder in place of the name."
            ) from None


def _announce_download(name: str, files: Any) -> None:
    """Say how large a network's download will be, given the hub's list of its files."""
    if size := sum(file.file_size or 0 for file in files if file.will_download):
        message = f"Downloading the network {name} from the Hugging Face hub, once: "
        print(f"{message}{size / 1e6:,.0f} MB.", file=sys.stderr, flush=True)
