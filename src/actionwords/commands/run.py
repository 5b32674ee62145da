"""The command `actionwords run`, which builds the tables, figures and models of a configuration.

It starts Snakemake on this package's workflow, shows the progress, and reports the cause of a
failure.
"""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile

from actionwords.commands.terminal import Terminal
from actionwords.home import HOME
from actionwords.study.files import read_file
from actionwords.support.events import LISTENING

CONFIGFILE = ("--configfile", "--configfiles")
ASSIGNMENTS = ("--config", "-C", "--resources", "--res", "--set-resources", "--set-threads")


#: Snakemake's options that only shape a run on this machine. With any other option, the user sees
#: Snakemake's own output in place of our display of progress.
PLAIN = {
    *CONFIGFILE,
    *ASSIGNMENTS,
    *("--cores", "-c", "--jobs", "-j", "--directory", "-d", "--keep-going", "-k"),
    *("--forcerun", "-R", "--forceall", "-F", "--sdm", "--conda-prefix"),
}
SHOW_JOBS = "--show-jobs"
SNAKEMAKE = (sys.executable, "-m", "snakemake", f"--snakefile={HOME / 'Snakefile'}")


def run(arguments: Sequence[str]) -> None:
    """Run the workflow with Snakemake's arguments. By default, all cores are used."""
    command = list(SNAKEMAKE)
    options = {
        re.sub(r"=.*|(?<=^-\w)(\d+|all)$", "", word) for word in arguments if word[:1] == "-"
    }
    # Alone, --report would pack whatever lies under reports/, even if the study has changed since.
    command += ["--report-after-run"] * ("--report" in options)
    command += checked([word for word in arguments if word != SHOW_JOBS])
    if options - PLAIN:
        os.execv(sys.executable, command)
    if "prune" not in arguments:
        follow(command)
        return
    # `prune` asks a question, so it needs the terminal's input and output.
    pruned = subprocess.run(command, stderr=PIPE, text=True, errors="backslashreplace")
    if pruned.returncode:
        sys.exit(_cause(pruned.stderr) or pruned.returncode)


def follow(command: Sequence[str]) -> None:
    """Run Snakemake and show its progress. If it fails, exit with the cause or with its status."""
    terminal, explained = Terminal(), False
    text = {"text": True, "errors": "backslashreplace"}
    with TemporaryFile("w+", errors="backslashreplace") as log:
        environment = {**os.environ, LISTENING: "1"}
        process = Popen(command, stdout=PIPE, stderr=log, env=environment, **text)  # type: ignore[call-overload]
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # Ctrl-C reaches Snakemake by itself
            signal.signal(
                signal.SIGINT, lambda *_: terminal.say("Stopping. Finished work is kept.")
            )
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        for line in process.stdout:
            if line.startswith(LISTENING):
                terminal.hear(**json.loads(line.removeprefix(LISTENING)))
            elif "%|" in line:  # a download's bar
                terminal.status(line.rstrip())
            elif line.strip() or explained:
                explained |= line.startswith("Error: ")
                terminal.say(line.rstrip())
        if not (status := process.wait()):
            terminal.conclude()
            return
        terminal.status("")
        log.seek(0)
        sys.exit(status if explained else _cause(log.read()) or status)


def _cause(log: str) -> str:
    """Find the cause of a failed run in Snakemake's output.

    The cause is an error message of ours if there is one. Otherwise it is the end of the output,
    without the long lines that hold the commands of jobs. It is empty if the user stopped the run.
    """
    if ours := re.search(
        r"^Error: (?!Directory cannot be locked).*", log, re.MULTILINE | re.DOTALL
    ):
        return ours[0].strip()
    if "Terminating processes on user request" in log:
        return ""
    failure = re.search(r"^(\w*(Exception|Error)\b|Traceback).*", log, re.MULTILINE | re.DOTALL)
    lines = [line for line in (failure[0] if failure else log).splitlines() if len(line) < 400]
    return "\n".join([*lines[-40:], f"Add {SHOW_JOBS} for all of Snakemake's output."])


def checked(arguments: Sequence[str]) -> list[str]:
    """Check that the configuration files can be read, and reorder Snakemake's arguments.

    The reordered list is returned. Targets (the outputs to build) are moved to the front, since an
    option that takes several values would swallow them.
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
    leading = next((i for i, word in enumerate(others) if word.startswith("-")), len(others))
    return [*others[:leading], *targets, *others[leading:]]
