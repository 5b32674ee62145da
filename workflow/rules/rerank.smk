rule rerank:
    """Scores after multi-class iterative re-ranking, or after rank-score fusion."""
    input:
        jobs.inputs("rerank"),
    output:
        "results/rerank/{job}.npz",
    log:
        "results/logs/rerank/{job}.log",
    benchmark:
        "results/benchmarks/rerank/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("rerank"),
        runtime=30,
    params:
        command=jobs.command("rerank"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
