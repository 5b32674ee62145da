"""What is fitted on all of a data set's videos: an experiment's model, and its vectors."""

import os
from dataclasses import asdict
from itertools import count
from typing import Any, cast

from actionwords.features.networks.weights import hub_revision
from actionwords.model import format as model_format
from actionwords.model.edits import APPLYING, edits_for
from actionwords.plan import costs
from actionwords.plan.recordings import plan_axes, plan_detection
from actionwords.plan.result import Cost, Result
from actionwords.plan.scores import ScorePlanner
from actionwords.recipes.methods import edits_of, options_of
from actionwords.recipes.recipe import Recipe
from actionwords.stages.settings import Detect, Detector, Export, Input, Model, Pool


def plan_model(planner: ScorePlanner, recipe: Recipe) -> Result:
    """The file that `predict` takes."""
    data, methods, manifest = planner.data, planner.methods, planner.manifest
    sources: list[dict[str, Any]] = []
    learned: list[dict[str, Any]] = []
    channels, fitted = [], dict[str, Input]()

    def source_of(each: Recipe) -> int:
        extractor, cap = methods.extractor(each), data.dataset.cap_of(each)
        source = {"features": _method(extractor), "steps": each.steps, "cap": cap}
        source["columns"] = getattr(extractor, "columns", ())
        if name := getattr(extractor, "network", ""):  # a folder's path is not passed on
            source |= {
                "network": name * (not os.path.isabs(name)),
                "fingerprint": extractor.fingerprint([]),
            }
            if revision := hub_revision(name):
                source["revision"] = revision
            source["guide"] = each.guide and source_of(
                Recipe(**each.guide, max_descriptors_per_video=cap)
            )
        if source not in sources:
            sources.append(source)
            learned.append({})
        return sources.index(source)

    for i, each in enumerate(planner.channels(recipe)):
        index, columns = source_of(each), planner.features.columns(each, data.select())
        names, encoder = [column.name for column in columns], _method(*methods.encoders(each))
        how = each.xyt, encoder, each.pooling, each.normalisation, planner.mirror(each)
        channels.append(asdict(model_format.Channel(index, names, *how)))
        fitted[f"channels/{i}/"] = planner.codebook(each, data.select())
        for column in columns:
            if column.descriptor:
                learned[index][column.name] = _method(column.descriptor.build())
            if column.network:
                fitted[f"descriptors/{column.name}/"] = column.network
    order, given = recipe.normalisation.order, data.dataset.source
    kernels, numbers, method = planner.kernels(recipe), count(), planner.method(recipe)
    header = {
        **{name: getattr(manifest, name) for name in ("classes", "multi_label", "caveats")},
        "preparation": manifest.preparation,
        "edits": {kind: edits_for(kind) for kind in APPLYING},
        "conditions": manifest.conditions,
        "precomputed": bool(given.precomputed),
        "boxes": bool(given.boxes) and any(each["features"]["name"] == "idt" for each in sources),
        "sources": [{**a, "descriptors": b} for a, b in zip(sources, learned, strict=True)],
        "channels": channels,
        "kernels": [
            {"channels": [next(numbers) for _ in fused], "order": order} for fused, _ in kernels
        ],
    }
    if manifest.recordings:
        header |= {"multi_label": True, "per_second": data.dataset.per_second, "detector": True}
        detection, axes = plan_detection(planner, recipe), plan_axes(planner, recipe, data.select())
        settings = Detector(cast(Detect, detection.settings), axes, header, fitted)
        return Result(settings, detection.name, detection.cost)
    pools, cost = _pools(planner, recipe)
    training = costs.training(manifest, [len(manifest.videos)], len(kernels), method)
    cost = Cost(cost.seconds + training.seconds, 0, cost.memory + training.memory)
    return Result(Model(data.download, manifest.key, header, pools, fitted, method), "model", cost)


def plan_vectors(planner: ScorePlanner, recipe: Recipe) -> Result:
    """Every video's vector, under the model's vocabulary."""
    pools, cost = _pools(planner, recipe)
    size = cost.memory * len(pools)
    settings = Export(planner.data.download, planner.manifest.listing, pools)
    return Result(settings, "vectors", Cost(4 * costs.BYTE * size, size, 2 * size))


def _pools(planner: ScorePlanner, recipe: Recipe) -> tuple[list[Pool], Cost]:
    pools = [planner.pool(each, planner.data.select()) for each in planner.channels(recipe)]
    cost = Cost(
        sum(each.cost.seconds for each in pools), 0, max(each.cost.memory for each in pools)
    )
    return [cast(Pool, each.settings) for each in pools], cost


def _method(method: Any) -> Any:
    return asdict(model_format.Method(method.name, options_of(method), edits_of(method)))
