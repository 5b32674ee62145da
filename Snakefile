from snakemake.utils import min_version

from actionwords.study.workflow import Jobs

min_version("9.27")

jobs = Jobs(workflow, config)


report: "workflow/report/workflow.rst"


include: "workflow/rules/scheduler.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/extract.smk"
include: "workflow/rules/sample.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/describe.smk"
include: "workflow/rules/pca.smk"
include: "workflow/rules/codebook.smk"
include: "workflow/rules/encode.smk"
include: "workflow/rules/pool.smk"
include: "workflow/rules/fuse.smk"
include: "workflow/rules/classify.smk"
include: "workflow/rules/rerank.smk"
include: "workflow/rules/timing.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/prune.smk"


rule all:
    default_target: True
    input:
        jobs.files([*jobs.study.shown, "index"]),
