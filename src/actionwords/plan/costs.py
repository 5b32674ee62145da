"""Estimates of the time, disk and memory that each stage of the workflow needs.

Times are CPU seconds on one core of the machine in docs/performance.md, while its other core is
busy too. Sizes are in bytes.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import Any, cast

import numpy as np

from actionwords.classify.method import Candidate, Classification
from actionwords.datasets.expected import DENSITY, FEATURE_BYTES, FRAME
from actionwords.datasets.manifest import Manifest
from actionwords.encoding.encoder import SUPER_VECTOR, Encoder
from actionwords.evaluation.bootstrap import RESAMPLES
from actionwords.features.extractor import Extractor
from actionwords.features.networks.video import CLIP_WINDOW, VideoNetwork
from actionwords.learning.waiting import LARGEST_WAITING_CAP
from actionwords.plan.result import Cost, Result
from actionwords.plan.videos import Selection
from actionwords.revisions.components import Component
from actionwords.stages.settings import Column, Learn, ViewChannel

FLOP = 1 / 115e9  # seconds for one operation in a product of float32 matrices
BYTE = 7e-10  # seconds for reading one byte from an archive, with its checksum
#: The seconds that a job takes whatever its size, for the stages where that is over LEAST_START.
START, LEAST_START = {"network": 3, "classify": 0.2, "report": 0.4, "page": 1.5}, 0.05
BASE_MEMORY = 400e6  # bytes that Python and its imports take
#: The seconds for a frame of 320x240 in each extractor, by its name, and for decoding that frame.
EXTRACTORS, DECODING = {"idt": 8.9e-3, "dt": 4e-3, "stip": 8e-3, "scene": 1e-4}, 1.7e-4
HISTOGRAMS = 1.1e-5  # further seconds for the histograms of one feature
SMALLEST = 0.06  # the share of an extractor's time that does not shrink with the frame
NETWORK = 0.15  # seconds for one frame in a pretrained image network
VIDEO_NETWORK = {"int8": 0.2, "float32": 0.8}  # seconds for one window in a video network
INDEXING = 2e-5  # seconds for indexing one frame in one channel
CUTTING = 6e-5  # seconds for cutting one volume out of the grey frames and the flow
#: A descriptor's time with encoders that solve for its code, in matrix products with the codebook.
SOLVERS = {"omp": 8, "spc": 10, "lcc": 25, "ltc": 25}
SMOOTHING = 7e-5  # seconds for preparing one volume of flow for a ConvISA network
GATHERING = 40  # gathering a layer's input takes as long as computing so many of its outputs
NETWORK_BYTES = 5e7  # the memory of one learned network
VOLUME = 15 * 32 * 32 * 5  # bytes of one volume: grey values, and flow as float16
PLACE = 20  # bytes of a feature's place and priority
TRACKER = 800  # bytes that the tracker holds for each pixel of a frame
STRETCH = 2e8  # further bytes, since STIP searches more frames at a time if they are small


def tracking(
    extractor: Extractor,
    videos: Selection,
    step: int,
    cap: int | None,
    learned: Collection[Column] = (),
    stacked: bool = False,
) -> tuple[Cost, np.ndarray]:
    """Estimate the cost of one feature extraction, and count each video's kept features.

    Args:
        step, cap: every step-th frame is used, and at most `cap` features of a video are kept.
        learned: the learned descriptors that the pass stores in place of the extractor's own.
        stacked: whether the features of all smaller steps compete for the same cap.
    """
    frames = videos.frames / step / getattr(extractor, "every", 1)
    length = getattr(extractor, "length", 0)
    area = videos.area
    if side := getattr(extractor, "side", None):
        area = area.clip(0, side**2 * 4 / 3 / FRAME)
    spacing = getattr(extractor, "stride", 5) / 5
    per_frame = DENSITY.get(extractor.name, 0) * area / spacing**2
    found = [per_frame * (frames * step / n - length).clip(0) for n in range(1, step + 1)]
    rivals, tracked = np.sum(found if stacked else found[-1:], 0), frames * (frames > length)
    kept = found[-1] * rivals.clip(0, cap) / rivals.clip(1e-9)
    seconds = EXTRACTORS.get(extractor.name, 0) * tracked @ (SMALLEST + (1 - SMALLEST) * area)
    seconds *= 1 if getattr(extractor, "warp", True) else 0.75
    shared: dict[Hashable, float] = {step: seconds + DECODING * videos.frames @ videos.area}
    shared[step, repr(extractor)] = HISTOGRAMS * found[-1].sum()  # iDT and DT share only the rest
    memory = STRETCH + TRACKER * FRAME * videos.area.max() + 3 * FEATURE_BYTES * (cap or 0)
    if not learned:
        sizes = (
            n * (1 + (name not in extractor.histograms))
            for name, n in extractor.descriptors.items()
        )
        return Cost(0, kept.sum() * (PLACE + sum(sizes)), memory, shared), kept
    # Until a video ends, more trajectories than its cap have a chance to stay.
    seen = np.stack([rivals - found[-1], rivals])
    candidates = np.diff(
        seen.clip(0, cap) * (1 + np.log((seen / (cap or np.inf)).clip(1))), axis=0
    ).sum()
    described = kept.sum() if (cap or np.inf) <= LARGEST_WAITING_CAP else candidates
    shared[step, "volumes"], disk = CUTTING * candidates, 0.0
    for column in learned:
        parts, size = _applying(column)
        shared |= {(step, part): per_volume * described for part, per_volume in parts.items()}
        disk += 2 * size * kept.sum()
    memory += 1e9 + 3 * VOLUME * min(cap or 0, LARGEST_WAITING_CAP)
    return Cost(0, disk, memory, shared, NETWORK_BYTES * len(learned)), kept


def _applying(column: Column) -> tuple[dict[Hashable, float], int]:
    """Estimate a learned descriptor's cost: ({layer: seconds per trajectory}, descriptor length).

    ConvISA networks that differ only in stride or size share their first layer. It gets one entry
    for each frame at which it is applied, so that a job with several networks counts it once.
    """
    descriptor = cast(Component, column.descriptor).build()
    positions, field, width, size = _network(descriptor)
    first = 2 * FLOP * field * (width + GATHERING)
    parts: dict[Hashable, float] = {column.name: 2 * FLOP * positions * width * (size + GATHERING)}
    if not hasattr(descriptor, "positions"):
        return {column.name: parts[column.name] + positions * first}, size
    sample = cast(Learn, cast(Result, column.network).settings).volumes.key
    layer = sample, descriptor.name, descriptor.field, width, descriptor.steps
    places = descriptor.positions(*_volume_size(descriptor))
    starts = Counter(t for t, _, _ in places)
    parts[layer] = SMOOTHING * (descriptor.stream == "flow")
    return parts | {(layer, t): n * first for t, n in starts.items()}, size


def in_pieces(cost: Cost, videos: Selection, per_second: int | None, threads: int) -> Cost:
    """Estimate the cost of tracking long recordings in pieces, from that of tracking them whole."""
    disk = min(cost.disk, FEATURE_BYTES * (per_second or np.inf) * videos.frames.sum() / 30)
    shared = {task: 1.05 * seconds for task, seconds in cost.shared.items()}
    return Cost(0, disk, threads * cost.memory + 1e9, shared)


def indexing(frames: float, views: Sequence[Sequence[ViewChannel]]) -> Cost:
    """Estimate the cost of computing a compact feature vector for each time step of recordings."""
    return Cost(INDEXING * frames * sum(map(len, views)), (140 + 100 * len(views)) * frames, 1e9)


def axes(frames: float, views: Sequence[Sequence[ViewChannel]]) -> Cost:
    """Estimate the cost of fitting the PCA that compresses the vectors of sliding windows."""
    sampled, channels = min(frames, 30_000), sum(map(len, views))
    return Cost(3 * indexing(sampled, views).seconds, 3e6 * channels, 1e9 + 4e7 * channels)


def detection(frames: float, fits: int, candidates: Sequence[Candidate]) -> Cost:
    """Estimate the cost of training `fits` action detectors on recordings of `frames` frames."""
    sources = len({candidate.source for candidate in candidates})
    return Cost(fits * sources**2 * (1 + 1e-5 * frames), 2e7, 1e9 * sources + 200 * frames)


def network(extractor: Any, videos: Selection, recordings: bool) -> tuple[Cost, np.ndarray]:
    """Estimate the cost of running a pretrained network, as fast as DINOv2-small or X-CLIP's base.

    Return the cost, and the number of frames or windows described in each video, (videos,).
    """
    counts, memory = np.rint(videos.frames / extractor.every).clip(2), 1.5e9
    if isinstance(extractor, VideoNetwork):  # its first job also converts the network
        counts = np.rint(videos.frames / (extractor.every if recordings else CLIP_WINDOW)).clip(1)
        per_pass, memory = VIDEO_NETWORK[extractor.precision], 3e9
    else:
        per_pass = NETWORK * (extractor.side / 168) ** 2
    seconds = per_pass * counts.sum() + DECODING * videos.frames @ videos.area
    return Cost(seconds, 4 * counts.sum() * sum(extractor.descriptors.values()), memory), counts


def reading(counts: np.ndarray, size: int) -> float:
    """Estimate the seconds to read descriptors of `size` values, of which video i has counts[i]."""
    return float(4e-4 * len(counts) + BYTE * size * counts.sum())


def sampling(extractor: Extractor, videos: Selection, volumes: int) -> Cost:
    """Estimate the cost of tracking videos to cut out the patches that descriptors learn from."""
    cost, counts = tracking(extractor, videos, 1, None)
    volumes = min(volumes, counts.sum())
    return Cost(cost.alone + volumes * (CUTTING + 5 * BYTE * VOLUME), VOLUME * volumes, 1e9)


def learning(descriptor: Any, volumes: float) -> Cost:
    """Estimate the cost of training a learned descriptor on `volumes` space-time video patches."""
    positions, field, width, size = _network(descriptor)
    # Whitening a layer's input takes seven matrix products. An input over 4 GB is not kept in
    # memory, but computed again for each pass over the patches.
    passes = 1 if 4 * volumes * positions * width < 4e9 else 4
    products = positions * width * (passes * field + 7 * (size + 100)) + 7 * field * (width + 100)
    steps = getattr(descriptor, "steps", 0) * 1.3e-7 * (width**2 + size**2)
    # Memory holds a chunk of volumes, a layer's inputs if they fit, their whitened copy and bases.
    memory = 2e8 + min(4 * volumes * max(positions * width, field), 4.2e9)
    memory += 32 * volumes * (max(width, size) + 100) + 100 * positions * width * (size + 100)
    seconds = steps + volumes * (2.3 * FLOP * products + 3 * SMOOTHING)
    return Cost(seconds, 4 * width * (field + positions * size), memory)


def projection(read: Cost, counts: np.ndarray, samples: int, raw: int, size: int) -> Cost:
    """Estimate the cost of fitting a PCA that reduces descriptors from `raw` to `size` values."""
    drawn = min(counts.sum(), samples)
    seconds = read.seconds + raw * (3 * BYTE * counts.sum() + 6 * FLOP * drawn * raw)
    waiting = 8 * samples * raw  # the samples of a tracking pass are all held until it ends
    memory = read.memory + 16 * samples * raw + waiting * (not read.shared)
    held = read.held + waiting * bool(read.shared)
    return Cost(seconds, 4 * drawn * size, memory, read.shared, held)


def codebook(kind: str, words: int, samples: float, size: int) -> Cost:
    """Estimate the cost of fitting a codebook on `samples` descriptors of `size` values."""
    # A word with few descriptors soon stops moving, and is then no longer searched.
    searches = min(20, 2.4 * (samples / words) ** 0.55)
    per_sample = searches * _searching(words, size) + 4e-8 * size
    if kind == "dictionary":
        per_sample = 6 * SOLVERS["omp"] * _searching(words, size)
    elif kind == "gmm":
        per_sample = 11 * _searching(words, size) + 30 * _posteriors(words, size)
    return Cost(samples * per_sample, 8 * words * size, 24 * samples * size + 2e8)


def encoding(
    read: Cost,
    counts: np.ndarray,
    encoders: Sequence[Encoder],
    words: int,
    raw: int,
    size: int,
    half: bool,
) -> Cost:
    """Estimate the cost of encoding videos with encoders that share one nearest-codeword search."""
    per_descriptor = _posteriors(words, size)
    if encoders[0].codebook != "gmm":
        per_descriptor = SOLVERS.get(encoders[0].name, 1) * _searching(words, size)
        per_descriptor += sum(
            1.2e-8 * size if encoder.family == SUPER_VECTOR else 1.5e-6 for encoder in encoders
        )
    # Sums are stored, and for all encoders but super vectors also maxima.
    disk = (
        (2 if half else 4)
        * len(counts)
        * words
        * sum(max(per_word(encoder, size), 2) for encoder in encoders)
    )
    seconds = counts.sum() * (per_descriptor + raw * (BYTE + 2 * FLOP * size)) + 4 * BYTE * disk
    return Cost(read.seconds + seconds, disk, read.memory + 5e8, read.shared, read.held)


def pooling(videos: int, values: int) -> Cost:
    """Estimate the cost of normalising one vector for each video and computing the Gram matrix."""
    seconds = videos * (1.5e-4 + values * (12 * BYTE + videos * FLOP))
    return Cost(seconds, 4 * videos**2, 4 * videos * (values + 2 * videos))


def fusion(videos: int, channels: int) -> Cost:
    """Estimate the cost of adding the Gram matrices of feature channels, such as HOG and HOF."""
    return Cost(6 * BYTE * videos**2 * (channels + 2), 4 * videos**2, 16 * videos**2)


def training(
    manifest: Manifest, sizes: Sequence[int], kernels: int, method: Classification
) -> Cost:
    """Estimate the cost of training all classes' classifiers on sets of `sizes` videos each."""
    videos, classes = len(manifest.videos), len(manifest.classes)
    seconds = kernels * classes * sum(7e-4 + 4e-9 * size**2 for size in sizes)
    seconds *= (10 if method.C == "cv" else 1) + 4 * method.calibrate
    if method.candidates:
        seconds = sum(0.3 + 6 * FLOP * (size**3 + 20 * min(size, 3000) ** 3) for size in sizes)
    return Cost(seconds, 20 * classes * videos, (16 + 8 * kernels) * videos**2)


