rule prune:
    """Delete the results that this study does not use. It asks first."""
    log:
        "results/logs/prune.log",
    localrule: True
    conda:
        "../../envs/features.yaml"
    params:
        command=jobs.pruning,
    shell:
        "{params.command} results 2>{log:q}"
