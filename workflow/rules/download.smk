checkpoint download:
    """Fetch or find a data set's videos, check them, and write its manifest and folds."""
    input:
        jobs.summons,
    output:
        "results/download/{job}.json",
    log:
        "results/logs/download/{job}.log",
    benchmark:
        "results/benchmarks/download/{job}.tsv"
    conda:
        "../../envs/download.yaml"
    resources:
        mem_mb=jobs.memory("download"),
        runtime=720,
    params:
        command=jobs.command("download"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
