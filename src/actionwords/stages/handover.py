"""Handing a job over to the job server, which has already imported the libraries.

Every job imports this module first, so it imports as little as it can.
"""

import marshal
import os
import socket
import sys

#: While a job server runs, this environment variable holds the path of its socket.
ADDRESS_VARIABLE = "ACTIONWORDS_JOB_SERVER"
ACCEPTED = b"+"  # the server's first answer; the second is one byte, the job's exit status
KILLED = 137  # the status that a shell reports for a killed process


def hand_over(words: list[str], settings: str) -> int | None:
    """Let the job server run a job, with this process's output, folder and environment.

    Args:
        words: the job's command line.
        settings: the job's settings as JSON.

    Returns:
        The job's exit status, or None if no server has taken the job.
    """
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[ADDRESS_VARIABLE])
            socket.send_fds(connection, [b" "], [sys.stdout.fileno(), sys.stderr.fileno()])
            connection.sendall(marshal.dumps((words, settings, os.getcwd(), dict(os.environ))))
            if connection.recv(1) != ACCEPTED:
                return None
        except (KeyError, OSError):
            return None
        if status := connection.recv(1):
            return status[0]
    print(f"The job `{words[0]}` was killed, perhaps for lack of memory.", file=sys.stderr)
    return KILLED
