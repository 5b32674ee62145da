rule codebook:
    """k-means, a Gaussian mixture or a dictionary, from the same sample."""
    input:
        jobs.inputs("codebook"),
    output:
        "results/codebook/{job}.npz",
    log:
        "results/logs/codebook/{job}.log",
    benchmark:
        "results/benchmarks/codebook/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("codebook"),
        runtime=jobs.runtime("codebook", least=120),
    params:
        command=jobs.command("codebook"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
