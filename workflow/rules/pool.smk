rule pool:
    """Normalised vectors, as one Gram matrix for each channel of a batch of cells."""
    input:
        jobs.inputs("pool"),
    output:
        temp("results/pool/{job}.npz"),
    log:
        "results/logs/pool/{job}.log",
    benchmark:
        "results/benchmarks/pool/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("pool"),
        runtime=jobs.runtime("pool", least=240),
    params:
        command=jobs.command("pool"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
