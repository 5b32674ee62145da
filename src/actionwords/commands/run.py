"""The command `actionwords run`: Snakemake, on our workflow."""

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


#: Snakemake's options that only shape a run on this machine. With any other, it speaks for itself.
PLAIN = {
    *CONFIGFILE,
    *ASSIGNMENTS,
    *("--cores", "-c", "--jobs", "-j", "--directory", "-d", "--keep-going", "-k"),
    *("--forcerun", "-R", "--forceall", "-F", "--sdm", "--conda-prefix"),
}
SHOW_JOBS = "--show-jobs"
SNAKEMAKE = (sys.executable, "-m", "snakemake", f"--snakefile={HOME / 'Snakefile'}")


def run(arguments: Sequence[str]) -> None:
    """Run Snakemake. Our default profile asks for all cores."""
    command = list(SNAKEMAKE)
    options = {
        re.sub(r"=.*|(?<=^-\w)(\d+|all)$", "", each) for each in arguments if each[:1] == "-"
    }
    # Alone, --report would pack whatever lies under reports/, even if the study has changed since.
    command += ["--report-after-run"] * ("--report" in options)
    command += checked([each for each in arguments if each != SHOW_JOBS])
    if options - PLAIN:
        os.execv(sys.executable, command)
    if "prune" not in arguments:
        follow(command)
        return
    # It asks a question, and so keeps the terminal.
    pruned = subprocess.run(command, stderr=PIPE, text=True, errors="backslashreplace")
    if pruned.returncode:
        sys.exit(_cause(pruned.stderr) or pruned.returncode)


def follow(command: Sequence[str]) -> None:
    """Run Snakemake behind our own display, and exit as it does if it fails."""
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
    """Our own error, or else the end of what Snakemake said, without the commands of jobs."""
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
