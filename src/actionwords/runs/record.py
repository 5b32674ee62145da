"""The record of which results a study (a user's configuration) uses, and which reports it wrote.

results/index/<study>.json is read by `plan` and `prune`. The CSV file beside it is for people.
"""

import csv
import filecmp
import io
import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from actionwords.errors import InputError
from actionwords.plan.plan import Plan
from actionwords.plan.result import Result, upstream
from actionwords.plan.schedule import Schedule
from actionwords.stages.settings import Report
from actionwords.stages.upgrade import is_old_model
from actionwords.study.study import Study
from actionwords.support.storage import read_json, write_json, write_text
from actionwords.support.wording import counted

FOLDER = Path("results/index")
COLUMNS = ("target", "dataset", "experiment", "seed", "stage", "file")


def is_published(study: Study, goal: str, built: str) -> bool:
    """Tell whether an output's files under reports/ equal their originals at the path `built`."""
    files = list(map(Path, study.files(goal)))
    sources = [Path(built, file.name) if Path(built).is_dir() else Path(built) for file in files]
    pairs = zip(files, sources, strict=True)
    return all(a.exists() and b.exists() and filecmp.cmp(a, b, shallow=False) for a, b in pairs)


class Record:
    """The record of what one study (a user's configuration) has built in this working directory.

    It raises InputError if another configuration file already uses the study's name here.

    Attributes:
        stored: the record as a dict. `owner` is the configuration file, `running` the Unix time at
            which an unfinished run began, and `videos` each data set's videos. `goals` gives each
            output's digest (`key`), its files under reports/ (`published`), the files it was
            computed from (`index`), and the stage, name and settings of each of those (`results`).
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self.study = plan, plan.study
        self._file = FOLDER / f"{plan.study.name}.json"
        self._reports = Path("reports", plan.study.name)
        owner = os.path.relpath(file) if (file := plan.study.origin.owner) else ""
        self.stored: dict[str, Any] = {"owner": owner, "running": None, "videos": {}, "goals": {}}
        if self._file.exists():
            self.stored = read_json(self._file)
        other, in_use = self.stored["owner"], self._reports.exists() or self.stored["running"]
        there = not other or os.path.exists(other)
        if in_use and there and os.path.realpath(other) != os.path.realpath(owner):
            raise InputError(
                f"{self._reports}/ belongs to {other or 'the demo'}. Give {owner or 'the demo'} a "
                "name of its own by setting `study: NAME`, or remove that folder of reports."
            )
        self.stored["owner"] = owner

    def lags(self, asked: Collection[str]) -> bool:
        """Tell whether `finish` must run, to update this record or move old files from reports/."""
        known = {goal: entry["key"] for goal, entry in self.stored["goals"].items()}
        now = {goal: final.key for goal, final in self.plan.possible(asked).items()}
        return bool(self.stored["running"] or now.items() - known.items() or self._outdated())

    def start(self) -> None:
        """Record that the study is running, so that `prune` spares files written from now on."""
        self.stored["running"] = self.stored["running"] or time.time() - 1
        write_json(self._file, self.stored)

    def finish(self, asked: Collection[str]) -> None:
        """Move outdated files out of the study's reports, and record what is there now."""
        study, goals, schedule = self.study, self.stored["goals"], Schedule()
        if outdated := self._outdated():
            away = Path("results/outdated", study.name, time.strftime("%Y%m%d-%H%M%S"))
            for file in outdated:
                os.renames(file, away / file.relative_to(self._reports))
            files = counted(len(outdated), "outdated file")
            print(f"Moved {files} from {self._reports}/ to {away}/.")
        for goal in goals.keys() - set(study.goals):
            del goals[goal]
        for goal, final in self.plan.possible({*asked, *goals, *self._present()}).items():
            entry = goals.setdefault(goal, {"key": final.key, "index": [], "results": []})
            index, entry["published"] = list(_index(goal, final, schedule)), study.files(goal)
            if (built := schedule.finished(final)) and is_published(study, goal, built):
                results = [
                    [result.stage, result.name, result.keyed] for result in upstream([final])
                ]
                entry |= {"key": final.key, "index": [], "results": results * (goal != "index")}
                entry["results"] = entry["results"] or results[:1]
                for name in self.plan.downloads(goal):
                    self.stored["videos"][name] = videos_of(self.plan, name)
            entry["index"] = sorted({*map(tuple, entry["index"]), *index})
        self.stored["running"] = None
        write_json(self._file, self.stored)
        rows = (row for goal in study.goals if goal in goals for row in goals[goal]["index"])
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows([COLUMNS, *rows])
        write_text(self._file.with_suffix(".csv"), text.getvalue())

    def _present(self) -> list[str]:
        return [
            goal for goal in self.study.goals if any(map(os.path.exists, self.study.files(goal)))
        ]

    def _outdated(self) -> list[Path]:
        """List the files under reports/ that the current configuration would no longer produce."""
        study, goals, schedule = self.study, self.stored["goals"], Schedule()
        files = [
            file for goal in goals.keys() - set(study.goals) for file in goals[goal]["published"]
        ]
        finals = self.plan.possible(present := self._present())
        for goal in present:
            built = goal in finals and schedule.finished(finals[goal])
            if not (built and is_published(study, goal, built)):
                # A model that has no result behind it stays until its key changes.
                key = goal in finals and finals[goal].key
                same = goals.get(goal, {"key": key})["key"] == key
                if not (same and is_old_model(study.files(goal)[0])):
                    files += study.files(goal)
        return [Path(file) for file in files if os.path.exists(file)]


def videos_of(plan: Plan, dataset: str) -> dict[str, list[Any]]:
    """Map video names to [content digest, labels, group (e.g. subject), role in each split]."""
    videos = plan.checked(dataset).manifest.videos
    return {video.id: [video.key, video.labels, video.group, video.roles] for video in videos}


def _index(goal: str, final: Result, schedule: Schedule) -> Iterator[tuple[str, ...]]:
    """Yield (output's name, data set, experiment, seed, stage, file) for each file it used."""
    cells: list[tuple[tuple[str, ...], Any]] = []
    if isinstance(report := final.settings, Report):
        for scored in report.datasets:
            for name, results in zip(scored.cells, scored.scores, strict=False):
                labels = ((scored.name, name, str(seed)) for seed in report.seeds)
                cells += zip(labels, results, strict=True)
    listed = {result for _, result in cells} | set(final.inputs if goal == "index" else ())
    roots = [(label, upstream([result])) for label, result in cells]
    for label, behind in (*roots, (("", "", ""), upstream([final], listed.__contains__))):
        for result in behind:
            if file := schedule.finished(result):
                yield goal, *label, result.stage, file
