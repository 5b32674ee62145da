"""The command `actionwords run`: Snakemake, on our workflow."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from actionwords.home import HOME
from actionwords.study.files import read_file

CONFIGFILE = ("--configfile", "--configfiles")
ASSIGNMENTS = ("--config", "-C", "--resources", "--res", "--set-resources", "--set-threads")


def run(arguments: Sequence[str]) -> None:
    """Become Snakemake. Our default profile asks for all cores."""
    command = [sys.executable, "-m", "snakemake", f"--snakefile={HOME / 'Snakefile'}"]
    # Alone, --report would pack whatever lies under reports/, even if the study has changed since.
    if any(argument.split("=")[0] == "--report" for argument in arguments):
        command.append("--report-after-run")
    os.execv(sys.executable, [*command, *checked(arguments)])


def checked(arguments: Sequence[str]) -> list[str]:
    """Snakemake's arguments, once the study's files are known to be readable.

    Targets come first, since an option that takes several values would swallow them.
    """
    targets: list[str] = []
    others: list[str] = []
    option, values = "", 0
    for argument in arguments:
        value, target = argument, False
        if argument.startswith("-"):
            option, _, value = argument.partition("=")
            values = 0
        elif values and option in CONFIGFILE:
            file = Path(argument)
            target = file.suffix not in (".yaml", ".yml", ".json") and (
                not file.is_file() or "reports" in file.parts
            )
        elif values and option in ASSIGNMENTS:
            target = "=" not in argument
        if value and option in CONFIGFILE and not target:
            read_file(value)
        values += bool(value)
        (targets if target else others).append(argument)
    # Snakemake wants its targets side by side.
    leading = next((i for i, each in enumerate(others) if each.startswith("-")), len(others))
    return [*others[:leading], *targets, *others[leading:]]
