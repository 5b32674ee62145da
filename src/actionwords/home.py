"""Where the workflow's own files lie: inside the package if installed, else in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
HOME = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]
