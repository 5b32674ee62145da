rule axes:
    """Fit the principal axes that make the vectors of recordings' windows compact."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        codebooks=needs("codebooks"),
        centres=needs("centres"),
    output:
        "results/axes/{name}-{key}.npz",
    log:
        "results/logs/axes/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=120),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} axes --manifests {input.manifests:q} --features {input.features:q}"
        " --codebooks {input.codebooks:q} --centres {input.centres:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule indexing:
    """Store a compact vector for each time step of some recordings. No label has a part in it."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        codebooks=needs("codebooks"),
        centres=needs("centres"),
        axes=needs("axes"),
    output:
        "results/indexing/{name}-{key}.npz",
    log:
        "results/logs/indexing/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} indexing --manifests {input.manifests:q} --features {input.features:q}"
        " --codebooks {input.codebooks:q} --centres {input.centres:q} --axes {input.axes:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule detect:
    """Train a detector for each fold, and find the bouts in the fold's test recordings."""
    input:
        manifests=needs("manifests"),
        indexes=needs("indexes"),
    output:
        "results/detect/{name}-{key}.npz",
    log:
        "results/logs/detect/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} detect --manifests {input.manifests:q} --indexes {input.indexes:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule detector:
    """Train an experiment's detector on all of a data set's recordings."""
    input:
        manifests=needs("manifests"),
        indexes=needs("indexes"),
        codebooks=needs("codebooks"),
        centres=needs("centres"),
        axes=needs("axes"),
    output:
        "results/detector/{name}-{key}.npz",
    log:
        "results/logs/detector/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} detector --manifests {input.manifests:q} --indexes {input.indexes:q}"
        " --codebooks {input.codebooks:q} --centres {input.centres:q} --axes {input.axes:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"
