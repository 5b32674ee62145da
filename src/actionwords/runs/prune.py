"""Finding the results that no study here uses."""

from math import inf
from pathlib import Path

from actionwords.plan.plan import Plan
from actionwords.plan.result import upstream
from actionwords.plan.schedule import Schedule
from actionwords.runs.record import FOLDER
from actionwords.stages.settings import STAGES
from actionwords.storage import read_json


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
    # What a run that has not ended uses is not known yet; nor what a study of 0.2.1 does.
    running = min((each["running"] or inf for each in records.values()), default=inf)
    upgraded = all(each.name in records for each in Path("results/jobs/report").glob("*"))
    patterns = [f"[!.]*-{'[0-9a-f]' * 16}*", *["*/*.npz"] * upgraded]
    files = (
        f for s in STAGES if s != "download" for p in patterns for f in Path("results", s).glob(p)
    )
    return sorted(str(f) for f in files if str(f) not in kept and f.stat().st_mtime < running)
