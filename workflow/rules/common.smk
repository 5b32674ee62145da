# Every file under results/ is named `{name}-{key}`, and its key is a digest of what it holds.
# The plan knows the job behind each key. These functions of wildcards ask it for that job's input
# files, settings and resources. docs/development.md explains the keys.

from actionwords.figures.names import PAPERS
from actionwords.home import HOME, PACKAGE
from actionwords.runs.adapter import Adapter

adapter = Adapter(workflow, config)
study = adapter.study
needs, settings = adapter.needs, adapter.settings
memory, runtime = adapter.memory, adapter.runtime
usable_cores, all_cores = adapter.threads, adapter.all_cores
STAGE = adapter.launcher


wildcard_constraints:
    name=r"[^/=]+",
    other=r"[^/=]+",
    key=r"[0-9a-f]{16}",


def files_of(goals):
    """List the files that some targets or models have under reports/."""
    return [file for goal in goals for file in study.files(goal)]


def manifests(goal):
    """Make the input function that lists the manifests a goal needs. The goal may hold wildcards."""
    return lambda wildcards: adapter.manifests(goal.format(**wildcards))


def built(goal):
    """Make the input function that names the result with a goal's files. It may hold wildcards."""
    return lambda wildcards: adapter.built(goal.format(**wildcards), checkpoints)


def reported(target):
    """List a target's files, and mark them for Snakemake's own report. The page is not marked."""
    if target.name == "index":
        return study.files("index")
    category = PAPERS.get(target.name.split("_")[0], "Summary")
    caption = str(HOME / "workflow/report/target.rst")
    labels = [{"file": name, "shows": target.title} for name in target.file_names]
    files = zip(study.files(target.name), labels)
    return [report(file, caption, category, labels=label) for file, label in files]


onstart:
    adapter.start()


onsuccess:
    adapter.finish()


onerror:
    adapter.finish()
