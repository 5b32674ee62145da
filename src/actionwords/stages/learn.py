"""Rule learn: a descriptor fitted on the sampled volumes, such as a ConvISA network."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actionwords.features.idt.volumes import as_input
from actionwords.stages.progress import progress
from actionwords.stages.settings import Learn
from actionwords.support.storage import Archive, write_archive


@dataclass(frozen=True)
class StoredVolumes:
    """One stream of a sample, read from disk again at each pass."""

    archive: Archive
    stream: str

    def __iter__(self) -> Iterator[np.ndarray]:
        chunks = progress(range(len(self.archive.header["chunks"])), "chunks of this pass")
        return (as_input(self.archive[f"{i}/{self.stream}"]) for i in chunks)


def run(output: Path, settings: Learn) -> None:
    """Write the arrays that it learned."""
    learner = settings.descriptor.build()
    learner.random_state = settings.seed
    with (
        Archive(settings.volumes.path, "volumes") as volumes,
        write_archive(output, "learn") as archive,
    ):
        learner.fit(StoredVolumes(volumes, learner.stream))
        archive.add(learner.arrays)
