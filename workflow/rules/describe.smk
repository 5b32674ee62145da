rule describe:
    """Learned descriptors of a shard of videos. A target's networks share one pass."""
    input:
        jobs.inputs("describe"),
    output:
        "results/describe/{job}.npz",
    log:
        "results/logs/describe/{job}.log",
    benchmark:
        "results/benchmarks/describe/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("describe"),
        runtime=jobs.runtime("describe", least=1440),
    params:
        command=jobs.command("describe"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
