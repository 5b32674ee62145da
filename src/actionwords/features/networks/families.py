"""The families of pretrained image networks that we can use, and how each lays out its output.

Everything here reads the networks' JSON configuration files and does not load a network, because
the workflow's jobs are planned without PyTorch.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Config = Mapping[str, Any]


def _hidden_size(config: Config) -> int:
    return int(config.get("hidden_size", 768))  # a file may leave out Transformers' default


def _last_stage_size(config: Config) -> int:
    return int(config["hidden_sizes"][-1])


def _swin_size(config: Config) -> int:
    return int(config["embed_dim"] * 2 ** (len(config["depths"]) - 1))


def _mobilenet_v2_size(config: Config) -> int:
    """Compute the number of values at each position of a MobileNetV2's last feature map."""
    multiplier = config["depth_multiplier"]
    if multiplier < 1 and config.get("finegrained_output", True):
        return 1280
    divisor = config.get("depth_divisible_by", 8)
    return int((1280 * multiplier + divisor / 2) // divisor * divisor)


@dataclass(frozen=True)
class Family:
    """The output layout of the image networks that share one `model_type` in Transformers.

    A patch is a small square of the image, and a token is one vector in a transformer's output.

    Attributes:
        feature_size: computes the number of features of a patch from the model's configuration.
        convolutional: the output is a feature map, and not a sequence of tokens.
        class_token: the first token describes the whole image. Without such a token, the mean of
            the patches' features describes the whole image.
        attention_pooling: the network has a head of its own that describes the whole image.
        trailing_tokens: the configuration key that counts the tokens after the patches, if any.
        fixed_size: the network works only on square images of the size that it was trained at.
        generic: the output has the layout that `embed_generically` assumes: either a feature map,
            or a class token first and the patches' tokens last.
    """

    feature_size: Callable[[Config], int] = _hidden_size
    convolutional: bool = False
    class_token: bool = False
    attention_pooling: bool = False
    trailing_tokens: str = ""
    fixed_size: bool = False
    generic: bool = False


_VIT = Family(class_token=True, generic=True)
_RESNET = Family(_last_stage_size, convolutional=True, generic=True)
_SWIN = Family(_swin_size, fixed_size=True)


def _convolutional(feature_size: Callable[[Config], int] = _last_stage_size) -> Family:
    return Family(feature_size, convolutional=True)


FAMILIES = {
    "beit": _VIT,
    "bit": _RESNET,
    "clip": _VIT,
    "clip_vision_model": _VIT,
    "convnext": _convolutional(),
    "convnextv2": _convolutional(),
    "data2vec-vision": _VIT,
    "deit": _VIT,
    "dinov2": _VIT,
    "dinov2_with_registers": _VIT,
    "dinov3_vit": _VIT,
    "efficientnet": _convolutional(lambda config: config["hidden_dim"]),
    "ijepa": Family(),
    "mobilenet_v1": _convolutional(lambda config: int(1024 * config["depth_multiplier"])),
    "mobilenet_v2": _convolutional(_mobilenet_v2_size),
    "mobilevit": _convolutional(lambda config: config["neck_hidden_sizes"][-1]),
    "poolformer": _convolutional(),
    "regnet": _RESNET,
    "resnet": _RESNET,
    "segformer": _convolutional(),
    "siglip": Family(attention_pooling=True),
    "siglip_vision_model": Family(attention_pooling=True),
    "swin": _SWIN,
    "swinv2": _SWIN,
    "vit": _VIT,
    "vit_msn": _VIT,
    "yolos": Family(class_token=True, trailing_tokens="num_detection_tokens"),
}

#: Apart from resizing and cropping, these image processors only rescale and normalise.
_ORDINARY_PROCESSORS = ("Beit", "Bit", "CLIP", "ConvNext", "DeiT", "DINOv3ViT", "ViT")


def suits_generic_reading(family: Family, preprocessor: Config) -> bool:
    """Tell whether an image network can be run correctly without its own image processor.

    Running it so is called the generic reading. The network is fed (RGB / 255 - image_mean) /
    image_std. The first output token is taken to describe the whole image, and the last tokens to
    describe the image's patches.
    """
    name = preprocessor.get("image_processor_type") or preprocessor.get("feature_extractor_type")
    return bool(
        family.generic
        and (not name or name.startswith(_ORDINARY_PROCESSORS))
        and {"image_mean", "image_std"} <= preprocessor.keys()
        and preprocessor.get("do_normalize", True)
        and preprocessor.get("do_rescale", True)
        and math.isclose(preprocessor.get("rescale_factor", 1 / 255), 1 / 255)
    )
