"""What work costs on one core of the machine in docs/performance.md, in seconds unless said."""

from math import ceil, prod
from typing import Any

from actionwords.encoding.encoder import SUPER_VECTOR, Encoder

FRAME = 320 * 240  # pixels
#: Of products of float32 matrices, at the shapes that we have.
FLOP = 1 / 70e9
#: Reading an archive, and checking its sums.
BYTE = 1e-9
#: Python's imports, where they are not about one second.
START = {
    "pca": 0.4,
    "fuse": 0.5,
    "describe": 2.5,
    "learn": 2.5,
    "classify": 2,
    "report": 3.5,
    "index": 6,
}
#: And their memory, in bytes.
BASE_MEMORY = 400e6
#: By the extractor's class: a FRAME's time, and the features that it gives.
EXTRACTORS = {
    "ImprovedTrajectories": (1 / 52, 150),
    "DenseTrajectories": (1 / 90, 200),
    "InterestPoints": (1 / 68, 18),
}
DECODING = 1 / 3000  # a FRAME
CUTTING = 6e-5  # a volume out of both streams
#: A descriptor's time with encoders that solve for its code, in matrix products with the codebook.
SOLVERS = {"omp": 8, "spc": 10, "lcc": 25, "ltc": 25}


def network(descriptor: Any) -> tuple[int, int, int, int]:
    """A ConvISA's positions, field, width and size. Any other descriptor counts as the default."""
    pixels, frames = getattr(descriptor, "field", (16, 5))
    space, time = getattr(descriptor, "stride", None) or (pixels, frames)
    positions = (ceil((32 - pixels) / space) + 1) ** 2 * (ceil((15 - frames) / time) + 1)
    field = prod((1 if descriptor.stream == "grey" else 2, frames, pixels, pixels))
    return positions, field, getattr(descriptor, "width", 300), getattr(descriptor, "size", 200)


def applying(descriptor: Any) -> float:
    """To one volume."""
    positions, field, width, size = network(descriptor)
    return 2.4 * FLOP * positions * width * (field + size)


def learning(descriptor: Any, volumes: int) -> float:
    """Whitening makes seven products with each layer's input. What does not fit is made anew."""
    positions, field, width, size = network(descriptor)
    passes = 1 if 4 * volumes * positions * width < 4e9 else 4
    products = positions * width * (passes * field + 7 * (size + 100)) + 7 * field * (width + 100)
    steps = getattr(descriptor, "steps", 0) * 1.3e-7 * (width**2 + size**2)
    return steps + volumes * 2.3 * FLOP * products


def learning_memory(descriptor: Any, volumes: int) -> float:
    """Bytes: a chunk of volumes, a layer's inputs if they fit, those whitened, and the bases."""
    positions, field, width, size = network(descriptor)
    held = min(4 * volumes * max(positions * width, field), 4.2e9)
    bases = 100 * positions * width * (size + 100)
    return 2e8 + held + 32 * volumes * (max(width, size) + 100) + bases


def per_word(encoder: Encoder, size: int) -> int:
    """The values of a video's vector for each word, at most."""
    if encoder.family != SUPER_VECTOR:
        return 1
    return 2 * size if encoder.codebook == "gmm" else size + 1


def searching(words: int, size: int) -> float:
    """For one descriptor's nearest words."""
    return words * (2 * FLOP * size + 7e-10)


def posteriors(words: int, size: int) -> float:
    """One descriptor's, with its share of the moments."""
    return words * (4 * FLOP * size + 3.5e-9) + 1e-8 * size


def fitting(kind: str, words: int, size: int) -> float:
    """A codebook, for each descriptor of its sample."""
    if kind == "gmm":
        return 11 * searching(words, size) + 30 * posteriors(words, size)
    return (6 * SOLVERS["omp"] if kind == "dictionary" else 20) * searching(words, size)


def encoding(encoders: list[Encoder], words: int, size: int) -> float:
    """One descriptor, by encoders that share a search."""
    if encoders[0].codebook == "gmm":
        return posteriors(words, size)
    own = sum(2e-8 * size if each.family == SUPER_VECTOR else 1.5e-6 for each in encoders)
    return SOLVERS.get(encoders[0].name, 1) * searching(words, size) + own


def svm(videos: int, classes: int) -> float:
    """Training one against the rest, for all classes."""
    return classes * (7e-4 + 4e-9 * videos**2)
