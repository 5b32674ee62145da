rule pca:
    """A channel's PCA and whitening, from a sample of the vocabulary pool."""
    input:
        jobs.inputs("pca"),
    output:
        "results/pca/{job}.npz",
    log:
        "results/logs/pca/{job}.log",
    benchmark:
        "results/benchmarks/pca/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("pca"),
        runtime=jobs.runtime("pca", least=240),
    params:
        command=jobs.command("pca"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
