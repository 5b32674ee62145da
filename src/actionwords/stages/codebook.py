"""Rule codebook: k-means, a Gaussian mixture or a dictionary."""

from pathlib import Path

from actionwords.encoding.codebook import fit_codebook
from actionwords.stages.inputs import read_array, read_arrays
from actionwords.stages.settings import Codebook
from actionwords.storage import write_archive


def run(output: Path, settings: Codebook) -> None:
    """The output holds the projection too, so it is all that encoding needs."""
    kind = settings.kind.name.split()[1]
    sample = read_array(settings.projection, "pca", "sample")[: settings.samples]
    with write_archive(output, "codebook") as archive:
        archive.add(read_arrays(settings.projection, "pca", "projection/"), "projection/")
        archive.add(fit_codebook(kind, sample, settings.words, settings.seed).arrays, "codebook/")