def resampling(manifest: Manifest, values: int, ranked: bool) -> float:
    """Estimate the seconds to bootstrap confidence intervals; if `ranked`, also that of mAP."""
    positives = len(manifest.splits[0]) / len(manifest.classes)
    return values * RESAMPLES * (8 * FLOP + ranked * (2 * BYTE + 4 * FLOP * positives))


def per_word(encoder: Encoder, size: int) -> int:
    """Count the most values that an encoder outputs for each codeword of `size` dimensions.

    A plugin's super vector is assumed to be as long as a Fisher vector.
    """
    if encoder.family != SUPER_VECTOR:
        return 1
    ours = type(encoder).__module__.startswith("actionwords.")
    return size + 1 if ours and encoder.codebook != "gmm" else 2 * size


def _network(descriptor: Any) -> tuple[int, int, int, int]:
    """Give a ConvISA network's sizes, or typical ones for any other learned descriptor.

    They count the first layer's placements in a video patch, its inputs and outputs, and the
    values of the final descriptor.
    """
    if not hasattr(descriptor, "geometry"):
        return 12, 2560, 300, 200
    positions, field = descriptor.geometry(*_volume_size(descriptor))
    return positions, field, descriptor.width, descriptor.size


def _volume_size(descriptor: Any) -> np.ndarray:
    """Give the (frames, side in pixels) of the video volume that a learned descriptor reads."""
    return np.maximum((15, 32), descriptor.field[::-1])


def _searching(words: int, size: int) -> float:
    return words * (2 * FLOP * size + 3e-10)


def _posteriors(words: int, size: int) -> float:
    return words * (4 * FLOP * size + 4e-9) + 4e-9 * size
