"""Features that release 0.2.1 extracted, under keys that held digests of its code."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from actionwords.datasets.manifest import Video
from actionwords.features.shard import Shard
from actionwords.revisions.components import stage_code
from actionwords.stages.settings import Extract, Input

#: Of its stage, which has another under Python 3.12.3, and of its extractors, all unedited.
CODE = {
    *("8c89debba59883f6", "428ac3e74e02326b"),
    *("18369ad0a6687d36", "ed35018a23d2b4bf", "ad0a2424eef72973"),
}


def reusable(
    settings: Extract, videos: Sequence[Video], jobs: Mapping[str, dict[str, Any]]
) -> tuple[Input | None, list[str]]:
    """The earlier shard with most of these videos' features as they are now; and their keys."""
    best: tuple[Input | None, list[str]] = None, []
    extractor = settings.extractor
    if {extractor.revision, stage_code("extract").revision} != {"1"}:
        return best
    for path, job in jobs.items():
        options = job["extractor"]["options"]
        same = (
            job["extractor"]["reference"].split(":")[1] == extractor.reference.split(":")[1]
            and (job["step"], job["cap"]) == (settings.step, settings.cap)
            and any(video.key in job["videos"] for video in videos)
            and options == {name: getattr(extractor.build(), name) for name in options}
            and options.keys() >= extractor.options.keys()
        )
        if same:
            with Shard(path) as shard:
                keys = [v.key for v in videos if _read_alike(v, job, shard.videos.get(v.key))]
            best = max(best, (Input(Path(path).stem, path), keys), key=lambda each: len(each[1]))
    return best


def _read_alike(video: Video, job: dict[str, Any], stored: dict[str, Any] | None) -> bool:
    """False for what 0.2.1 misread: it knew no fields, pixel shapes, deep pixels or damage."""
    if not stored or not video.frames:  # imported features have no frames
        return bool(stored)
    then, now = job["preparation"], video.preparation
    return (
        video.plain
        and list(stored["extent"]) == [*video.size, video.frames / job["step"]]
        and then["crop"] == now.get("crop")
        and now.get("max_fps") in (None, then["max_fps"])
    )


def earlier_jobs() -> dict[str, dict[str, Any]]:
    """The arguments of its extraction jobs, by the shard that they wrote."""
    found = {}
    for file in sorted(Path().glob("results/jobs/extract/*/*.json")):
        job, shard = (
            json.loads(file.read_text()),
            f"results/extract/{file.parent.name}/{file.stem}.npz",
        )
        if CODE.issuperset(job["code"].values()) and Path(shard).exists():
            found[shard] = job["arguments"]
    return found
