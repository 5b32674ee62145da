"""A job, and the key that names its output."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from actionwords.components import source_file
from actionwords.digests import code_digest, digest, module_file
from actionwords.storage import write_text

RESULTS = "results"
#: Those that write under it, in the order of the work.
STAGES = (
    *("download", "extract", "sample", "learn", "describe", "pca", "codebook", "encode"),
    *("pool", "fuse", "classify", "rerank", "timing"),
)
Planned = TypeVar("Planned")


@dataclass(frozen=True, eq=False)
class Job:
    """One call of a stage.

    Attributes:
        name: for people; the key tells jobs apart.
        settings: arguments that decide the result. Inputs appear as their paths, with their keys.
        context: arguments that do not, such as where the videos lie today.
        contents: stands for the context in the key.
        uses: references to the code that the stage loads by name.
        memory: an upper estimate, in bytes.
        files: those that it writes under reports/, if it is a goal's last job.
    """

    stage: str
    dataset: str
    name: str
    settings: Mapping[str, Any]
    inputs: Iterable["Job"] = ()
    context: Mapping[str, Any] = field(default_factory=dict)
    contents: Any = None
    uses: Iterable[str] = ()
    memory: float = 0
    files: Sequence[str] = ()

    @cached_property
    def code(self) -> dict[str, str]:
        """Digests of the source files that it starts from."""
        files = [module_file(f"actionwords.stages.{self.stage}"), *map(source_file, self.uses)]
        return {str(file): code_digest(file) for file in files}

    @cached_property
    def stem(self) -> str:
        """Its data set, name and key."""
        key = digest(self.stage, self.settings, self.contents, sorted(self.code.values()))
        return f"{self.dataset}/{self.name}-{key[:12]}"

    @cached_property
    def output(self) -> str:
        """The file that it writes, or the first."""
        return self.files[0] if self.files else output_file(self.stage, self.stem)

    @cached_property
    def needs(self) -> dict[str, Any]:
        """The files that it waits for, and its memory."""
        inputs = [file for job in self.inputs for file in job.files or [job.output]]
        return {"inputs": inputs, "memory": self.memory}

    @property
    def file(self) -> Path:
        """Where its description lies."""
        return request_file(self.files) if self.files else job_file(self.stage, self.stem)

    @property
    def described(self) -> bool:
        """Whether that file is up to date."""
        return self.file.exists() and self.file.read_text() == self._description

    def describe(self) -> str:
        """Write the file that the stage reads, unless it is up to date, and give its path."""
        update_text(self.file, self._description)
        return str(self.file)

    @property
    def _description(self) -> str:
        arguments = {**self.settings, **self.context}
        return json.dumps(
            {"stage": self.stage, "arguments": arguments, "code": self.code, **self.needs}
        )


class Memo:
    """Plans each thing once, since hundreds of cells ask for the same."""

    def __init__(self) -> None:
        self._known: dict[str, Any] = {}

    def __call__(self, what: object, make: Callable[[], Planned]) -> Planned:
        if (key := digest(what)) not in self._known:
            self._known[key] = make()
        return cast(Planned, self._known[key])


def upstream(jobs: Iterable[Job], stop: Callable[[Job], bool] = lambda _: False) -> Iterator[Job]:
    """The jobs and all that they wait for, each once, up to those at which it should stop."""
    seen, waiting = set(), list(jobs)
    while waiting:
        if (job := waiting.pop()).output not in seen:
            seen.add(job.output)
            if not stop(job):
                waiting += job.inputs
                yield job


def output_file(stage: str, stem: str) -> str:
    """Where a job's result lies."""
    return f"{RESULTS}/{stage}/{stem}.{'json' if stage == 'download' else 'npz'}"


def job_file(stage: str, stem: str) -> Path:
    """Where a job's description lies."""
    return Path(RESULTS, "jobs", stage, f"{stem}.json")


def request_file(files: Sequence[str]) -> Path:
    """Where the description lies of the job that writes these files under reports/."""
    return job_file("report", Path(files[0]).relative_to("reports").with_suffix("").as_posix())


def update_text(path: Path, text: str) -> None:
    """Write a file only if that changes it."""
    if not (path.exists() and path.read_text() == text):
        write_text(path, text)
