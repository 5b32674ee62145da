"""Finding the results that no study here uses."""

from math import inf
from pathlib import Path

from actionwords.plan.plan import Plan
from actionwords.plan.result import upstream
from actionwords.plan.schedule import Schedule, output_of
from actionwords.runs.record import FOLDER
from actionwords.stages.settings import STAGES
from actionwords.support.storage import read_json


def unused(plan: Plan) -> list[str]:
    """The files that neither a study's last runs used, nor any goal of this study would."""
    records = {file.stem: read_json(file) for file in FOLDER.glob("*.json")}
    kept = {
        row[-1]
        for each in records.values()
        for goal in each["goals"].values()
        for row in goal["index"]
    }
    schedule = Schedule()
    for result in upstream(plan.possible(plan.study.goals).values()):
        kept |= {
            schedule.finished(result),
            getattr(getattr(result.settings, "earlier", 0), "path", ""),
        }
    running = min((each["running"] or inf for each in records.values()), default=inf)
    # Which features of 0.2.1 still serve is known only for this study, once its videos are checked.
    earlier = {each.name for each in Path("results/jobs/report").glob("*")} - {plan.study.name}
    checked = all(Path(output_of(plan.download(name))).exists() for name in plan.study.datasets)
    files: list[Path] = []
    for stage in STAGES.keys() - {"download"}:
        files += Path("results", stage).glob(f"[!.]*-{'[0-9a-f]' * 16}*")
        if stage != "extract" or (checked and not earlier):
            files += Path("results", stage).glob("*/*.npz")
    # A run that has not ended has not yet recorded what it uses.
    return sorted(str(f) for f in files if str(f) not in kept and f.stat().st_mtime < running)
