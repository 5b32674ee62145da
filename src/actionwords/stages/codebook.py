"""Rule codebook: fit k-means, a Gaussian mixture or a dictionary on a sample of descriptors."""

from collections.abc import Mapping
from pathlib import Path

from actionwords.encoding.codebook import fit_codebook
from actionwords.encoding.pca import Projection
from actionwords.stages.inputs import read_array, read_arrays
from actionwords.stages.settings import Codebook
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Codebook]) -> None:
    """Fit each requested codebook, and write it with its PCA, so that encoding needs one file."""
    with write_archive(output, "codebook") as archive:
        for key, settings in batch.items():
            kind = settings.kind.name.split()[1]
            sample = read_array(settings.projection, "pca", "sample")[: settings.samples]
            projection = Projection(**read_arrays(settings.projection, "pca", "projection/"))
            if settings.scale_places:
                projection, sample = projection.with_scaled_places(sample)
            codebook = fit_codebook(kind, sample, settings.words, settings.seed)
            archive.add(projection.arrays, f"{key}/projection/")
            archive.add(codebook.arrays, f"{key}/codebook/")
