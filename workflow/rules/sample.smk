rule sample:
    """A seeded sample of volumes from a vocabulary pool."""
    input:
        jobs.inputs("sample"),
    output:
        "results/sample/{job}.npz",
    log:
        "results/logs/sample/{job}.log",
    benchmark:
        "results/benchmarks/sample/{job}.tsv"
    conda:
        "../../envs/features.yaml"
    resources:
        mem_mb=jobs.memory("sample"),
        runtime=jobs.runtime("sample", least=240),
    params:
        command=jobs.command("sample"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
