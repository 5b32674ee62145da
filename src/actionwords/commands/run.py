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
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile

from actionwords.commands.terminal import Terminal
from actionwords.home import HOME
from actionwords.study.files import read_file
from actionwords.support.events import LISTENING
from actionwords.support.wording import counted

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
#: What Snakemake prints when the user stops a run, and when a job fails.
STOPPED = "Terminating processes on user request"
FAILED_JOB = re.compile(r"^Error in rule \w+:\n(?:    .*\n)*?    jobid: (\d+)", re.MULTILINE)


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
    terminal, text = Terminal(), {"text": True, "errors": "backslashreplace"}
    with TemporaryFile("w+", errors="backslashreplace") as log:
        environment = {**os.environ, LISTENING: "1"}
        process = Popen(command, stdout=PIPE, stderr=log, env=environment, **text)  # type: ignore[call-overload]
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # Ctrl-C reaches Snakemake by itself
            signal.signal(
                signal.SIGINT, lambda *_: terminal.say("Stopping. Finished work is kept.")
            )
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        errors = _relay(process.stdout, terminal)
        if not (status := process.wait()):
            terminal.conclude()
            return
        terminal.status("")
        log.seek(0)
        output = log.read()
    failed = len(set(FAILED_JOB.findall(output))) * (STOPPED not in output)
    if failed and terminal.finished.keys() - {"download"}:
        terminal.say(
            f"\n{counted(failed, 'job')} failed. The jobs that do not depend on a failed one have "
            "finished. Remove the cause, and run the same command again."
        )
    # A job that crashed or was killed has printed no message of its own.
    sys.exit(status if errors >= max(failed, 1) else _cause(output) or status)


def _relay(lines: Iterable[str], terminal: Terminal) -> int:
    """Show what the workflow's jobs print until they end, and count their error messages.

    Independent jobs go on after a failure, and many may fail for one reason. So an error that has
    been shown is not shown again.
    """
    errors, gap = Counter[str](), ""
    for line in map(str.rstrip, lines):
        if line.startswith(LISTENING):
            terminal.hear(**json.loads(line.removeprefix(LISTENING)))
        elif "%|" in line:  # a download's bar
            terminal.status(line)
        elif not line:
            gap = "\n" * bool(errors)
        else:
            if line not in errors:
                terminal.say(gap + line)
            errors.update([line] * line.startswith("Error: "))
            gap = ""
    return errors.total()


def _cause(log: str) -> str:
    """Find the cause of a failed run in Snakemake's output.

    The cause is an error message of ours if there is one. Otherwise it is the end of the output,
    without the long lines that hold the commands of jobs. It is empty if the user stopped the run.
    """
    if ours := re.search(
        r"^Error: (?!Directory cannot be locked).*", log, re.MULTILINE | re.DOTALL
    ):
        return ours[0].partition(STOPPED)[0].strip()
    if STOPPED in log:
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
