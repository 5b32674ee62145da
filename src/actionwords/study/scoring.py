"""The jobs from statistics to scores: pool, fuse, classify and rerank, on batches."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from actionwords.datasets.vocabulary import Vocabulary
from actionwords.study.encoding import Encodings, search_of
from actionwords.study.job import Job
from actionwords.study.methods import component
from actionwords.study.recipe import Recipe


@dataclass(frozen=True)
class Scored:
    """Where a cell's scores lie: in this job's output, under a label."""

    job: Job
    label: str


@dataclass
class Pooling:
    """What one vocabulary's pool and fuse jobs must do for a batch, gathered cell by cell."""

    encodings: Encodings
    vocabulary: Vocabulary
    channels: dict[str, Any] = field(default_factory=dict)
    kernels: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, Job] = field(default_factory=dict)
    size: int = 0

    def add(self, recipe: Recipe) -> list[str]:
        """The names of the recipe's kernels, which are the same for every vocabulary."""
        names = []
        for strand in self.encodings.strands(recipe, self.vocabulary):
            encoded = self.encodings.encode(strand)
            self.inputs |= {job.output: job for job in encoded.jobs}
            self.size = max(self.size, encoded.size)
            channel = {
                "files": [job.output for job in encoded.jobs],
                "task": encoded.task,
                "member": encoded.member,
                "encoder": component(strand.encoder),
                "pooling": recipe.pooling,
                "normalisation": vars(recipe.normalisation),
            }
            names.append(_name(self.channels, channel))
        fused = [[name] for name in names] if recipe.fusion == "score" else [names]
        order = recipe.normalisation.order
        return [_name(self.kernels, {"channels": part, "order": order}) for part in fused]

    def fuse(self, name: str, consumer: str) -> Job:
        """The fuse job, behind its pool job.

        Both outputs are temporary, and Snakemake reruns all that read such a file when it gains
        a reader. So the key of each holds a digest of its one consumer.
        """
        dataset = self.encodings.dataset
        videos = len(dataset.manifest.videos)
        pool = Job(
            "pool",
            dataset.name,
            name,
            {"channels": self.channels},
            list(self.inputs.values()),
            contents=[consumer, self.kernels, Job("fuse", "", "", {}).stem],
            uses=[channel["encoder"]["reference"] for channel in self.channels.values()],
            memory=4 * videos * (self.size + 2 * videos),
        )
        settings = {"grams": pool.output, "kernels": self.kernels}
        return Job("fuse", dataset.name, name, settings, [pool], memory=16 * videos**2)


def batch_name(encodings: Encodings, recipe: Recipe) -> str:
    """Cells of a target that agree on this are scored together."""
    searches = (search_of(encoder)[0] for encoder in encodings.methods.encoders(recipe))
    folds = [each for each in (recipe.vocabulary, recipe.splits) if each not in ("shared", "all")]
    return "-".join([recipe.features, *searches, *folds])


def score(encodings: Encodings, recipes: Sequence[Recipe]) -> list[Scored]:
    """Plan one batch of recipes."""
    dataset, name = encodings.dataset, batch_name(encodings, recipes[0])
    manifest = dataset.manifest
    poolings = [Pooling(encodings, each) for each in dataset.vocabularies(recipes[0])]
    cells: dict[str, Any] = {}
    labels = []
    for recipe in recipes:
        kernels, *_ = [pooling.add(recipe) for pooling in poolings]
        labels.append(
            _name(
                cells, {"kernels": kernels, "mean": recipe.score_mean or "geometric", "C": recipe.C}
            )
        )
    consumer = Job(
        "classify", "", "", cells, contents=[manifest.key, [p.channels for p in poolings]]
    ).stem
    fused = [pooling.fuse(name, consumer) for pooling in poolings]
    served = [
        {"grams": job.output, "folds": pooling.vocabulary.folds}
        for job, pooling in zip(fused, poolings, strict=True)
    ]
    job = Job(
        "classify",
        dataset.name,
        name,
        {"vocabularies": served, "cells": cells},
        fused,
        context={"manifest": dataset.download.output},
        contents=manifest.key,
        memory=24 * len(manifest.videos) ** 2,
    )
    return _rerank(job, recipes, labels)


def _rerank(classify: Job, recipes: Sequence[Recipe], labels: Sequence[str]) -> list[Scored]:
    """One more job, for those of a batch's cells that are re-ranked."""
    cells: dict[str, Any] = {}
    reranked = {
        i: _name(cells, {"source": label, "method": recipe.rerank, "iterations": recipe.iterations})
        for i, (recipe, label) in enumerate(zip(recipes, labels, strict=True))
        if recipe.rerank != "none"
    }
    job = Job(
        "rerank",
        classify.dataset,
        classify.name,
        {"scores": classify.output, "cells": cells},
        [classify],
    )
    return [
        Scored(job, reranked[i]) if i in reranked else Scored(classify, label)
        for i, label in enumerate(labels)
    ]


def _name(named: dict[str, Any], value: Any) -> str:
    """A value's number among those of its kind, which it joins if it is new."""
    name = next((name for name, other in named.items() if other == value), str(len(named)))
    named[name] = value
    return name
