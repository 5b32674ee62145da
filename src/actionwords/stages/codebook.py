"""Rule codebook: k-means, a Gaussian mixture or a dictionary."""

from pathlib import Path

from actionwords.encoding.codebook import fit_codebook
from actionwords.stages.settings import Codebook
from actionwords.storage import Archive, write_archive


def run(output: Path, settings: Codebook) -> None:
    """The output holds the projection too, so it is all that encoding needs."""
    with (
        Archive(settings.projection.path, "pca") as source,
        write_archive(output, "codebook") as archive,
    ):
        kind, sample = settings.kind.name.split()[1], source["sample"][: settings.samples]
        archive.add(source.group("projection/"), "projection/")
        archive.add(fit_codebook(kind, sample, settings.words, settings.seed).arrays, "codebook/")
