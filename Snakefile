from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/encoding.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/recordings.smk"
include: "workflow/rules/reports.smk"
include: "workflow/rules/publish.smk"


rule all:
    default_target: True
    input:
        files_of(study.groups["index"]),
