"""Running a pretrained image network on one frame, with PyTorch and Transformers."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import cv2
import numpy as np

from actionwords.errors import InputError
from actionwords.features.networks.families import Family
from actionwords.features.networks.weights import locate, read_configs, require_extra

CONVOLUTIONAL_STRIDE = 32  # pixels of the image for each cell of the last feature map
WIDEST = 2.5  # a frame with a larger aspect ratio is squeezed to this one
_SAFELY = {"trust_remote_code": False, "local_files_only": True}


def embed(name: str, family: Family, frame: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Compute a network's features of one frame, using the network's own image processor.

    The frame is resized here and never cropped, so that the patches cover all of it.

    Args:
        frame: (height, width, 3) uint8, in BGR order.
        side: the short side, in pixels, to which the frame is resized.

    Returns:
        The feature vector of the whole frame, (D,), and the vectors of its square patches, (rows,
        columns, D). D is the network's number of features.
    """
    config = load_model(name).config
    if family.fixed_size:
        image = cv2.resize(frame, (config.image_size,) * 2, interpolation=cv2.INTER_AREA)
    else:
        stride = CONVOLUTIONAL_STRIDE if family.convolutional else config.patch_size
        image = _resize_to_whole_patches(frame, side, stride)
    [pixels] = load_processor(name)(
        np.ascontiguousarray(image[..., ::-1]),
        input_data_format="channels_last",
        do_resize=False,
        do_center_crop=False,
        do_pad=False,
    )["pixel_values"]
    output = _forward(name, pixels)
    hidden = output.last_hidden_state[0].cpu().numpy()
    if family.convolutional:
        patches = hidden.transpose(1, 2, 0)
    elif family.fixed_size:
        patches = hidden.reshape(round(len(hidden) ** 0.5), -1, hidden.shape[1])
    else:
        rows, columns = (length // stride for length in image.shape[:2])
        end = len(hidden) - getattr(config, family.trailing_tokens, 0)
        patches = hidden[end - rows * columns : end].reshape(rows, columns, -1)
    if family.attention_pooling and output.pooler_output is not None:
        return output.pooler_output[0].cpu().numpy(), patches
    return (hidden[0] if family.class_token else patches.mean(axis=(0, 1))), patches


def embed_generically(name: str, frame: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Compute an image network's features of one frame, without its own image processor.

    The frame is normalised with the configured mean and deviation, which suits the networks that
    `suits_generic_reading` accepts. The arguments and results are those of `embed`. Stored features
    and models depend on this arithmetic to the last bit.
    """
    patch = getattr(load_model(name).config, "patch_size", CONVOLUTIONAL_STRIDE)
    image, preprocessor = _resize_to_whole_patches(frame, side, patch), read_configs(name)[1]
    mean, deviation = (preprocessor.get(key, 0.5) for key in ("image_mean", "image_std"))
    pixels = ((image[..., ::-1] / 255 - mean) / deviation).transpose(2, 0, 1)
    hidden = _forward(name, pixels).last_hidden_state[0].cpu().numpy()
    if hidden.ndim == 3:  # a feature map, (D, rows, columns)
        return hidden.mean(axis=(1, 2)), hidden.transpose(1, 2, 0)
    rows, columns = (length // patch for length in image.shape[:2])
    return hidden[0], hidden[-rows * columns :].reshape(rows, columns, -1)


@cache
def load_model(name: str) -> Any:
    """Load a pretrained image network from its .safetensors files, onto a GPU if there is one."""
    model = load_whole_model(name)
    return on_best_device(getattr(model, "vision_model", model))


def load_whole_model(name: str) -> Any:
    """Load all parts of a pretrained network from its .safetensors files, for use on the CPU."""
    folder = locate(name)
    with _loading(f"The network {name}") as transformers:
        import torch

        model, loaded = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, use_safetensors=True, **_SAFELY
        )
    # Transformers would fill missing weights with random numbers.
    if missing := [
        key for key in loaded["missing_keys"] if "pooler" not in key and "num_batches" not in key
    ]:
        raise InputError(
            f"The network {name} lacks weights, such as {min(missing)}. "
            "Download the network again, or choose another one."
        )
    return model.eval()


def on_best_device(module: Any) -> Any:
    """Move a PyTorch module onto a GPU if there is one, and return the module."""
    import torch

    torch.backends.cudnn.allow_tf32 = False  # so that a GPU gives what a CPU would
    return module.to("cuda" if torch.cuda.is_available() else "cpu")


@cache
def load_processor(name: str) -> Any:
    """Load a network's image processor, in the version that does not need torchvision."""
    folder = locate(name)
    with _loading(f"The image processor of the network {name}"):
        # In Transformers 5.17, the same class at the top of the package asks for torchvision.
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        return AutoImageProcessor.from_pretrained(folder, backend="pil", **_SAFELY)


@contextmanager
def _loading(what: str) -> Iterator[Any]:
    """Yield the Transformers module, silenced, and raise InputError if the `with` block fails.

    `what` names the thing that the block loads, and begins the error message.
    """
    require_extra()
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # Transformers and safetensors fail in many ways
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{what} cannot be loaded: {cause}\n"
            "Download or copy the network's files again, or choose another network."
        ) from None


def _resize_to_whole_patches(frame: np.ndarray, side: int, patch: int) -> np.ndarray:
    """Resize a frame so that its short side is about `side` pixels and it holds whole patches.

    Both sides become multiples of `patch`, the side in pixels of an image network's input squares.
    """
    shape = np.divide(frame.shape[:2], min(frame.shape[:2])).clip(1, WIDEST)
    rows, columns = np.rint(shape * side / patch).astype(int)
    return cv2.resize(frame, (columns * patch, rows * patch), interpolation=cv2.INTER_AREA)


def _forward(name: str, pixels: np.ndarray) -> Any:
    """Run the network on one preprocessed image, (3, height, width)."""
    import torch

    model = load_model(name)
    # The order in memory decides which of PyTorch's kernels runs, and so the last bits.
    channels_last = np.ascontiguousarray(np.transpose(pixels, (1, 2, 0)), np.float32)
    batch = torch.tensor(channels_last, device=model.device).permute(2, 0, 1)[None]
    flexible = "interpolate_pos_encoding" in inspect.signature(model.forward).parameters
    options = {"interpolate_pos_encoding": True} if flexible else {}
    with torch.inference_mode():
        return model(pixel_values=batch, **options)
