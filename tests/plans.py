"""Plans on made-up manifests, for which no job runs."""

from actionwords.datasets.manifest import Video
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule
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
