"""The files of a target, and all that the function which draws them is told."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np

from actionwords.classify.bootstrap import RESAMPLES
from actionwords.components import Component
from actionwords.papers.target import Cells, Options, Target
from actionwords.papers.targets import published
from actionwords.plan.evidence import Evidence, published_effects
from actionwords.plan.result import Cost, Result
from actionwords.plan.scores import ScorePlanner
from actionwords.stages.settings import Encode, Input, Report, Scored, Timing
from actionwords.study.dataset import Dataset
from actionwords.study.study import Study

#: Gives the planner for a data set's name and a seed.
Planners = Callable[[str, int], ScorePlanner]


def plan_target(study: Study, planners: Planners, target: Target) -> Result:
    """A table, a figure, or the experiments."""
    study.check_precomputed(target)
    cells = {dataset: study.cells(target, dataset) for dataset in study.datasets_of(target)}
    return _report(study, planners, target, cells, study.options(target))


def plan_claims(study: Study, planners: Planners) -> Result:
    """The verdicts."""
    cells, tests = {}, defaultdict[str, dict[str, Any]](dict)
    for dataset in study.needed_for("claims"):
        evidence = Evidence(study, dataset, planners(dataset.name, study.seeds[0]).manifest)
        for claim in study.claims:
            tests[claim.name][dataset.name] = evidence.test(claim)
        cells[dataset] = evidence.wanted
    facts = ("paper", "name", "sentence", "margin", "metric", "targets")
    claims = [
        {fact: getattr(claim, fact) for fact in facts}
        | {"published": published_effects(claim), "tests": tests[claim.name]}
        for claim in study.claims
    ]
    options = {"claims": claims, "changed": [t.name for t in study.claimed if study.departures(t)]}
    return _report(study, planners, study.targets["claims"], cells, options)


def _report(
    study: Study,
    planners: Planners,
    target: Target,
    cells: Mapping[Dataset, Cells],
    options: Options,
) -> Result:
    datasets, memory = [], 3e8
    for dataset, recipes in cells.items():
        seeds = [planners(dataset.name, seed) for seed in study.seeds]
        manifest, scores, exhibits = seeds[0].manifest, [], {}
        if target.needs == "scores":
            scores = [[planner.scores(recipe) for planner in seeds] for recipe in recipes.values()]
        else:
            exhibits = {"timings": _timings, "networks": _networks}[target.needs](
                seeds[0], recipes, options
            )
        changes = [
            r.but(max_descriptors_per_video=dataset.cap_of(r)).changes for r in recipes.values()
        ]
        about = manifest.listing, dataset.name, dataset.source.format, dataset.credit
        datasets.append(
            Scored(seeds[0].data.download, *about, changes, list(recipes), scores, exhibits)
        )
        values = sum(map(len, manifest.splits)) * len(manifest.classes) * len(scores) * len(seeds)
        memory += 8 * (values + 3 * RESAMPLES * len(manifest.videos))
    draw, name = Component.at("figure", target.draw), target.name
    departures, numbers = study.departures(target), published(name)
    settings = Report(draw, name, study.seed, study.seeds, options, departures, numbers, datasets)
    return Result(settings, name, Cost(memory=memory))


def _timings(planner: ScorePlanner, recipes: Cells, options: Options) -> dict[str, Input]:
    """Each recipe has one channel. All are timed on the same seeded videos."""
    data, cells = planner.data, {}
    keys = np.random.default_rng(planner.seed).permutation(data.select().keys)[: options["videos"]]
    videos = data.select(keys=tuple(sorted(keys.tolist())))
    for name, recipe in recipes.items():
        [channel], training = planner.channels(recipe), data.vocabulary_sets(recipe)[0].training
        cells[name] = planner.encode(channel, training, videos, planner.methods.encoders(channel))
    settings = Timing({name: cast(Encode, each.settings) for name, each in cells.items()})
    return {
        "": Result(settings, "encoders", Cost(sum(c.cost.seconds for c in cells.values()), 0, 1e9))
    }


def _networks(planner: ScorePlanner, recipes: Cells, options: Options) -> dict[str, Input]:
    """Each recipe's one network, as the first vocabulary set trains it."""
    found = {}
    for name, recipe in recipes.items():
        [column] = planner.features.columns(
            recipe, planner.data.vocabulary_sets(recipe)[0].training
        )
        found[f"{name}/"] = cast(Input, column.network)
    return found
