rule pca:
    """Fit a channel's PCA and whitening on a sample of the training videos' descriptors."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        networks=needs("networks"),
    output:
        "results/pca/{name}-{key}.npz",
    log:
        "results/logs/pca/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} pca --manifests {input.manifests:q} --features {input.features:q}"
        " --networks {input.networks:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule codebook:
    """Fit k-means, a Gaussian mixture or a dictionary on the sample that the rule pca projected."""
    input:
        projection=needs("projection"),
    output:
        "results/codebook/{name}-{key}.npz",
    log:
        "results/logs/codebook/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=120),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} codebook --projection {input.projection:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule encode:
    """Encode each video's descriptors, and pool the codes. One pass serves several codebooks."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        networks=needs("networks"),
        codebooks=needs("codebooks"),
    output:
        "results/encode/{name}-{key}.npz",
    log:
        "results/logs/encode/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} encode --manifests {input.manifests:q} --features {input.features:q}"
        " --networks {input.networks:q} --codebooks {input.codebooks:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule centre:
    """Compute the mean embedding of the training videos, for a network or a table of vectors."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
    output:
        "results/centre/{name}-{key}.npz",
    log:
        "results/logs/centre/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=60),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} centre --manifests {input.manifests:q} --features {input.features:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule average:
    """Average each video's embeddings, and subtract the training videos' mean from them."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        centres=needs("centres"),
    output:
        "results/average/{name}-{key}.npz",
    log:
        "results/logs/average/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=60),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} average --manifests {input.manifests:q} --features {input.features:q}"
        " --centres {input.centres:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule timing:
    """Measure how long encoders take. On one machine it claims every core, so no job disturbs it."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
        networks=needs("networks"),
        codebooks=needs("codebooks"),
    output:
        "results/timing/{name}-{key}.npz",
    log:
        "results/logs/timing/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    threads: all_cores
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} timing --manifests {input.manifests:q} --features {input.features:q}"
        " --networks {input.networks:q} --codebooks {input.codebooks:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"
