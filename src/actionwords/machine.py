"""How much memory and how many cores this process may use."""

import os
from pathlib import Path

import psutil


def memory_limit(root: Path = Path("/")) -> int:
    """In bytes: the machine's memory, or less in a container or a cluster's allocation."""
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
