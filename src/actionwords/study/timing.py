"""The job that times encoders."""

import numpy as np

from actionwords.datasets.vocabulary import vocabularies
from actionwords.study.encoding import Encodings
from actionwords.study.job import Job
from actionwords.study.target import Cells


def time_encoders(encodings: Encodings, recipes: Cells, videos: int) -> Job:
    """Each recipe has one channel and one encoder. All are timed on the same seeded videos."""
    dataset = encodings.dataset
    keys = sorted({video.key for video in dataset.manifest.videos})
    chosen = set(np.random.default_rng(dataset.seed).permutation(keys)[:videos])
    cells, inputs, uses = {}, [], []
    for name, recipe in recipes.items():
        [columns], [encoder] = recipe.channels, encodings.methods.encoders(recipe)
        vocabulary = vocabularies(dataset.manifest, recipe.vocabulary == "per_fold")[0]
        codebook = encodings.codebook(recipe, columns, vocabulary, encoder)
        sources, stored = encodings.sources(recipe, chosen)
        task = encodings.task(recipe, columns, codebook, [encoder])
        cells[name] = {"sources": sources, "task": task}
        inputs += [codebook, *stored]
        uses.append(task["encoders"][0]["reference"])
    return Job("timing", dataset.name, "encoders", {"cells": cells}, inputs, uses=uses, memory=1e9)
