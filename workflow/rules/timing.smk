rule timing:
    """How long encoders take. On one machine it claims every core, so that no job disturbs it."""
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
    threads: workflow.cores if jobs.local else 1
    resources:
        mem_mb=jobs.memory("timing"),
        runtime=jobs.runtime("timing", least=240),
    params:
        command=jobs.command("timing"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
