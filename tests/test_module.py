import subprocess
import sys

from helpers import read_csv
from project import SMALL

SNAKEFILE = """
from actionwords.home import HOME

configfile: "s.yaml"

module actionwords:
    snakefile: HOME / "Snakefile"
    config: config

use rule * from actionwords as actionwords_*

rule mine:
    default_target: True
    input: "reports/s/experiments.csv"
    output: "copy.csv"
    shell: "cp {input} {output}"
"""


def test_another_workflow_can_import_ours(project, built):
    (project.folder / "Snakefile").write_text(SNAKEFILE)
    project.study(experiments={"e": {**SMALL, "C": 99}})
    result = subprocess.run(
        [sys.executable, "-m", "snakemake", "-c2"],
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr[-3000:]
    assert "actionwords_classify" in result.stderr
    assert read_csv(project.folder / "copy.csv")[0] == built.report()[0]
