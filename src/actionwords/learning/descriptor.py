"""The base class of descriptors that are computed from the image patches along a trajectory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

#: Volumes of L frames of N x N pixels, as one (n, channels, L, N, N) float32 array, or as an
#: iterable of such arrays that can be iterated more than once.
Volumes = np.ndarray | Iterable[np.ndarray]


@dataclass(eq=False)
class Descriptor(TransformerMixin, BaseEstimator):
    """The base class of descriptors that are computed from a trajectory's volume.

    A volume is the stack of image patches (grey values or optical flow) along a trajectory.

    A subclass defines `transform`, and `fit` if it learns. Its dataclass fields are its options.
    What `fit` learns must be arrays, in attributes whose names end in an underscore.

    Attributes:
        name: the name by which the user's configuration refers to the descriptor.
        stream: the kind of volume: "grey" for grey values in [0, 1], or "flow" for the horizontal
            and vertical optical flow in pixels.
        random_state: the seed for anything random. The workflow sets it to the configuration's
            seed.

    Example:
        >>> class MeanFlow(Descriptor):
        ...     name, stream = "mean-flow", "flow"
        ...     def transform(self, volumes):
        ...         return volumes.mean(axis=(3, 4)).reshape(len(volumes), -1)
        >>> MeanFlow().transform(np.ones((4, 2, 15, 32, 32))).shape
        (4, 30)
    """

    name: ClassVar[str]
    stream: ClassVar[str] = "grey"
    random_state: int = field(default=0, kw_only=True)

    def fit(self, volumes: Volumes, y: object = None) -> Self:
        """Learn from the patches along training trajectories. This default does nothing."""
        return self

    def transform(self, volumes: np.ndarray) -> np.ndarray:
        """Compute a descriptor of D values for each volume: (n, channels, L, N, N) gives (n, D).

        A volume is the stack of image patches (grey values or optical flow) along a trajectory.
        Each of the n volumes has L frames of N x N pixels, with one channel for grey values or two
        for optical flow.
        """
        raise NotImplementedError(f"{type(self).__name__} defines no transform. Add that method.")

    @classmethod
    def transform_all(cls, descriptors: Sequence[Self], volumes: np.ndarray) -> list[np.ndarray]:
        """Compute several descriptors from the same trajectories' patches, and list the results.

        `descriptors` are instances of this class, for example with different options.

        A subclass may override this method to share work among the descriptors.
        """
        return [descriptor.transform(volumes) for descriptor in descriptors]

    def check(self, length: int, patch: int) -> None:
        """Raise InputError if this descriptor's options are invalid for trajectories of this size.

        The descriptor's input is a stack of `length` image patches along a trajectory, each of
        `patch` x `patch` pixels.
        """

    @property
    def learns(self) -> bool:
        """Whether the descriptor must be trained, which is so if its class overrides `fit`."""
        return type(self).fit is not Descriptor.fit

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The arrays that `fit` has learned, by the names of their attributes."""
        return {name: np.asarray(value) for name, value in vars(self).items() if name.endswith("_")}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Load the arrays that another instance has learned, in place of calling `fit`."""
        for name, array in arrays.items():
            setattr(self, name, array)
        return self
