"""Rule codebook: k-means, a Gaussian mixture or a dictionary."""

from pathlib import Path

from actionwords.encoding.codebook import fit_codebook
from actionwords.storage import Archive, write_archive


def run(output: Path, pca: str, kind: str, words: int, samples: int, seed: int) -> None:
    """The output holds the projection too, so it is all that encoding needs."""
    with Archive(pca, "pca") as source, write_archive(output, "codebook") as archive:
        archive.add(source.group("projection/"), "projection/")
        archive.add(fit_codebook(kind, source["sample"][:samples], words, seed).arrays, "codebook/")
