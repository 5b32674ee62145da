"""The folders that hold the package and the Snakemake workflow.

The workflow's files lie inside the package if it was installed, and otherwise in the checkout.
"""

from pathlib import Path

PACKAGE = Path(__file__).parent
HOME = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]
