"""The job that trains an experiment's model on all of a data set's videos."""

from dataclasses import fields
from typing import Any

from actionwords.study.encoding import Encodings
from actionwords.study.job import Job
from actionwords.study.recipe import Recipe
from actionwords.study.scoring import Pooling


def plan_model(encodings: Encodings, recipe: Recipe, name: str, files: list[str]) -> Job:
    """The recipe must have `splits="none"`, which makes all videos its one vocabulary pool."""
    features, dataset, methods = encodings.features, encodings.dataset, encodings.methods
    [vocabulary] = dataset.vocabularies(recipe)
    pooling = Pooling(encodings, vocabulary)
    pooling.add(recipe)
    channels, descriptors, fitted = [], {}, {}
    for i, strand in enumerate(encodings.strands(recipe, vocabulary)):
        columns = features.columns(recipe, strand.names, vocabulary)
        channels.append(
            {
                "columns": columns,
                "xyt": recipe.xyt,
                "encoder": _spelt_out(strand.encoder.name, strand.encoder),
                "pooling": recipe.pooling,
                "normalisation": vars(recipe.normalisation),
            }
        )
        fitted[f"channels/{i}/"] = encodings.codebook(strand)
        for descriptor, column in zip(strand.names, columns, strict=True):
            if learner := methods.learned(recipe).get(descriptor):
                descriptors[column] = _spelt_out(descriptor, learner)
                if learner.learns:
                    fitted[f"descriptors/{column}/"] = features.learn(
                        recipe, descriptor, vocabulary
                    )
    header = {
        "preparation": dataset.manifest.preparation,
        "conditions": dataset.manifest.conditions,
        "precomputed": bool(dataset.source.precomputed),
        "boxes": bool(dataset.source.boxes) and recipe.features == "idt",
        "features": _spelt_out(recipe.features, methods.extractor(recipe)),
        "steps": recipe.steps,
        "cap": dataset.cap_of(recipe),
        "descriptors": descriptors,
        "channels": channels,
        "kernels": [
            {**each, "channels": list(map(int, each["channels"]))}
            for each in pooling.kernels.values()
        ],
        "score_mean": recipe.score_mean or "geometric",
    }
    settings = {
        "manifest": dataset.download.output,
        "header": header,
        "channels": list(pooling.channels.values()),
        "files": {prefix: [job.output, job.stage] for prefix, job in fitted.items()},
        "C": recipe.C,
    }
    videos = len(dataset.manifest.videos)
    return Job(
        "model",
        dataset.name,
        name,
        settings,
        list(dict.fromkeys([*pooling.inputs.values(), *fitted.values()])),
        uses=[channel["encoder"]["reference"] for channel in pooling.channels.values()],
        memory=4 * videos * (pooling.size + 6 * videos),
        files=files,
    )


def _spelt_out(name: str, method: Any) -> dict[str, Any]:
    """By name and with every option, so that moved classes and new defaults leave a model alone."""
    return {
        "name": name,
        "options": {each.name: getattr(method, each.name) for each in fields(method)},
    }
