"""What a descriptor of volumes is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

#: (n, channels, L, N, N) float32; or such arrays in turn, from something that can start over.
Volumes = np.ndarray | Iterable[np.ndarray]


@dataclass(eq=False)
class Descriptor(TransformerMixin, BaseEstimator):
    """Describes each trajectory by its volume: the grey values or the flow in the patches along it.

    A subclass defines `transform`, and `fit` if it learns. Its dataclass fields are its options.
    What `fit` learns must be arrays, in attributes whose names end in an underscore.

    Attributes:
        name: what a study calls it.
        stream: "grey", with one channel in [0, 1], or "flow", with u and v in pixels.
        random_state: a study sets it to its seed.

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
        """Learn from training volumes. A descriptor that keeps this one needs none."""
        return self

    def transform(self, volumes: np.ndarray) -> np.ndarray:
        """(n, channels, L, N, N) to (n, D)."""
        raise NotImplementedError(f"{type(self).__name__} defines no transform.")

    @classmethod
    def transform_all(cls, descriptors: Sequence[Self], volumes: np.ndarray) -> list[np.ndarray]:
        """Each one's `transform` of the same volumes. A subclass may share work among them."""
        return [each.transform(volumes) for each in descriptors]

    def check(self, length: int, patch: int) -> None:
        """Raise InputError if the options do not suit volumes of L = length and N = patch."""

    @property
    def learns(self) -> bool:
        """Whether it has a `fit` of its own."""
        return type(self).fit is not Descriptor.fit

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """What it has learned."""
        return {name: np.asarray(value) for name, value in vars(self).items() if name.endswith("_")}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Take up what another instance learned."""
        for name, array in arrays.items():
            setattr(self, name, array)
        return self
