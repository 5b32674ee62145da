checkpoint download:
    """Fetch or find a data set's videos, check them, and write its manifest and folds."""
    output:
        "results/download/{name}-{key}.json",
    log:
        "results/logs/download/{name}-{key}.log",
    conda:
        "../../envs/download.yaml"
    threads: usable_cores
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} download --threads {threads}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule extract:
    """Extract one source's features from a shard of videos."""
    input:
        manifests=needs("manifests"),
    output:
        shard="results/extract/{name}-{key}.npz",
    log:
        "results/logs/extract/{name}-{key}.log",
    conda:
        "../../envs/features.yaml"
    threads: usable_cores
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} extract --manifests {input.manifests:q}"
        " --threads {threads} -o {output.shard:q} --log {log:q} --settings - <<< {params.settings:q}"


# Two sources share one decoding of the videos. iDT and DT also share their first optical flow.
use rule extract as extract_pair with:
    output:
        shard="results/extract/{name}-with={other}-{key}.npz",
        second_shard="results/extract/{other}-from={name}-{key}.npz",
    log:
        "results/logs/extract/{name}-with={other}-{key}.log",


rule network:
    """Run a pretrained image or video network on videos, and store its feature vectors."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
    output:
        "results/network/{name}-{key}.npz",
    log:
        "results/logs/network/{name}-{key}.log",
    conda:
        "../../envs/network.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=720),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} network --manifests {input.manifests:q} --features {input.features:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule sample:
    """Cut a random sample of video volumes along the trajectories of the training videos."""
    input:
        manifests=needs("manifests"),
        features=needs("features"),
    output:
        "results/sample/{name}-{key}.npz",
    log:
        "results/logs/sample/{name}-{key}.log",
    conda:
        "../../envs/features.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=240),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} sample --manifests {input.manifests:q} --features {input.features:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule learn:
    """Fit a descriptor, such as a ConvISA network, on the sampled volumes."""
    input:
        volumes=needs("volumes"),
    output:
        "results/learn/{name}-{key}.npz",
    log:
        "results/logs/learn/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=480),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} learn --volumes {input.volumes:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule describe:
    """Compute the learned descriptors of a shard of videos. All networks share one tracking pass."""
    input:
        manifests=needs("manifests"),
        networks=needs("networks"),
    output:
        "results/describe/{name}-{key}.npz",
    log:
        "results/logs/describe/{name}-{key}.log",
    conda:
        "../../envs/learn.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=1440),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} describe --manifests {input.manifests:q} --networks {input.networks:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"
