rule fuse:
    """The sums of Gram matrices that a batch's SVMs see."""
    input:
        jobs.inputs("fuse"),
    output:
        temp("results/fuse/{job}.npz"),
    log:
        "results/logs/fuse/{job}.log",
    benchmark:
        "results/benchmarks/fuse/{job}.tsv"
    priority: 1  # frees the temporary Gram matrices
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("fuse"),
        runtime=jobs.runtime("fuse", least=60),
    params:
        command=jobs.command("fuse"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
