"""Frame features from a pretrained image network, pooled over the regions that move."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from actionwords.errors import InputError
from actionwords.features.channel import Channel
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.networks import inference
from actionwords.features.networks.families import FAMILIES, Family, suits_generic_reading
from actionwords.features.networks.weights import read_configs, versions, weights_digest
from actionwords.features.shard import Shard
from actionwords.support.digests import digest
from actionwords.support.plain_data import UNKEYED
from actionwords.video.clip import Clip

FEWEST_FRAMES = 2
NEAR = 15  # frames, within which a trajectory's centre counts for a frame


@dataclass(frozen=True)
class ImageNetwork(Extractor):
    """A feature extractor that runs a pretrained image network on evenly spaced video frames.

    The network is an image model of the Transformers library, and its weights are not trained.

    Each frame gives two descriptors. `whole` is the network's summary of the frame, such as its
    class token. `moving` is sum_p w_p f_p / sum_p w_p over the patches' features f_p, where w_p is
    the square root of the number of trajectories (tracked moving points) in patch p, a small square
    of the frame.

    Args:
        network: the network's folder, or its name on the Hugging Face hub, as NAME or NAME@COMMIT.
        side: the frames' short side, in pixels.
        every: the approximate distance, in frames, between two frames that are described.

    Attributes:
        generic: run the network with `inference.embed_generically`, even if the network has another
            preprocessing or output layout. A stored action model that was trained on such features
            needs this to keep its predictions.
    """

    network: str = field(default="", metadata=UNKEYED)
    side: int = 168
    every: int = 30
    generic: bool = field(default=False, init=False, metadata=UNKEYED)  # it is in the fingerprint

    name, embeds = "network", True
    place, histograms, dtype = ("frame",), (), np.float32

    def __post_init__(self) -> None:
        if not all(isinstance(n, int) for n in (self.side, self.every)) or not (
            32 <= self.side <= 1024 and self.every > 0
        ):
            raise InputError(
                "A network's option `side` must be a whole number from 32 to 1024, "
                "and its option `every` must be a positive whole number."
            )
        if not self.network:
            raise InputError(
                "`features: network` needs the setting `network` too. Set `network` to a "
                "pretrained image network's folder, or to its name on the Hugging Face hub."
            )

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values of the descriptors `moving` and `whole`."""
        config = read_configs(self.network)[0]
        config = config.get("vision_config", config)
        try:
            size = self.generic and (
                config.get("hidden_size") or config.get("hidden_sizes", [0])[-1]
            )
            size = size or self._family.feature_size(config)
        except KeyError as error:
            raise InputError(
                f"The config.json of the network {self.network} lacks the entry {error}. "
                "Download the network again, or choose another one."
            ) from None
        return {"moving": size, "whole": size}

    @property
    def pretrained_network(self) -> str:
        """The image network's folder, or its name on the Hugging Face hub."""
        return self.network

    def fingerprint(self, paths: Sequence[str]) -> str:
        """Compute a digest of the image network's files and of the preprocessing that it gets."""
        files_digest = weights_digest(self.network)
        return files_digest if self._reads_generically else _own_reading_digest(files_digest)

    def as_recorded(self, revision: str, fingerprint: str) -> Self | None:
        """Find the image network's weights and preprocessing that a stored model was trained with.

        Args:
            revision: the Hugging Face commit that the stored model records, or "" if it has none.
            fingerprint: the digest that the method `fingerprint` returned during training.

        Returns:
            An extractor that computes the same features as during training, or None if no version
            of the network has those weights.
        """
        for version, files_digest in versions(self.network, revision):
            if fingerprint in (files_digest, _own_reading_digest(files_digest)):
                recorded = replace(self, network=version)
                object.__setattr__(recorded, "generic", fingerprint == files_digest)
                return recorded
        return None

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Yield the network's features of a clip, with equal weights for all patches of a frame."""
        return self.describe(clip, sum(1 for _ in clip), np.empty((0, 3)))

    def guided(self, clip: Clip, trajectories: Shard, key: str, cap: int | None) -> Iterator[Rows]:
        """Yield the network's features of a clip, weighting image patches by their trajectories.

        `trajectories` is the shard (a file with the features of several videos) that holds this
        clip's trajectories under the name `key`. At most `cap` trajectories are used, or all of
        them if `cap` is None.
        """
        extent = trajectories.videos[key]["extent"]
        chunks = Channel(["shape"], True, cap).read([trajectories], key)
        places = np.vstack([np.empty((0, 3)), *(xyt for _, xyt in chunks)])
        return self.describe(clip, round(extent[2]), places * (1, 1, extent[2]))

    def describe(self, clip: Clip, frames: int, places: np.ndarray) -> Iterator[Rows]:
        """Run the network on evenly spaced frames of a clip, and yield one row for each frame.

        Args:
            frames: the number of frames in the clip.
            places: (trajectories, 3). Each row has a trajectory's x and y, as fractions of the
                frame's width and height, and its frame number.
        """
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
        """Load the network before several threads ask for it, and give each thread one core."""
        inference.load_model(self.network)
        if not self._reads_generically:
            inference.load_processor(self.network)
        import torch

        torch.set_num_threads(1)

    def tokens(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Run the network on a BGR frame.

        Returns:
            The feature vector of the whole frame, (D,), and the vectors of its square patches,
            (rows, columns, D). D is the network's number of features.
        """
        if self._reads_generically:
            return inference.embed_generically(self.network, frame, self.side)
        return inference.embed(self.network, self._family, frame, self.side)

    @property
    def _family(self) -> Family:
        model_type = read_configs(self.network)[0].get("model_type")
        if not isinstance(model_type, str) or model_type not in FAMILIES:
            raise InputError(
                f"The network {self.network} is of the type {model_type!r:.60}, and actionwords "
                "does not know where such a network puts the features of an image's patches. "
                f"Give a network of one of these types: {', '.join(FAMILIES)}."
            )
        return FAMILIES[model_type]

    @cached_property
    def _reads_generically(self) -> bool:
        return self.generic or suits_generic_reading(self._family, read_configs(self.network)[1])


def _own_reading_digest(files_digest: str) -> str:
    """Derive the fingerprint of an image network that is run with its own image processor.

    It differs from `files_digest`, which identifies the same network with generic preprocessing, so
    that stored features of the two kinds are never confused.
    """
    return digest(files_digest, "own preprocessing and layout")
