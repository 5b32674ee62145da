"""How much memory and how many cores this process may use."""

import os
from pathlib import Path

MOST_THREADS = 8  # on one video; decoding, on one, cannot feed more


def memory_limit(root: Path = Path("/")) -> int:
    """In bytes: the machine's memory, or less in a container or a cluster's allocation."""
    import psutil  # which applying a model need not wait for

    limits, groups = [psutil.virtual_memory().total], root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        # Versions 1 and 2 of control groups. Each group above ours may limit it too.
        mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            file = root / "sys/fs/cgroup" / mount / folder / name
            if file.exists() and (value := file.read_text().strip()).isdecimal():
                limits.append(int(value))
    return min(limits)


def usable_cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def video_threads() -> int:
    """How many threads a command gives to one video."""
    return min(usable_cores(), MOST_THREADS)
