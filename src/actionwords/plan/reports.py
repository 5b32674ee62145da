"""Planning the report stage, which draws a table or figure, and all the results that it reads."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np

from actionwords.evaluation.bootstrap import RESAMPLES
from actionwords.papers.claim import published_effects
from actionwords.papers.target import Cells, Options, Target
from actionwords.papers.targets import TARGETS, published
from actionwords.plan import costs
from actionwords.plan.result import Cost, Result
from actionwords.plan.scores import ScorePlanner
from actionwords.plan.videos import SAMPLED_VIDEOS
from actionwords.revisions.components import Component
from actionwords.stages.settings import Encode, Input, Report, Scored, Timing
from actionwords.study.dataset import Dataset
from actionwords.study.evidence import Evidence
from actionwords.study.study import Study

#: Gives the planner for a data set's name and a seed.
Planners = Callable[[str, int], ScorePlanner]


def plan_target(study: Study, planners: Planners, target: Target) -> Result:
    """Plan the files of a target: a paper's table or figure, or the user's own experiments."""
    study.check_precomputed(target)
    cells = {dataset: study.cells(target, dataset) for dataset in study.datasets_of(target)}
    options = {**study.options(target), "repeats": study.repeats(target)}
    options["paper_formats"] = target.formats
    return _report(study, planners, target, cells, options)


def plan_claims(study: Study, planners: Planners) -> Result:
    """Plan the report on whether the claims of Peng et al. 2014 and Lan et al. 2015 hold."""
    cells, timings, tests = {}, {}, defaultdict[str, dict[str, Any]](dict)
    for dataset in study.needed_for("claims"):
        evidence = Evidence(study, dataset, planners(dataset.name, study.seeds[0]).manifest)
        for claim in study.claims:
            tests[claim.name][dataset.name] = evidence.test(claim)
        cells[dataset] = evidence.wanted
        if evidence.timed:
            figure = TARGETS["peng_fig7"]
            planner = planners(dataset.name, study.seeds_of(figure.name)[0])
            timings[dataset] = _timings(planner, study.cells(figure), study.options(figure))
    facts = ["paper", "name", "sentence", "source", "remark", "parts", "targets"]
    facts += ["loss", "margin", "metric"]
    claims = [
        {fact: getattr(claim, fact) for fact in facts}
        | {"published": published_effects(claim), "tests": tests[claim.name]}
        for claim in study.claims
    ]
    options = {"claims": claims, "changed": [t.name for t in study.claimed if study.departures(t)]}
    return _report(study, planners, study.targets["claims"], cells, options, timings)


def _report(
    study: Study,
    planners: Planners,
    target: Target,
    cells: Mapping[Dataset, Cells],
    options: Options,
    timings: Mapping[Dataset, dict[str, Input]] = {},
) -> Result:
    def seeds_of(cell: str) -> list[int]:
        return study.seeds_of(cell if target.name in ("claims", "headline") else target.name)

    datasets, memory, seconds = [], 3e8, 0.0
    used = [seed for recipes in cells.values() for cell in recipes for seed in seeds_of(cell)]
    seeds = list(dict.fromkeys(used)) or seeds_of("")
    for dataset, recipes in cells.items():
        first = planners(dataset.name, seeds[0])
        manifest, scores, exhibits = first.manifest, [], timings.get(dataset, {})
        is_sampled = False
        if target.needs == "scores":
            scores = [
                [planners(dataset.name, seed).scores(recipe) for seed in seeds_of(cell)]
                for cell, recipe in recipes.items()
            ]
            is_sampled = any(map(first.fits_on_a_sample, recipes.values()))
        else:
            plan_exhibits = {"timings": _timings, "networks": _networks}[target.needs]
            exhibits = plan_exhibits(first, recipes, options)
        changes = [
            r.but(max_descriptors_per_video=dataset.cap_of(r)).changes for r in recipes.values()
        ]
        about = manifest.listing, dataset.name, dataset.source.format, dataset.credit
        datasets.append(
            Scored(
                first.data.download,
                *about,
                changes,
                list(recipes),
                scores,
                exhibits,
                dataset.show_frames,
                SAMPLED_VIDEOS if is_sampled else None,
            )
        )
        values = sum(map(len, manifest.splits)) * len(manifest.classes) * sum(map(len, scores))
        seconds += costs.resampling(manifest, values, target.name not in TARGETS)
        memory += 8 * (values + 3 * RESAMPLES * len(manifest.videos))
    draw, name = Component.at("figure", target.draw), target.name
    departures, numbers = study.departures(target), published(name)
    settings = Report(draw, name, study.seed, seeds, options, departures, numbers, datasets)
    return Result(settings, name, Cost(seconds, 0, memory))


def _timings(planner: ScorePlanner, recipes: Cells, options: Options) -> dict[str, Input]:
    """Plan the timing of several experiments' encoders, all on the same random videos."""
    data, cells = planner.data, {}
    keys = np.random.default_rng(planner.seed).permutation(data.select().keys)[: options["videos"]]
    videos = data.select(keys=tuple(sorted(keys.tolist())))
    for name, recipe in recipes.items():
        [channel], training = planner.channels(recipe), data.vocabulary_sets(recipe)[0].training
        cells[name] = planner.encode(channel, training, videos, planner.methods.encoders(channel))
    settings = Timing({name: cast(Encode, cell.settings) for name, cell in cells.items()})
    return {
        "": Result(settings, "encoders", Cost(sum(c.cost.alone for c in cells.values()), 0, 1e9))
    }


def _networks(planner: ScorePlanner, recipes: Cells, options: Options) -> dict[str, Input]:
    """Plan the ConvISA network that each experiment trains for its first train/test fold."""
    networks = {}
    for name, recipe in recipes.items():
        [column] = planner.features.columns(
            recipe, planner.data.vocabulary_sets(recipe)[0].training
        )
        networks[f"{name}/"] = cast(Input, column.network)
    return networks
