rule timing:
    """How long encoders take. It claims every core, so that no other job disturbs it."""
    input:
        jobs.inputs("timing"),
    output:
        "results/timing/{job}.npz",
    log:
        "results/logs/timing/{job}.log",
    benchmark:
        "results/benchmarks/timing/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    threads: workflow.cores
    resources:
        mem_mb=jobs.memory("timing"),
        runtime=240,
    params:
        command=jobs.command("timing"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
