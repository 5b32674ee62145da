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
    name=r"[^/]+",
    key=r"[0-9a-f]{16}",


def files_of(goals):
    """Those that some targets or models have under reports/."""
    return [file for goal in goals for file in study.files(goal)]


def manifests(goal):
    """Of the data sets that a target needs. The goal may hold wildcards."""
    return lambda wildcards: adapter.manifests(goal.format(**wildcards))


def built(goal):
    """The keyed result that holds a target's files. The goal may hold wildcards."""
    return lambda wildcards: adapter.built(goal.format(**wildcards), checkpoints)


def reported(target):
    """A target's files, marked for Snakemake's own report, in which the page would be of no use."""
    if target.name == "index":
        return study.files("index")
    category = PAPERS.get(target.name.split("_")[0], "Summary")
    caption = str(HOME / "workflow/report/target.rst")
    labels = [{"file": name, "shows": target.title} for name in target.file_names]
    files = zip(study.files(target.name), labels)
    return [report(file, caption, category, labels=each) for file, each in files]


onstart:
    adapter.start()


onsuccess:
    adapter.finish()


onerror:
    adapter.finish()
