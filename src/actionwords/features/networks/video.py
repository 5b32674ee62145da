"""Features of short windows of a video, from a pretrained network that sees several frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import cv2
import numpy as np

from actionwords.errors import InputError, require
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.networks.inference import on_best_device
from actionwords.features.networks.runtime import load_session
from actionwords.features.networks.weights import (
    DEFAULT_VIDEO_NETWORK,
    read_configs,
    require_extra,
    versions,
    weights_digest,
)
from actionwords.support.plain_data import UNKEYED
from actionwords.video.clip import Clip

CLIP_WINDOW = 300  # frames; X-CLIP was trained on clips of ten seconds
#: The values that Transformers assumes where X-CLIP's configuration file leaves them out.
_VISION_DEFAULTS = {"hidden_size": 768, "image_size": 224, "num_frames": 8}


@dataclass(frozen=True)
class VideoNetwork(Extractor):
    """A feature extractor that runs X-CLIP, a pretrained video network, on windows of a video.

    The network sees a few evenly spaced frames of a window (eight in X-CLIP's base model), each
    squeezed whole into a square. A clip of under 450 frames is one window. A long recording is cut
    into adjacent short windows.

    Each window gives two descriptors. `whole` is the mean of the frames' class tokens (the
    network's summaries of the frames), and is meant for classifiers. `joint` is a unit vector in
    the space that the network shares between videos and texts; see `text.embed_texts`.

    Args:
        network: the network's folder, or its name on the Hugging Face hub, as NAME or NAME@COMMIT.
        every: the approximate length, in frames, of a window of a long recording.
        precision: "int8" runs the network with rounded weights in ONNX Runtime, on the CPU.
            "float32" runs it in PyTorch, on a GPU if there is one.
        mirror_half: whether the later half of a clip's frames is flipped left to right. The
            descriptors then average over both directions, at no cost in time. A long recording is
            never flipped, since left and right are fixed places before a fixed camera.
    """

    network: str = field(default="", metadata=UNKEYED)
    every: int = 30
    precision: str = "int8"
    mirror_half: bool = True

    name, embeds = "video-network", True
    place, histograms, dtype = ("frame",), (), np.float32

    def __post_init__(self) -> None:
        require(self.precision, ("int8", "float32"), "precision of a video network")
        if not isinstance(self.every, int) or self.every < 1:
            raise InputError("A network's option `every` must be a positive whole number.")
        if not self.network:
            raise InputError(
                "A video network needs the setting `network`. Set `network` to the network's "
                f"folder, or to its name on the Hugging Face hub, such as {DEFAULT_VIDEO_NETWORK}."
            )

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values of the descriptors `whole` and `joint`."""
        joint_size = read_configs(self.network)[0].get("projection_dim", 512)
        return {"whole": self._vision_config["hidden_size"], "joint": joint_size}

    @property
    def pretrained_network(self) -> str:
        """The video network's folder, or its name on the Hugging Face hub."""
        return self.network

    def fingerprint(self, paths: Sequence[str]) -> str:
        """Compute a digest of the video network's weights and configuration files."""
        return weights_digest(self.network)

    def as_recorded(self, revision: str, fingerprint: str) -> Self | None:
        """Find the version of the video network that a stored model was trained with.

        Args:
            revision: the Hugging Face commit that the stored model records, or "" if it has none.
            fingerprint: the digest that the method `fingerprint` returned during training.

        Returns:
            An extractor with those weights, or None if no version of the network has them.
        """
        for version, files_digest in versions(self.network, revision):
            if files_digest == fingerprint:
                return replace(self, network=version)
        return None

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Yield the network's features of a clip: one row for about every 300 frames."""
        return self._describe_windows(clip, sum(1 for _ in clip), CLIP_WINDOW, self.mirror_half)

    def describe(self, clip: Clip, frames: int, places: np.ndarray) -> Iterator[Rows]:
        """Yield one row of features for each short window of a piece of a long recording.

        Args:
            frames: the number of frames in `clip`, which holds the piece.
            places: the positions of tracked points, which a video network does not use.
        """
        return self._describe_windows(clip, frames, self.every, mirror_half=False)

    def prepare_for_threads(self) -> None:
        """Load the network before several threads ask for it."""
        if self.precision == "int8":
            load_session(self.network, "video")
        else:
            _float_encoder(self.network)

    def _describe_windows(
        self, clip: Clip, frames: int, length: int, mirror_half: bool
    ) -> Iterator[Rows]:
        """Cut a clip of `frames` frames into equal windows of about `length`, and describe each."""
        config, windows = self._vision_config, max(round(frames / length), 1)
        per_window, square = config["num_frames"], (config["image_size"],) * 2
        samples = windows * per_window
        # A window with fewer frames than the network takes shows some of them several times.
        repeats = np.bincount((2 * np.arange(samples) + 1) * frames // (2 * samples))
        waiting: list[np.ndarray] = []
        finished = 0
        for number, frame in enumerate(clip):
            if number < len(repeats) and repeats[number]:
                image = cv2.resize(frame, square, interpolation=cv2.INTER_AREA)[..., ::-1]
                waiting += [image] * repeats[number]
            while len(waiting) >= per_window:
                images = np.stack(waiting[:per_window])
                if mirror_half:
                    images[per_window // 2 :] = images[per_window // 2 :, :, ::-1]
                whole, joint = self._run(images)
                yield {
                    "frame": np.array([(finished + 0.5) * frames // windows], np.float32),
                    "whole": whole[None],
                    "joint": joint[None] / np.linalg.norm(joint),
                }
                waiting, finished = waiting[per_window:], finished + 1

    def _run(self, images: np.ndarray) -> list[np.ndarray]:
        """Compute the two descriptors of one window, given as (frames, side, side, 3) RGB uint8."""
        if self.precision == "int8":
            return list(load_session(self.network, "video").run(None, {"input": images}))
        encoder = _float_encoder(self.network)
        import torch

        with torch.inference_mode():
            outputs = encoder(torch.tensor(images, device=encoder.offset.device))
        return [output.cpu().numpy() for output in outputs]

    @property
    def _vision_config(self) -> dict[str, Any]:
        config = read_configs(self.network)[0]
        if (model_type := config.get("model_type")) != "xclip":
            raise InputError(
                f"The network {self.network} is of the type {model_type!r:.60}. Of video networks, "
                "actionwords knows the input and output only of X-CLIP (the type 'xclip'). "
                f"Give such a network, for example {DEFAULT_VIDEO_NETWORK}."
            )
        return _VISION_DEFAULTS | (config.get("vision_config") or {})


@cache
def _float_encoder(name: str) -> Any:
    """Load a video network's encoder in PyTorch, with one thread, or onto a GPU if there is one."""
    require_extra()
    import torch

    from actionwords.features.networks.xclip import VideoEncoder

    torch.set_num_threads(1)
    return on_best_device(VideoEncoder(name))
