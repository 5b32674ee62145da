"""Rule learn: train a descriptor, such as a ConvISA network, on space-time volumes of video."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actionwords.compiled.jit import kernel
from actionwords.features.idt.volumes import as_input
from actionwords.stages.progress import progress
from actionwords.stages.settings import Learn
from actionwords.support.storage import Archive, write_archive


@dataclass(frozen=True)
class StoredVolumes:
    """An iterable over stored training volumes, which reads them from disk in chunks at each pass.

    A volume is a space-time patch around a trajectory. `stream` selects grey values or flow.
    """

    archive: Archive
    stream: str

    def __iter__(self) -> Iterator[np.ndarray]:
        chunks = progress(range(len(self.archive.header["chunks"])), "chunks of this pass")
        return (_as_float32(self.archive[f"{i}/{self.stream}"]) for i in chunks)


def _as_float32(volumes: np.ndarray) -> np.ndarray:
    """Convert stored volumes as `as_input` does. NumPy's conversion of float16 is much slower."""
    if volumes.dtype != np.float16:
        return as_input(volumes)
    every_value = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
    converted = np.empty(volumes.shape, np.float32)
    _look_up(every_value, volumes.ravel().view(np.uint16), converted.ravel())
    return converted


@kernel
def _look_up(table: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    """Write table[indices] into `out`, without converting the indices to 64 bits."""
    for i in range(len(indices)):
        out[i] = table[indices[i]]


def run(output: Path, settings: Learn) -> None:
    """Train a learned descriptor, such as a ConvISA network, and write its weights."""
    learner = settings.descriptor.build()
    learner.random_state = settings.seed
    with (
        Archive(settings.volumes.path, "volumes") as volumes,
        write_archive(output, "learn") as archive,
    ):
        learner.fit(StoredVolumes(volumes, learner.stream))
        archive.add(learner.arrays)
