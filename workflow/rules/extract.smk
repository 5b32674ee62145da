rule extract:
    """Local features of a shard of videos."""
    output:
        "results/extract/{job}.npz",
    log:
        "results/logs/extract/{job}.log",
    benchmark:
        "results/benchmarks/extract/{job}.tsv"
    conda:
        "../../envs/features.yaml"
    resources:
        mem_mb=jobs.memory("extract"),
        runtime=jobs.runtime("extract", least=720),
    params:
        command=jobs.command("extract"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
