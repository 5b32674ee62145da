"""How much memory and how many cores this process may use."""

import os
from pathlib import Path

MOST_THREADS = 8  # for one video, because its single decoding thread cannot feed more


def memory_limit(root: Path = Path("/")) -> int:
    """Return the number of bytes of memory that this process may use.

    That is the machine's memory, or less if a container or a cluster's allocation limits it.
    """
    import psutil  # imported late, so that applying a model need not wait for it

    limits, groups = [psutil.virtual_memory().total], root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        # Versions 1 and 2 of control groups. Each group above ours may limit it too.
        mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        group_path = Path(group.lstrip("/"))
        for folder in (group_path, *group_path.parents):
            file = root / "sys/fs/cgroup" / mount / folder / name
            if file.exists() and (value := file.read_text().strip()).isdecimal():
                limits.append(int(value))
    return min(limits)


def usable_cores() -> int:
    """Count the processor cores on which this process may run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def video_threads() -> int:
    """Return the number of threads that a command uses to process one video."""
    return min(usable_cores(), MOST_THREADS)
