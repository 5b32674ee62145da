from actionwords.study.target import CLAIMS, DRAWING, EXPERIMENTS, PAGE, PLOT, TABLE


rule report:
    """A target's files: here the study's experiments."""
    input:
        job=jobs.request,
        manifests=jobs.manifests,
        results=jobs.results(checkpoints),
    output:
        jobs.reported(EXPERIMENTS),
    log:
        f"results/logs/report/{jobs.study.name}/{{target}}.log",
    benchmark:
        f"results/benchmarks/report/{jobs.study.name}/{{target}}.tsv"
    wildcard_constraints:
        target=jobs.having(EXPERIMENTS),
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=jobs.final_memory,
        runtime=60,
    params:
        launcher=jobs.launcher,
        title=jobs.title,
    shell:
        "{params.launcher} {input.job:q} {output:q} 2>{log:q}"


use rule report as report_table with:
    output:
        jobs.reported(TABLE),
    wildcard_constraints:
        target=jobs.having(TABLE),


use rule report as report_plot with:
    output:
        jobs.reported(PLOT),
    wildcard_constraints:
        target=jobs.having(PLOT),


use rule report as report_drawing with:
    output:
        jobs.reported(DRAWING),
    wildcard_constraints:
        target=jobs.having(DRAWING),


use rule report as report_claims with:
    output:
        jobs.reported(CLAIMS),
    wildcard_constraints:
        target=jobs.having(CLAIMS),


# Away from its figures, the page would be of no use in Snakemake's report.
use rule report as report_page with:
    output:
        jobs.patterns(PAGE),
    wildcard_constraints:
        target=jobs.having(PAGE),


# A target's name, or a paper's, asks for its files.
for name, goals in jobs.study.groups.items():

    rule:
        name:
            name
        input:
            jobs.files(goals),
