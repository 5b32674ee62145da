"""The jobs behind figures that show something other than scores."""

from typing import Any

import numpy as np

from actionwords.study.encoding import Encodings
from actionwords.study.job import Job
from actionwords.study.target import Cells, Options


def timings(encodings: Encodings, recipes: Cells, options: Options) -> dict[str, Job]:
    """Each recipe has one channel and one encoder. All are timed on the same seeded videos."""
    dataset = encodings.dataset
    keys = sorted({video.key for video in dataset.manifest.videos})
    chosen = dataset.select(
        np.random.default_rng(dataset.seed).permutation(keys)[: options["videos"]]
    )
    cells: dict[str, Any] = {}
    inputs = []
    for name, recipe in recipes.items():
        [strand] = encodings.strands(recipe, dataset.vocabularies(recipe)[0])
        found = encodings.features.read(recipe, strand.names, chosen)
        codebook = encodings.codebook(strand)
        task = encodings.task(recipe, codebook, [strand.encoder])
        cells[name] = {"sources": found.sources, "task": task}
        inputs += [codebook, *found.inputs]
    uses = [cell["task"]["encoders"][0]["reference"] for cell in cells.values()]
    return {
        "": Job(
            "timing",
            dataset.name,
            "encoders",
            {"cells": cells},
            list(dict.fromkeys(inputs)),
            uses=uses,
            memory=1e9,
        )
    }


def networks(encodings: Encodings, recipes: Cells, options: Options) -> dict[str, Job]:
    """Each recipe's one descriptor, as the first vocabulary pool trains it."""
    first = {name: encodings.dataset.vocabularies(recipe)[0] for name, recipe in recipes.items()}
    return {
        f"{name}/": encodings.features.learn(each, each.descriptors[0], first[name])
        for name, each in recipes.items()
    }


#: What a target may need: a function that gives its jobs, by the prefix of their arrays' names.
EXHIBITS = {"timings": timings, "networks": networks}
