rule classify:
    """One-vs-rest SVMs for each fold, and the test videos' scores."""
    input:
        jobs.inputs("classify"),
    output:
        "results/classify/{job}.npz",
    log:
        "results/logs/classify/{job}.log",
    benchmark:
        "results/benchmarks/classify/{job}.tsv"
    priority: 1  # frees the temporary Gram matrices
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("classify"),
        runtime=jobs.runtime("classify", least=720),
    params:
        command=jobs.command("classify"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
