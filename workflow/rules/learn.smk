rule learn:
    """A descriptor fitted on that sample, such as a ConvISA network."""
    input:
        jobs.inputs("learn"),
    output:
        "results/learn/{job}.npz",
    log:
        "results/logs/learn/{job}.log",
    benchmark:
        "results/benchmarks/learn/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("learn"),
        runtime=jobs.runtime("learn", least=480),
    params:
        command=jobs.command("learn"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
