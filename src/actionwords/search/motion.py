"""Describing the motion in videos without labels, so that they can be searched by an example."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from actionwords.encoding.codebook import KINDS, fit_codebook
from actionwords.encoding.pca import PLACE, Projection
from actionwords.encoding.representation import Representation
from actionwords.encoding.sample import Draw
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.errors import InputError
from actionwords.features.channel import Channel
from actionwords.features.pieces import STEP
from actionwords.index.axes import fit_axes
from actionwords.index.sampling import WINDOW_DIMENSIONS, WINDOW_WORDS, sampled_windows
from actionwords.index.windows import BATCH, StoredFeatures, View, WindowChannel
from actionwords.recipes.methods import Methods
from actionwords.recipes.recipe import METHODS
from actionwords.support.storage import under

RECIPE = METHODS["fast"]
TRAJECTORIES, [ENCODER] = Methods().extractor(RECIPE), Methods().encoders(RECIPE)
DESCRIPTORS, WORDS = TRAJECTORIES.histograms, RECIPE.words or WINDOW_WORDS
FEWEST_PER_WORD = 50  # videos with few trajectories get a smaller vocabulary
#: Spans are compared along this many leading principal axes. Each axis is divided by this power of
#: its standard deviation, where 1 would be full whitening. docs/find.md says how both were chosen.
MATCHED_AXES, WHITENING = 64, 0.5


def fit_motion(
    videos: Callable[[], Iterable[StoredFeatures]], frames: int, position: bool
) -> dict[str, np.ndarray]:
    """Fit a vocabulary for each descriptor type, and the principal axes of the Fisher vectors.

    Args:
        videos: a function that yields each video's stored trajectories. It is called twice.
        frames: the approximate number of frames of all videos together.
        position: whether each descriptor is joined by its trajectory's place in the picture.

    Returns:
        The arrays that `motion_view` and `for_matching` read, and the axes as `axes/...`.
    """
    arrays = _fit_vocabularies(videos(), position)
    rng, batches = np.random.default_rng(0), []
    for features in videos():
        view = motion_view(arrays, features, position)
        batches += [batch for [batch] in sampled_windows([view], frames, rng)]
    axes = fit_axes(sample := np.concatenate(batches))
    arrays["spread"] = axes(sample).std(axis=0).clip(1e-6)
    return arrays | {f"axes/{name}": array for name, array in axes.arrays.items()}


def motion_view(arrays: Mapping[str, np.ndarray], features: StoredFeatures, position: bool) -> View:
    """Say how a video's trajectories are encoded, with the vocabularies of `fit_motion`."""
    channels = []
    for name in DESCRIPTORS:
        vocabulary = Vocabulary.restore(under(f"{name}/", arrays))
        representation = Representation(vocabulary, ENCODER, "sum", RECIPE.normalisation)
        channels.append(WindowChannel(features, Channel([name], position), representation))
    return View(channels, activity=True)


def for_matching(arrays: Mapping[str, np.ndarray], vectors: np.ndarray) -> np.ndarray:
    """Shorten and partly whiten an index's vectors, (time steps, values), for comparing spans."""
    return vectors[:, :MATCHED_AXES] / arrays["spread"][:MATCHED_AXES] ** WHITENING


def _fit_vocabularies(videos: Iterable[StoredFeatures], position: bool) -> dict[str, np.ndarray]:
    """Fit a PCA and a Gaussian mixture for each descriptor type, and return their arrays."""
    samples = RECIPE.codebook_samples or KINDS[ENCODER.codebook][1]
    draws, found = {name: Draw(samples, 0) for name in DESCRIPTORS}, 0
    for features in videos:
        found += features.counts[0]
        steps = np.arange(0, len(features.times) - 1, STEP) // STEP
        for start in range(0, len(steps), BATCH):
            rows, _ = features.by_step(steps[start : start + BATCH])
            for name, draw in draws.items():
                channel = Channel([name], position)
                places = channel.places(rows, features.entry, recording=True)
                draw.add(np.hstack([channel.descriptors(rows), places]))
    if found < FEWEST_PER_WORD:
        raise InputError(
            "Almost nothing moves in these videos, so their motion cannot be described. "
            "Use more videos together, or crop them to a small subject."
        )
    arrays: dict[str, np.ndarray] = {}
    for name, draw in draws.items():
        sample = draw.sample()
        projection = Projection.fit(sample[:, :-PLACE] if position else sample, WINDOW_DIMENSIONS)
        words = min(WORDS, max(len(sample) // FEWEST_PER_WORD, 1))
        codebook = fit_codebook(ENCODER.codebook, projection(sample), words, seed=0)
        for part, fitted in {"projection": projection.arrays, "codebook": codebook.arrays}.items():
            arrays |= {f"{name}/{part}/{key}": array for key, array in fitted.items()}
    return arrays
