"""Features of a pretrained image network, pooled where the trajectories are."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import cv2
import numpy as np

from actionwords.errors import InputError
from actionwords.features.channel import Channel
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.shard import Shard
from actionwords.features.video import Clip
from actionwords.features.weights import locate, require_extra, settings, weights_digest
from actionwords.plain_data import UNKEYED

FEWEST_FRAMES = 2
NEAR = 15  # frames, within which a trajectory's centre counts for a frame


@dataclass(frozen=True)
class ImageNetwork(Extractor):
    """A frozen image model of the Transformers library, on some evenly spaced frames.

    Each gives `whole`, the class token, and `moving`: sum_p w_p f_p / sum_p w_p over its patches'
    features f_p, where w_p is the root of the number of trajectories under patch p.

    Args:
        network: its name on the Hugging Face hub, or its folder.
        side: the frames' short side, in pixels.
        every: frames of the video for each that is described.
    """

    network: str = field(default="", metadata=UNKEYED)
    side: int = 168
    every: int = 30

    name = "network"
    place, histograms, dtype = ("frame",), (), np.float32

    def __post_init__(self) -> None:
        if not all(isinstance(n, int) for n in (self.side, self.every)) or not (
            32 <= self.side <= 1024 and self.every > 0
        ):
            raise InputError(
                "side must be a whole number from 32 to 1024, and every a positive one."
            )
        if not self.network:
            raise InputError("`features: network` needs the setting `network` too.")

    @property
    def descriptors(self) -> dict[str, int]:
        model = settings(self.network)[0]
        if not (size := model.get("hidden_size") or model.get("hidden_sizes", [0])[-1]):
            raise InputError(f"{self.network} is no image model that Transformers knows.")
        return {"moving": size, "whole": size}

    def fingerprint(self, paths: Sequence[str]) -> str:
        return weights_digest(self.network)

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """With all patches alike, since no trajectories are given."""
        return self.describe(clip, sum(1 for _ in clip), np.empty((0, 3)))

    def guided(self, clip: Clip, trajectories: Shard, key: str, cap: int | None) -> Iterator[Rows]:
        """Pooled by those stored trajectories of the clip that a cap keeps."""
        extent = trajectories.videos[key]["extent"]
        chunks = Channel(["shape"], True, cap).read([trajectories], key)
        places = np.vstack([np.empty((0, 3)), *(xyt for _, xyt in chunks)])
        return self.describe(clip, round(extent[2]), places * (1, 1, extent[2]))

    def describe(self, clip: Clip, frames: int, places: np.ndarray) -> Iterator[Rows]:
        """A clip of so many frames. `places`, (n, 3): x and y as shares of a frame, and frames."""
        count = min(max(round(frames / self.every), FEWEST_FRAMES), frames)
        wanted = {int((i + 0.5) * frames / count) for i in range(count)}
        for t, frame in enumerate(clip):
            if t in wanted:
                whole, patches = self.tokens(frame)
                x, y, _ = places[abs(places[:, 2] - t) <= NEAR].T
                weights = np.sqrt(np.histogram2d(y, x, patches.shape[:2], [(0, 1)] * 2)[0])
                weights += not weights.any()
                moving = np.tensordot(weights / weights.sum(), patches, 2).astype(np.float32)
                yield {
                    "frame": np.array([t], np.float32),
                    "moving": moving[None],
                    "whole": whole[None],
                }

    def prepare_for_threads(self) -> None:
        """Load it before several threads ask at once, and give each of those one core."""
        _load(self.network)
        import torch

        torch.set_num_threads(1)

    def tokens(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A BGR frame's class token, (D,), and its patches' features, (rows, columns, D)."""
        model = _load(self.network)
        import torch

        patch, images = getattr(model.config, "patch_size", 32), settings(self.network)[1]
        shape = np.divide(frame.shape[:2], min(frame.shape[:2])).clip(1, 2.5)
        rows, columns = np.rint(shape * self.side / patch).astype(int)
        image = cv2.resize(frame, (columns * patch, rows * patch), interpolation=cv2.INTER_AREA)
        image = (image[..., ::-1] / 255 - images.get("image_mean", 0.5)) / images.get(
            "image_std", 0.5
        )
        pixels = torch.tensor(image, dtype=torch.float32, device=model.device).permute(2, 0, 1)[
            None
        ]
        flexible = "interpolate_pos_encoding" in inspect.signature(model.forward).parameters
        with torch.inference_mode():
            output = model(
                pixel_values=pixels, **{"interpolate_pos_encoding": True} if flexible else {}
            )
        hidden = output.last_hidden_state[0].cpu().numpy()
        if hidden.ndim == 3:  # a convolutional network's, (D, rows, columns)
            return hidden.mean(axis=(1, 2)), hidden.transpose(1, 2, 0)
        if len(hidden) < rows * columns:
            raise InputError(
                f"{self.network} has no feature for each patch. Give a ViT or a ResNet."
            )
        return hidden[0], hidden[-rows * columns :].reshape(rows, columns, -1)


@cache
def _load(name: str) -> Any:
    require_extra()
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"use_safetensors": True, "trust_remote_code": False, "local_files_only": True}
    try:
        model, loaded = transformers.AutoModel.from_pretrained(
            locate(name), dtype=torch.float32, output_loading_info=True, **options
        )
    except Exception as error:  # Transformers and safetensors fail in many ways
        raise InputError(
            f"The network {name} cannot be loaded: {str(error).splitlines()[0]}"
        ) from None
    # Transformers would fill them with random numbers.
    if missing := [
        key for key in loaded["missing_keys"] if "pooler" not in key and "num_batches" not in key
    ]:
        raise InputError(f"The network {name} lacks weights, such as {min(missing)}.")
    torch.backends.cudnn.allow_tf32 = False  # so that a GPU gives what a CPU would
    return (
        getattr(model, "vision_model", model)
        .eval()
        .to("cuda" if torch.cuda.is_available() else "cpu")
    )
