"""Plans on made-up manifests, for which no job runs."""

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.figures.results import Cell, Data, Results
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule
from actionwords.recipes.recipe import Recipe
from actionwords.study.config import read_study


def plan_for(manifests, **config):
    plan = Plan(read_study({"datasets": {name: {"format": name} for name in manifests}, **config}))
    plan.assumed |= manifests
    return plan


def jobs_for(plan, *goals, after=()):
    """Those that the goals need, once some other results are there."""
    schedule = Schedule()
    schedule.add(after)
    earlier = set(schedule.jobs)
    schedule.add(map(plan.final, goals))
    return [job for key, job in schedule.jobs.items() if key not in earlier]


def made_up(plan, target, manifests):
    """Make the Results of a planned target, with random scores that follow from each recipe."""
    settings, defaults, datasets = plan.final(target).settings, Recipe().settings, []
    for planned in settings.datasets:
        recipes = {c: defaults | r for c, r in zip(planned.cells, planned.recipes, strict=True)}
        cells, manifest = {}, manifests[planned.name]
        for name, [result] in zip(planned.cells, planned.scores, strict=True):
            rng = np.random.default_rng([int(result.key, 16), len(planned.name)])
            scores = [rng.normal(manifest.truth[test]) for test in manifest.splits]
            labels = [split == split.max(axis=1, keepdims=True) for split in scores]
            cells[name] = Cell([scores], np.ones((len(manifest.videos), 2)), [labels])
        datasets.append(Data(planned.name, planned.format, manifest, "", recipes, cells))
    facts = settings.options, settings.departures, settings.published
    return Results(target, 0, *facts, datasets)


def videos(contents, **more):
    """Three rotating splits, and six groups."""
    return [
        Video(
            f"v{i}",
            "",
            ["ab"[i % 2]],
            f"g{i // 2 % 6}",
            ["test" if i % 3 == s else "train" for s in range(3)],
            files={"": str(c)},
            **more,
        )
        for i, c in enumerate(contents)
    ]
