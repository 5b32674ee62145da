rule detect:
    """Detectors for each fold, and the bouts that they find in its test recordings."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        codebooks=needs("codebooks"),
    output:
        "results/detect/{name}-{key}.npz",
    log:
        "results/logs/detect/{name}-{key}.log",
    benchmark:
        "results/benchmarks/detect/{name}-{key}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} detect --manifests {input.manifests:q} --features {input.features:q}"
        " --codebooks {input.codebooks:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule detector:
    """An experiment's detector, trained on all of a data set's recordings."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        codebooks=needs("codebooks"),
    output:
        "results/detector/{name}-{key}.npz",
    log:
        "results/logs/detector/{name}-{key}.log",
    benchmark:
        "results/benchmarks/detector/{name}-{key}.tsv"
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} detector --manifests {input.manifests:q} --features {input.features:q}"
        " --codebooks {input.codebooks:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"
