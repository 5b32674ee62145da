rule encode:
    """Each video's pooled statistics, for one codebook and one family of encoders."""
    input:
        jobs.inputs("encode"),
    output:
        "results/encode/{job}.npz",
    log:
        "results/logs/encode/{job}.log",
    benchmark:
        "results/benchmarks/encode/{job}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=jobs.memory("encode"),
        runtime=jobs.runtime("encode", least=720),
    params:
        command=jobs.command("encode"),
    shell:
        "{params.command} {output:q} 2>{log:q}"
