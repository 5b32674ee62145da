"""Runs a study's jobs in this process, sparing the time that Snakemake takes to start."""

import json
from collections import Counter
from contextlib import chdir
from pathlib import Path

from helpers import read_csv

from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Job, Schedule, output_of
from actionwords.stages import inputs
from actionwords.stages import job as launcher
from actionwords.stages.settings import STAGES
from actionwords.study.config import read_study
from actionwords.support import storage


def run_job(job, schedule):
    files, settings = schedule.arguments(job)
    try:
        launcher.run_stage(job.stage, json.dumps(settings), Path(job.output), **files)
    finally:
        storage.PROVENANCE.clear()
        inputs._open.cache_clear()


class Build:
    """Builds goals in a folder. `jobs` counts those that ran; `files` has each goal's result."""

    def __init__(self, folder, *goals, **config):
        self.folder, self.jobs, goals = folder, Counter(), goals or ["experiments"]
        with chdir(folder):
            self.plan, schedule = Plan(read_study({"study": "s", **config})), Schedule()
            for each in {each for goal in goals for each in self.plan.downloads(goal).values()}:
                if not Path(output_of(each)).exists():
                    run_job(Job([each], each.name, each.key), schedule)
            schedule.add(map(self.plan.final, goals))
            for job in sorted(schedule.jobs.values(), key=lambda job: [*STAGES].index(job.stage)):
                run_job(job, schedule)
                self.jobs[job.stage] += 1
            self.schedule = schedule
            self.files = {goal: folder / schedule.file(self.plan.final(goal)) for goal in goals}

    def report(self, name="experiments.csv", goal="experiments"):
        return read_csv(self.files[goal] / name)

    def scores(self, experiment="e"):
        return scores_behind(self.folder, self.files["experiments"], experiment)


def scores_behind(folder, report, experiment, array="scores/0"):
    """Those of the first data set, seed and split, found by the report's record of its making."""
    made = json.loads((report / ".made_by.json").read_text())
    [settings] = made["results"].values()
    data = settings["datasets"][0]
    name, index, key = data["scores"][data["cells"].index(experiment)][0].split("/")
    with storage.Archive(folder / made["inputs"][name][int(index)], "scores") as archive:
        return archive[f"{key}/{array}"]
