"""Running X-CLIP's video and text encoders on a CPU with ONNX Runtime.

An encoder is converted from its .safetensors files once, and kept in the user's cache folder.
Later processes then start without importing PyTorch.
"""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, Literal

import platformdirs
from filelock import FileLock

from actionwords.errors import InputError
from actionwords.features.networks.weights import LIBRARIES, require_extra, weights_digest
from actionwords.revisions.code_digests import own_digest
from actionwords.support.digests import digest
from actionwords.support.storage import whole

FOLDER_VARIABLE = "ACTIONWORDS_NETWORK_CACHE"
Encoder = Literal["video", "text"]


@cache
def load_session(name: str, encoder: Encoder) -> Any:
    """Load a network's video or text encoder into ONNX Runtime, converting it first if necessary.

    The session computes on the thread that calls it, and several threads may call it at once. Its
    one input is named `input`.

    Args:
        name: the network's folder, or its name on the Hugging Face hub.
    """
    require_extra((*LIBRARIES, "onnx", "onnxruntime"))
    file = _converted_file(name, encoder)
    try:
        return open_session(file)
    except Exception as error:  # ONNX Runtime's errors have no common base class
        raise InputError(
            f"The converted network {file} cannot be loaded ({type(error).__name__}). "
            "Delete that file, and it will be made again."
        ) from None


def open_session(file: Path) -> Any:
    """Load an ONNX file into ONNX Runtime, to be computed on the CPU by the thread that calls."""
    # ONNX Runtime's official builds report to Microsoft unless this is set before the import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Without VNNI instructions the fastest int8 product overflows. This picks an exact one there.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def _converted_file(name: str, encoder: Encoder) -> Path:
    """Return the ONNX file of a network's video or text encoder, and make it if it is missing."""
    default = Path(platformdirs.user_cache_dir(), "actionwords", "networks")
    folder = Path(os.environ.get(FOLDER_VARIABLE) or default).expanduser()
    modules = "runtime.py", "conversion.py", "xclip.py"
    code = [own_digest(Path(__file__).with_name(module)) for module in modules]
    file = folder / f"{encoder}-{digest(weights_digest(name), code)}.onnx"
    if not file.exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(file.with_suffix(".lock")):  # one job converts, and the others wait
                if not file.exists():
                    with whole(file) as partial:
                        _convert(name, encoder, partial)
        except OSError as error:
            raise InputError(
                f"The converted network cannot be stored in {folder}: {error.strerror}. Set the "
                f"environment variable {FOLDER_VARIABLE} to a writable folder with free space."
            ) from None
    return file


def _convert(name: str, encoder: Encoder, target: Path) -> None:
    """Write a network's encoder as an ONNX file: for video with int8 weights, for text float32."""
    print(f"Converting the {encoder} encoder of {name}, which is done once.", file=sys.stderr)
    from actionwords.features.networks import conversion, xclip

    if encoder == "text":
        conversion.export(xclip.TextEncoder(name), target)
    else:
        conversion.export(xclip.VideoEncoder(name), target)
        conversion.round_weights(target)
