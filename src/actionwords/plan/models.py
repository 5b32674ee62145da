"""Planning the outputs that are fitted on all videos: a trained model, and exported vectors."""

import os
from dataclasses import asdict
from itertools import count
from typing import Any, cast

from actionwords.features.networks.weights import hub_revision
from actionwords.model import format as model_format
from actionwords.model.edits import APPLYING, edits_for
from actionwords.plan import costs
from actionwords.plan.recordings import plan_axes, plan_detection
from actionwords.plan.result import Cost, Result, together
from actionwords.plan.scores import ScorePlanner
from actionwords.recipes.methods import edits_of, options_of
from actionwords.recipes.recipe import Recipe
from actionwords.stages.settings import Detect, Detector, Export, Input, Model, Pool


def plan_model(planner: ScorePlanner, recipe: Recipe) -> Result:
    """Plan the file of an experiment's trained model, which `predict` and `detect` apply."""
    data, methods, manifest = planner.data, planner.methods, planner.manifest
    sources: list[dict[str, Any]] = []
    learned: list[dict[str, Any]] = []
    channels, fitted = [], dict[str, Input]()

    def number_of_source(channel: Recipe) -> int:
        extractor, cap = methods.extractor(channel), data.dataset.cap_of(channel)
        source = {"features": _method(extractor), "steps": channel.steps, "cap": cap}
        source["columns"] = extractor.table_columns
        if network := extractor.pretrained_network:
            source["network"] = "" if os.path.isabs(network) else network  # models name no folder
            source |= {"fingerprint": extractor.fingerprint([]), "revision": hub_revision(network)}
        if channel.guide:
            source["guide"] = number_of_source(
                Recipe(**channel.guide, max_descriptors_per_video=cap)
            )
        if source not in sources:
            sources.append(source)
            learned.append({})
        return sources.index(source)

    for i, channel in enumerate(planner.channels(recipe)):
        source = number_of_source(channel)
        columns = planner.features.columns(channel, data.select())
        encoder = next(map(_method, methods.encoders(channel)), None)
        how = channel.xyt, encoder, channel.pooling, channel.normalisation, planner.mirror(channel)
        channels.append(asdict(model_format.Channel(source, [c.name for c in columns], *how)))
        fitted[f"channels/{i}/"] = planner.vocabulary(channel, data.select())
        for column in columns:
            if column.descriptor:
                learned[source][column.name] = _method(column.descriptor.build())
            if column.network:
                fitted[f"descriptors/{column.name}/"] = column.network
    order, given = recipe.normalisation.order, data.dataset.source
    kernels, numbers, method = planner.kernels(recipe), count(), planner.method(recipe)
    copied = ("classes", "multi_label", "caveats", "preparation", "conditions")
    header = {
        **{name: getattr(manifest, name) for name in copied},
        "edits": {kind: edits_for(kind) for kind in APPLYING},
        "precomputed": bool(given.precomputed),
        "boxes": bool(given.boxes) and any(s["features"]["name"] == "idt" for s in sources),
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
    """Plan the export of every video's feature vector, encoded as the experiment's model does."""
    pools, cost = _pools(planner, recipe)
    size = cost.memory * len(pools)
    settings = Export(planner.data.download, planner.manifest.listing, pools)
    return Result(settings, "vectors", Cost(4 * costs.BYTE * size, size, 2 * size))


def _pools(planner: ScorePlanner, recipe: Recipe) -> tuple[list[Pool], Cost]:
    pools = [planner.pool(channel, planner.data.select()) for channel in planner.channels(recipe)]
    return [cast(Pool, pool.settings) for pool in pools], together([pool.cost for pool in pools])


def _method(method: Any) -> Any:
    return asdict(model_format.Method(method.name, options_of(method), edits_of(method)))
