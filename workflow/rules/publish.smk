# The rules that users name. They copy keyed results to fixed names under reports/.

import re
from pathlib import Path

for target in study.targets.values():

    rule:
        name:
            target.name
        input:
            manifests=manifests(target.name),
            folder=built(target.name),
            others=ancient(
                files_of(goal for goal in study.groups[target.name] if goal != target.name)
            ),
        output:
            reported(target),
        log:
            f"results/logs/publish/{study.name}/{target.name}.log",
        localrule: True
        conda:
            "../../envs/features.yaml"
        params:
            title=target.title,
            to=lambda wildcards, output: Path(output[0]).parent,
        shell:
            "cp {input.folder:q}/* {params.to:q} 2>{log:q}"


rule publish:
    """Copy a model, or the vectors of a data set's videos, to its place under reports/."""
    input:
        manifests=manifests("{folder}/{experiment}"),
        file=built("{folder}/{experiment}"),
    output:
        f"reports/{study.name}/{{folder}}/{{experiment}}.npz",
    log:
        f"results/logs/publish/{study.name}/{{folder}}/{{experiment}}.log",
    wildcard_constraints:
        folder="models|vectors",
        experiment="|".join(map(re.escape, study.models)),
    localrule: True
    conda:
        "../../envs/features.yaml"
    shell:
        "cp {input.file:q} {output:q} 2>{log:q}"


for group in ("peng", "lan", "models", "vectors"):

    rule:
        name:
            group
        input:
            files_of(study.groups[group]),


rule prune:
    """Delete the results that no study in this working directory uses, after asking the user."""
    log:
        "results/logs/prune.log",
    localrule: True
    conda:
        "../../envs/features.yaml"
    params:
        python=adapter.python,
        script=PACKAGE / "commands/prune.py",
        unused=adapter.unused,
    shell:
        "{params.python:q} -P {params.script:q} {params.unused:q} 2>{log:q}"
