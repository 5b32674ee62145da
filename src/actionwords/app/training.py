"""The train button: it runs the ordinary commands `train` and `detect`.

Each press gets a folder of its own, which also lists the commands. So every result can be rebuilt
without the app.
"""

import re
import shlex
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from actionwords.app.folder import RESULTS, Folder
from actionwords.app.labels import tables
from actionwords.app.labels.work import Recording, Work
from actionwords.app.process import Console
from actionwords.datasets.own.folders import OUTPUT_MARK
from actionwords.errors import InputError
from actionwords.support.storage import write_text
from actionwords.support.wording import first_few

#: The copy of the labels that `train` reads, so that labelling can go on meanwhile. It lies beside
#: events.csv, since the paths in it are relative.
TRAINED_EVENTS, STUDY = "events-trained.csv", "events-trained"
TRAINED_SHEET = "actionwords-sheet-trained.csv"
RUN_NAME = "[0-9][0-9][0-9][0-9]-*"
#: The results that the page links to, by their paths in the folder of one press.
LINKED = ("model.npz", "detected/*.csv", "detected/plots/*.png", "commands.txt")


class Training:
    """Runs the two commands on another thread, and says how far they have come.

    Attributes:
        state: "idle", "running", "done", "stopped" or "failed".
        step: the command that is running, or that ran last.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder, self.results = folder, folder.root / RESULTS
        self.state, self.step = "idle", ""
        self._console, self._lock = Console(self.results), threading.Lock()
        self._thread: threading.Thread | None = None
        self._stopping = False

    def start(self, work: Work, method: str, ignored: Sequence[str], unusable: set[str]) -> None:
        """Begin to train on the work as it is now, and then to detect in all recordings.

        Args:
            ignored: the classes to leave out.
            unusable: the ids of the recordings that cannot be read.
        """
        with self._lock:
            if self.state == "running":
                raise InputError("Training is running already. Wait until it ends, or stop it.")
            _check(work, ignored)
            usable = [
                listed
                for listed in work.recordings.values()
                if listed.id not in unusable and listed.path in self._folder.videos
            ]
            run = time.strftime("%Y-%m-%d-%H%M%S")
            commands = _commands(run, method, ignored, usable)
            self._write_inputs(run, work, usable, commands)
            self.state, self._stopping, self._console = "running", False, Console(self.results)
            self._thread = threading.Thread(target=self._run, args=(commands,), daemon=True)
            self._thread.start()

    def stop(self, wait: float = 0) -> None:
        """Stop the commands, and wait up to `wait` seconds for that. Finished work is kept."""
        self._stopping = True
        self._console.interrupt()
        if self._thread:
            self._thread.join(wait)

    def progress(self) -> dict[str, Any]:
        """Say briefly what is running, and what share of the present step is done if known."""
        line = self._console.progress
        percent = re.search(r"(\d+)%", line)
        share = int(percent[1]) / 100 if percent else None
        doing = re.sub(r"^\s*\[[# ]*\]\s*", "", line)
        return {"state": self.state, "step": self.step, "share": share, "doing": doing}

    def details(self, work: Work) -> dict[str, Any]:
        """Give the commands' output, and the files of the latest press that gave a model."""
        details: dict[str, Any] = {"log": list(self._console.lines), "latest": None}
        if models := sorted(self.results.glob(f"{RUN_NAME}/model.npz")):
            run = models[-1].parent
            files = [file for pattern in LINKED for file in sorted(run.glob(pattern))]
            files = [file for file in files if not file.name.endswith(".probabilities.csv")]
            report, used = self.results / "reports" / STUDY / "index.html", run / "labels-used.csv"
            details["latest"] = {
                "folder": str(run),
                "report": self._link(report) if report.exists() else None,
                "files": list(map(self._link, files)),
                "outdated": not used.exists()
                or used.read_bytes() != tables.events_text(work).encode(),
            }
        return details

    def _link(self, file: Path) -> str:
        return file.relative_to(self.results).as_posix()

    def _write_inputs(
        self, run: str, work: Work, usable: Sequence[Recording], commands: Sequence[Sequence[str]]
    ) -> None:
        (self.results / OUTPUT_MARK).mkdir(parents=True, exist_ok=True)
        events = tables.events_text(work)
        write_text(self._folder.root / TRAINED_EVENTS, events)
        write_text(self.results / run / "labels-used.csv", events)
        # `detect` wants a row for exactly the recordings that it is given.
        sheet = tables.sheet_text(Work().with_recordings(usable))
        write_text(self._folder.root / TRAINED_SHEET, sheet)
        write_text(self.results / run / "sheet-used.csv", sheet)
        lines = [
            f"# To build these results again, copy labels-used.csv to ../../{TRAINED_EVENTS} and",
            f"# sheet-used.csv to ../../{TRAINED_SHEET}, and run these commands in {RESULTS}/.",
            *(shlex.join(["actionwords", *command]) for command in commands),
        ]
        write_text(self.results / run / "commands.txt", "\n".join(lines) + "\n")

    def _run(self, commands: Sequence[Sequence[str]]) -> None:
        outcome = "failed"
        try:
            for command in commands:
                self.step = command[0]
                if self._stopping or self._console.run(command):
                    outcome = "stopped" if self._stopping else "failed"
                    return
            outcome = "done"
        except OSError as error:
            self._console.lines.append(f"Error: {error}")
        finally:
            self.state = outcome


def _check(work: Work, ignored: Sequence[str]) -> None:
    """Refuse to train without bouts, or if the subject of a labelled recording is unknown."""
    labelled = [listed for listed in work.recordings.values() if listed.rows]
    if not {row.label for listed in labelled for row in listed.rows} - {"", *ignored}:
        raise InputError("There is nothing to learn yet. Label some bouts of a class first.")
    lacking = [listed.name for listed in labelled if not listed.subject]
    if lacking and len(labelled) > 1:
        raise InputError(
            f"It is not known which subject {first_few(lacking, 3)} show. Name the subjects under "
            "Recordings. A detector must be tested on subjects that it has not learned from, or "
            "its scores will be too optimistic."
        )


def _commands(
    run: str, method: str, ignored: Sequence[str], usable: Sequence[Recording]
) -> list[list[str]]:
    """List the arguments of the two commands, with paths from the folder of results."""
    model, sheet = f"{run}/model.npz", f"../{TRAINED_SHEET}"
    videos = dict.fromkeys(f"../{listed.path}" for listed in usable)
    ignoring = [f"--ignore={name}" for name in ignored]
    return [
        ["train", f"../{TRAINED_EVENTS}", "--method", method, *ignoring, "-o", model],
        ["detect", model, *videos, "--sheet", sheet, "-o", f"{run}/detected"],
    ]
