from actionwords.study.target import DRAWING, EXPERIMENTS, PLOT, TABLE


rule report:
    """A target's files: here the study's experiments."""
    input:
        job=jobs.request,
        manifests=jobs.manifests,
        results=jobs.results(checkpoints),
    output:
        jobs.patterns(EXPERIMENTS),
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
    shell:
        "{params.launcher} {input.job:q} {output:q} 2>{log:q}"


use rule report as report_table with:
    output:
        jobs.patterns(TABLE),
    wildcard_constraints:
        target=jobs.having(TABLE),


use rule report as report_plot with:
    output:
        jobs.patterns(PLOT),
    wildcard_constraints:
        target=jobs.having(PLOT),


use rule report as report_drawing with:
    output:
        jobs.patterns(DRAWING),
    wildcard_constraints:
        target=jobs.having(DRAWING),


# A target's name, or a paper's, asks for its files.
for name, targets in jobs.study.groups.items():

    rule:
        name:
            name
        input:
            jobs.files(targets),
