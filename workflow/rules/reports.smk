rule report:
    """Draw one target's table or figure, and write its files into a folder."""
    input:
        manifests=needs("manifests"),
        scores=needs("scores"),
        networks=needs("networks"),
        exhibits=needs("exhibits"),
    output:
        directory("results/report/{name}-{key}"),
    log:
        "results/logs/report/{name}-{key}.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=60),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} report --manifests {input.manifests:q} --scores {input.scores:q}"
        " --networks {input.networks:q} --exhibits {input.exhibits:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"


rule page:
    """Write index.html, the web page that shows the study's targets."""
    input:
        manifests=needs("manifests"),
        scores=needs("scores"),
        reports=needs("reports"),
    output:
        directory("results/page/{name}-{key}"),
    log:
        "results/logs/page/{name}-{key}.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=memory,
        runtime=runtime(least=60),
    params:
        stage=STAGE,
        settings=settings,
    shell:
        "{params.stage} page --manifests {input.manifests:q} --scores {input.scores:q}"
        " --reports {input.reports:q}"
        " -o {output:q} --log {log:q} --settings - <<< {params.settings:q}"
