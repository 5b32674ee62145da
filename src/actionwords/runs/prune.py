"""Finding the result files that no study (user's configuration) in this working directory uses."""

from math import inf
from pathlib import Path

from actionwords.plan.plan import Plan
from actionwords.plan.result import upstream
from actionwords.plan.schedule import RESULT_NAME, Schedule
from actionwords.runs.record import FOLDER
from actionwords.stages.settings import STAGES
from actionwords.stages.upgrade import obsolete_files
from actionwords.support.storage import read_json


def unused(plan: Plan) -> list[str]:
    """List the result files that neither any study's last run nor this study's plan refers to."""
    records = [read_json(file) for file in FOLDER.glob("*.json")]
    goals = [goal for record in records for goal in record["goals"].values()]
    kept = {row[-1] for goal in goals for row in goal["index"]}
    kept.update(map(Schedule().finished, upstream(plan.possible(plan.study.goals).values())))
    files = obsolete_files()
    for stage in STAGES.keys() - {"download"}:
        files += Path("results", stage).glob(RESULT_NAME + "*")
    # A run that has not ended has not yet recorded what it uses.
    running = min((record["running"] or inf for record in records), default=inf)
    return sorted(str(f) for f in files if str(f) not in kept and f.stat().st_mtime < running)
