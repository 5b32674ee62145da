"""The names of the two files of a job that runs two extractors in one pass over some videos.

Each name begins with that of its own result, names the other result, and ends with the job's key:
`dt-step1-03-with=idt-step1-03-KEY.npz` and `idt-step1-03-from=dt-step1-03-KEY.npz`. The job and its
log are named like the first file. The rule `extract_pair` spells out the same two patterns.
"""

import re


def pair_name(first: str, second: str) -> str:
    """Name the job that computes two results, given the names of those results."""
    return f"{first}-with={second}"


def second_file(first: str) -> str:
    """Give the path of a job's second file, from the path of its first file."""
    return re.sub(r"([^/]+)-with=([^/]+)(-[0-9a-f]{16}\.npz)$", r"\2-from=\1\3", first)


def job_stem(file_stem: str) -> str:
    """Give the name and key of the job that wrote a file, from the file's name without `.npz`."""
    return re.sub(r"(.+)-from=(.+)(-[0-9a-f]{16})$", r"\2-with=\1\3", file_stem)
