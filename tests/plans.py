"""Plans on made-up manifests, for which no job runs."""

from actionwords.datasets.manifest import Video
from actionwords.study.config import read_study
from actionwords.study.plan import Plan


def plan_for(manifests, **config):
    study = read_study({"datasets": {name: {"format": name} for name in manifests}, **config})
    for name, manifest in manifests.items():
        study.datasets[name].assume(manifest)
    return Plan(study)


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
