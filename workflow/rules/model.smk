import re


rule model:
    """An experiment's classifier, trained on all of a data set's videos."""
    input:
        job=jobs.request,
        manifests=jobs.manifests,
        results=jobs.results(checkpoints),
    output:
        f"{jobs.reports}/models/{{model}}.npz",
    log:
        f"results/logs/model/{jobs.study.name}/{{model}}.log",
    benchmark:
        f"results/benchmarks/model/{jobs.study.name}/{{model}}.tsv"
    wildcard_constraints:
        model="|".join(map(re.escape, jobs.study.models)),
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.final_memory,
        runtime=240,
    params:
        launcher=jobs.launcher,
    shell:
        "{params.launcher} {input.job:q} {output:q} 2>{log:q}"
