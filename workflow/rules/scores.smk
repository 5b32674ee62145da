rule pool:
    """Normalise the videos' vectors, and compute a Gram matrix for each channel of some cells."""
    input:
        statistics=needs("statistics"),
    output:
        temp("results/pool/{name}-{key}.npz"),
    log:
        "results/logs/pool/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} pool --statistics {input.statistics:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule fuse:
    """Add up the Gram matrices of channels into the matrices that the classifiers see."""
    input:
        grams=needs("grams"),
    output:
        temp("results/fuse/{name}-{key}.npz"),
    log:
        "results/logs/fuse/{name}-{key}.log",
    priority: 1  # frees the temporary Gram matrices
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=60),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} fuse --grams {input.grams:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule classify:
    """Train one-vs-rest classifiers on each fold, and score the fold's test videos."""
    input:
        manifests=needs("manifests"),
        kernels=needs("kernels"),
    output:
        "results/classify/{name}-{key}.npz",
    log:
        "results/logs/classify/{name}-{key}.log",
    priority: 1  # frees the temporary Gram matrices
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} classify --manifests {input.manifests:q} --kernels {input.kernels:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule rerank:
    """Adjust the scores by multi-class iterative re-ranking, or by rank-score fusion."""
    input:
        scores=needs("scores"),
    output:
        "results/rerank/{name}-{key}.npz",
    log:
        "results/logs/rerank/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=60),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} rerank --scores {input.scores:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule model:
    """Train an experiment's classifier on all of a data set's clips, and write it as a model."""
    input:
        manifests=needs("manifests"),
        networks=needs("networks"),
        codebooks=needs("codebooks"),
        centres=needs("centres"),
        statistics=needs("statistics"),
    output:
        "results/model/{name}-{key}.npz",
    log:
        "results/logs/model/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} model --manifests {input.manifests:q} --networks {input.networks:q}"
        " --codebooks {input.codebooks:q} --centres {input.centres:q}"
        " --statistics {input.statistics:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule export:
    """Write every video's normalised vector to a file that other tools can read."""
    input:
        manifests=needs("manifests"),
        statistics=needs("statistics"),
    output:
        "results/export/{name}-{key}.npz",
    log:
        "results/logs/export/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} export --manifests {input.manifests:q} --statistics {input.statistics:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"
