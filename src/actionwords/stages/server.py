"""The job server, which saves each job of a run the time that importing libraries takes.

Importing NumPy, Numba, OpenCV and Matplotlib takes longer than most jobs. So a run on one machine
starts a server that imports them once, and forks a copy of itself for each job. A job is still a
process of its own, and the same command works without the server.
"""

import atexit
import gc
import importlib
import marshal
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from typing import NoReturn

from actionwords.home import PACKAGE
from actionwords.revisions.code_digests import module_file, source_digests
from actionwords.stages import job
from actionwords.stages.handover import ACCEPTED, ADDRESS_VARIABLE

#: These settings make glibc reuse the memory of freed arrays. By default it returns that memory to
#: the system, and getting it back takes a tenth of a short job's time.
ALLOCATION = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def start_server(launcher: list[str]) -> None:
    """Start a job server for the commands that this process starts. It ends with this process.

    Args:
        launcher: the command that runs a job, without the job's arguments.
    """
    folder = tempfile.mkdtemp()  # which only this user can enter
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with socket.socket(socket.AF_UNIX) as listener, suppress(OSError):  # jobs need no server
        listener.bind(address := f"{folder}/jobs")
        listener.listen()
        command = [*launcher, "serve", str(listener.fileno())]
        server = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=ALLOCATION | os.environ,
        )
        atexit.register(server.communicate)
        os.environ[ADDRESS_VARIABLE] = address


def serve(descriptor: str) -> None:
    """Run the jobs that arrive at a listening socket, until standard input is closed.

    The server also ends if one of the package's files is edited, because the code that it holds is
    then out of date. The remaining jobs run without it.
    """
    as_imported = _source_stamps()
    with socket.socket(fileno=int(descriptor)) as listener:
        while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
            with listener.accept()[0] as connection, connection.makefile("rb") as stream:
                _, outputs, _, _ = socket.recv_fds(connection, 1, 2)
                with suppress(EOFError):  # the job was stopped before it had been described
                    words, settings, folder, environment = marshal.load(stream)
                    _import_for(settings)
                    if _source_stamps() != as_imported:
                        break
                    if not os.fork():
                        listener.close()
                        os.chdir(folder)
                        os.environ.clear()
                        os.environ.update(environment)
                        _run_forked(connection, outputs, words, settings)
                for output in outputs:
                    os.close(output)
            _collect_jobs(os.WNOHANG)
    _collect_jobs(0)


def _source_stamps() -> dict[str, int]:
    """List when each of the package's source files was last changed."""
    files = (f"{folder}/{name}" for folder, _, names in os.walk(PACKAGE) for name in names)
    return {file: os.stat(file).st_mtime_ns for file in files if file.endswith((".py", ".json"))}


def _import_for(settings: str) -> None:
    """Import our modules that a job's settings name, and compute the digests of their code."""
    for module in dict.fromkeys(re.findall(r'"(actionwords(?:\.\w+)+):\w+"', settings)):
        with suppress(Exception):  # the job meets the same error, and reports it
            importlib.import_module(module)
            source_digests(module_file(module))
            if jit := sys.modules.get("actionwords.compiled.jit"):
                jit.load_compiled()
    gc.freeze()  # or the garbage collector of every job would copy the server's memory


def _run_forked(
    connection: socket.socket, outputs: list[int], words: list[str], settings: str
) -> NoReturn:
    """Run a job in a forked process, and send its exit status to the command that waits for it."""

    def stop_with_command() -> None:
        with suppress(OSError):
            connection.recv(1)
        heeds_interrupts = signal.getsignal(signal.SIGINT) != signal.SIG_IGN
        os.kill(os.getpid(), signal.SIGINT if heeds_interrupts else signal.SIGTERM)

    status = 1
    try:
        for target, output in enumerate(outputs, start=1):
            os.dup2(output, target)
            os.close(output)
        connection.sendall(ACCEPTED)
        threading.Thread(target=stop_with_command, daemon=True).start()
        sys.argv[1:] = words  # the reports of progress name the job by its command line
        job.main(words, settings)
        status = 0
    except SystemExit as ending:
        status = int(bool(ending.code))
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            connection.sendall(bytes([status]))
        os._exit(status)


def _collect_jobs(options: int) -> None:
    """Release the processes of finished jobs. Without `os.WNOHANG`, wait until all have ended."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass
