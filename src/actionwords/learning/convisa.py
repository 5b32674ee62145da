"""Two-layer convolutional independent subspace analysis (ConvISA), which learns descriptors.

Lan et al. 2015 apply it along trajectories, to pixels (LOP) and to optical flow (LOF).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from math import prod
from typing import Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from actionwords.errors import InputError
from actionwords.learning.descriptor import Descriptor, Volumes
from actionwords.learning.isa import ISA, activate
from actionwords.learning.whitening import whiten

GROUP = 2  # in layer 2; layer 1 has groups of one
ROWS = 768  # sub-blocks in one matrix product
Position = tuple[int, int, int]  # of a sub-block: its first frame, its top and its left


@dataclass(eq=False)
class ConvISA(Descriptor):
    """A two-layer network of independent subspace analysis (ISA) that learns a descriptor.

    The method is that of Le et al. 2011. Its input is a volume, the stack of image patches (grey
    values or optical flow) along a trajectory.

    Layer 1 slides over the volume, and layer 2 sees all the outputs of layer 1 at once. The
    descriptor is layer 2's size / 2 outputs, followed by its first size / 2 whitened inputs.

    The outputs are whitened too, so that both halves have one scale. Their variance would
    otherwise be under a tenth of the inputs', and a PCA of the descriptor would discard them.

    Attributes:
        field: the size of layer 1's receptive field, as (pixels, frames).
        stride: the distance between positions of that field, as (pixels, frames). The default is
            the largest stride that leaves no pixel or frame of the volume unseen.
        width: the number of filters in layer 1. A field with too few values gets fewer.
        size: the number of filters in layer 2, and of values in the descriptor.
        steps: the number of optimiser steps for each layer.
        second_layer: "learned", or "random" to make layer 2 a random rotation, which shows how much
            learning that layer helps. Layer 1 and all whitening are learned either way.
        filters_, bias_: layer 1 with its whitening folded in: (channels, frames, pixels,
            pixels, width) and (width,).
        whitening_, offset_: the whitening of layer 2's inputs: (positions x width, size) and
            (size,).
        rotation_: layer 2's filters W, (size, size).
        output_whitening_, output_offset_: the whitening of layer 2's outputs: (size / 2, size / 2)
            and (size / 2,). Networks that release 0.3.0 or earlier stored have neither, and give
            their outputs unscaled.
    """

    field: Sequence[int] = (16, 5)
    stride: Sequence[int] | None = None
    width: int = 300
    size: int = 200
    steps: int = 1000
    second_layer: Literal["learned", "random"] = "learned"

    def __post_init__(self) -> None:
        for name in ("field", "stride"):
            if isinstance(pair := getattr(self, name), list):
                setattr(self, name, tuple(pair))

    def check(self, length: int, patch: int) -> None:
        """Raise InputError if this descriptor's options are invalid for trajectories of this size.

        The descriptor's input is a stack of `length` image patches along a trajectory, each of
        `patch` x `patch` pixels.
        """
        if self.second_layer not in ("learned", "random"):
            raise InputError(
                "The learned descriptor's option second_layer must be learned or random, "
                f"not {self.second_layer!r}."
            )
        pairs = self.field, self.stride or (1, 1)
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
            raise InputError(
                "The learned descriptor's options `field` and `stride` must each be "
                "[pixels, frames], such as [16, 5]."
            )
        if not all(
            isinstance(n, int) and n > 0
            for n in (*pairs[0], *pairs[1], self.width, self.size, self.steps)
        ):
            raise InputError(
                "The learned descriptor's options `field`, `stride`, `width`, `size` and `steps` "
                "must be positive whole numbers."
            )
        if not (1 < self.field[0] <= patch and self.field[1] <= length):
            raise InputError(
                "The learned descriptor's option `field` must be at least 2 pixels, and fit "
                f"{patch} pixels by {length} frames, the size of the patches along a trajectory."
            )
        positions, values = self.geometry(length, patch)
        inputs = positions * min(self.width, values - 1)
        if self.size % GROUP or self.size >= inputs:
            raise InputError(
                f"The learned descriptor's size must be even, and less than {inputs}, the number "
                "of values that its first layer passes to its second. Set a smaller, even `size`, "
                "or a larger `width` (the number of filters in the first layer)."
            )

    def positions(self, length: int = 15, patch: int = 32) -> list[Position]:
        """List the (frame, top, left) of each position at which the first layer is applied.

        The network's first layer slides over the stack of `length` image patches along a
        trajectory, each of `patch` x `patch` pixels.
        """
        pixels, frames = self.field
        space, time = self.stride or (_covering(patch, pixels), _covering(length, frames))
        across = range(0, patch - pixels + 1, space)
        return list(product(range(0, length - frames + 1, time), across, across))

    def geometry(self, length: int = 15, patch: int = 32) -> tuple[int, int]:
        """Return at how many positions the first layer is applied, and its inputs at each one.

        Both results are counts. The network's first layer slides over the stack of `length` image
        patches along a trajectory, each of `patch` x `patch` pixels.
        """
        channels = 1 if self.stream == "grey" else 2
        return len(self.positions(length, patch)), channels * self.field[0] ** 2 * self.field[1]

    def fit(self, volumes: Volumes, y: object = None) -> Self:
        """Train both layers of the network on volumes, the stacks of patches along trajectories.

        Layer 1 learns from one random sub-block of each volume, and layer 2 from the whole volumes.
        """
        chunks = (
            np.array_split(volumes, -(-len(volumes) // 512))
            if isinstance(volumes, np.ndarray)
            else volumes
        )
        _, channels, length, patch, _ = next(iter(chunks)).shape
        self.check(length, patch)
        shape = (channels, self.field[1], self.field[0], self.field[0])
        rng = np.random.default_rng(self.random_state)
        seed = rng.integers(2**63)

        def sub_blocks() -> Iterator[np.ndarray]:
            places = np.random.default_rng(seed)
            for chunk in chunks:
                windows = sliding_window_view(self.prepare(chunk), shape, (1, 2, 3, 4))[:, 0]
                t, top, left = places.integers(windows.shape[1:4], size=(len(chunk), 3)).T
                yield windows[np.arange(len(chunk)), t, top, left].reshape(len(chunk), -1)

        # Subtracting a sample's own mean takes one dimension. Of u and v together, it would hide
        # steady motion along one diagonal.
        width, own_mean = min(self.width, prod(shape) - 1), self.stream == "grey"
        matrix, bias, z = whiten(sub_blocks, width, rng, own_mean)
        w = ISA(1, self.steps, self.random_state).fit(z).components_
        self.filters_, self.bias_ = (matrix @ w.T).reshape(*shape, -1), w @ bias
        self.whitening_, self.offset_, z = whiten(
            lambda: map(self.convolve, chunks), self.size, rng
        )
        # Without any step, ISA keeps the random rotation that it starts from.
        steps = self.steps if self.second_layer == "learned" else 0
        second = ISA(GROUP, steps, self.random_state).fit(z)
        self.rotation_, outputs = second.components_, second.transform(z)
        self.output_whitening_, self.output_offset_, _ = whiten(
            lambda: iter([outputs]), self.size // GROUP, rng, own_mean=False
        )
        return self

    def prepare(self, volumes: np.ndarray) -> np.ndarray:
        """Preprocess volumes (stacks of patches) for layer 1. This default changes nothing."""
        return volumes

    def transform(self, volumes: np.ndarray) -> np.ndarray:
        """Compute descriptors, (n, size), from trajectories' volumes, (n, channels, L, N, N).

        A volume is the stack of image patches (grey values or optical flow) along a trajectory.
        Each of the n volumes has L frames of N x N pixels, with one channel for grey values or two
        for optical flow.
        """
        return self._second_layer(self.convolve(volumes))

    @classmethod
    def transform_all(cls, descriptors: Sequence[Self], volumes: np.ndarray) -> list[np.ndarray]:
        """Apply several ConvISA networks to the same volumes, and list each one's descriptors.

        A volume is the stack of patches along a trajectory. Networks that differ only in stride,
        size or second layer have learned the same layer 1, which is applied only once.
        """
        if any(type(network).transform is not ConvISA.transform for network in descriptors):
            return super().transform_all(descriptors, volumes)
        described: dict[int, np.ndarray] = {}
        for i, network in enumerate(descriptors):
            if i in described:
                continue
            alike = {
                j: other.positions(*volumes.shape[2:4])
                for j, other in enumerate(descriptors)
                if np.array_equal(other.bias_, network.bias_)
                and np.array_equal(other.filters_, network.filters_)
            }
            union = sorted(set().union(*alike.values()))
            first, number = network._first_layer(volumes, union), dict(zip(union, count()))
            for j, positions in alike.items():
                outputs = (
                    first
                    if positions == union
                    else first[:, [number[place] for place in positions]]
                )
                described[j] = descriptors[j]._second_layer(outputs.reshape(len(volumes), -1))
        return [described[i] for i in range(len(descriptors))]

    def convolve(self, volumes: np.ndarray) -> np.ndarray:
        """Apply the first layer at every position in each volume (a trajectory's stack of patches).

        The outputs are (n, positions x width), with the positions ordered by time, y and x.
        """
        positions = self.positions(*volumes.shape[2:4])
        return self._first_layer(volumes, positions).reshape(-1, len(positions) * len(self.bias_))

    def _first_layer(self, volumes: np.ndarray, positions: Sequence[Position]) -> np.ndarray:
        """Apply the network's first layer to n stacks of image patches, at the given positions.

        The result is (n, positions, width), where width is the number of that layer's filters.
        """
        *shape, width = self.filters_.shape
        filters, (t, top, left) = self.filters_.reshape(-1, width), np.transpose(positions)
        out = np.empty((len(volumes), len(positions), width), np.float32)
        for start in range(0, len(volumes), batch := max(ROWS // len(positions), 1)):
            windows = sliding_window_view(
                self.prepare(volumes[start : start + batch]), shape, (1, 2, 3, 4)
            )
            part, which = out[start : start + batch].reshape(-1, width), np.arange(len(windows))
            blocks = windows[which[:, None], 0, t, top, left].reshape(len(part), -1)
            np.matmul(blocks, filters, out=part)
            part += self.bias_
            activate(part, 1)
        return out

    def _second_layer(self, inputs: np.ndarray) -> np.ndarray:
        """Apply the network's second layer, which gives the descriptors of n trajectories.

        Each row of `inputs` holds the output of every first-layer filter at every position in one
        trajectory's patches. The result is (n, size).
        """
        whitened = inputs @ self.whitening_ + self.offset_
        outputs = activate(whitened @ self.rotation_.T, GROUP)
        if hasattr(self, "output_whitening_"):
            outputs = outputs @ self.output_whitening_ + self.output_offset_
        return np.hstack([outputs, whitened[:, : self.size // 2]])


def _covering(whole: int, field: int) -> int:
    """Find the largest stride at which windows of length `field` tile the length `whole`.

    The windows may overlap but leave no gap, and the last one ends exactly at `whole`.
    """
    return next(stride for stride in range(field, 0, -1) if (whole - field) % stride == 0)


class LOP(ConvISA):
    """A descriptor that two-layer convolutional ISA learns on pixels (Lan et al. 2015).

    ISA is independent subspace analysis. The input is (n, 1, L, N, N): for each of n trajectories,
    the L grey patches of N x N pixels along it. The options are those of ConvISA.

    Example:
        >>> volumes = np.random.default_rng(0).random((40, 1, 15, 32, 32), np.float32)
        >>> LOP(width=4, size=6, steps=5).fit_transform(volumes).shape
        (40, 6)
    """

    name, stream = "lop", "grey"


class LOF(ConvISA):
    """A descriptor that two-layer convolutional ISA learns on optical flow (Lan et al. 2015).

    ISA is independent subspace analysis. The input is (n, 2, L, N, N): for each of n trajectories,
    the horizontal and vertical flow in the L patches of N x N pixels along it. The options are
    those of ConvISA. Whitening would amplify the flow's spikes in single frames, and most filters
    would learn those. So a flow vector of length r is shortened to asinh r, and averaged with its
    neighbours in time.

    Attributes:
        averaging_: (L, L), the weight of each frame in each average. A descriptor that was trained
            and saved by actionwords 0.2 lacks this attribute, and neither shortens nor averages the
            flow.
    """

    name, stream = "lof", "flow"

    def fit(self, volumes: Volumes, y: object = None) -> Self:
        """Set up the averaging of the flow over time, and then train both layers of the network."""
        length = next(iter(volumes)).shape[-3]
        neighbours = (np.arange(length)[:, None] + [-1, 0, 1]).clip(0, length - 1)
        self.averaging_ = np.eye(length, dtype=np.float32)[neighbours].mean(axis=1)
        return super().fit(volumes)

    def prepare(self, volumes: np.ndarray) -> np.ndarray:
        """Shorten each optical flow vector from r to asinh r, and average over adjacent frames."""
        if not hasattr(self, "averaging_"):
            return volumes
        out = np.empty(volumes.shape, np.float32)
        for flow, prepared in zip(volumes, out, strict=True):  # one at a time stays in the cache
            squares = flow[0] ** 2 + flow[1] ** 2 + 1e-6
            length = np.sqrt(squares)
            shortened = flow * (np.log(length + np.sqrt(squares + 1)) / length)
            by_frame = (2, flow.shape[1], -1)
            np.matmul(self.averaging_, shortened.reshape(by_frame), out=prepared.reshape(by_frame))
        return out
