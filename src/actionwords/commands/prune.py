"""The workflow's target `prune`, which deletes unused files under results/ if the user agrees.

The workflow runs this file as a script, in an environment where it cannot import actionwords.
"""

import shutil
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

#: The endings of the files that record a job, by their folder under results/.
RECORDS = {"logs": (".log", ".lock"), "benchmarks": (".tsv",), "jobs": (".json", ".json.lock")}


def prune(paths: Sequence[Path]) -> None:
    """List some result files, and delete them with their logs and timings if the user agrees.

    Args:
        paths: files or folders under results/.
    """
    if not paths:
        print("There is nothing to delete.")
        return
    sizes = defaultdict(list)
    for path in paths:
        sizes[path.parent].append(sum(file.stat().st_size for file in (path, *path.glob("*"))))
    print("No study that was built here uses these results. Another seed or setting might.\n")
    print(f"{'files':>8} {'GB':>9}  folder")
    for folder, file_sizes in sizes.items():
        print(f"{len(file_sizes):8,} {sum(file_sizes) / 1e9:9.2f}  {folder}")
    print("\nDelete them? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print("Nothing was deleted.")
        return
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        stem = str(path.relative_to("results")).removesuffix(".npz")
        for kind, endings in RECORDS.items():
            for ending in endings:
                Path("results", kind, stem + ending).unlink(missing_ok=True)
    print(f"Files deleted: {len(paths):,}.")


if __name__ == "__main__":
    prune(list(map(Path, sys.argv[1:])))
