"""Rule prune: delete the results that no target of the study uses, if the user agrees."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

RECORDS = {"jobs": (".json", ".json.lock"), "logs": (".log",), "benchmarks": (".tsv",)}


def run(output: Path, stages: Sequence[str], used: Collection[str], spared: Sequence[str]) -> None:
    """`output` is the folder of results.

    Args:
        used: the outputs to keep.
        spared: data sets of which all is kept, since their jobs are not known yet.
    """
    kept, unused = set(map(Path, used)), defaultdict(list)
    for stage in stages:
        for file in sorted(output.glob(f"{stage}/*/*.npz")):
            if file not in kept and file.parent.name not in spared:
                unused[file.parent].append(file)
    if spared:
        print(
            f"All results of {', '.join(spared)} are kept: build a target on each of the study's "
            "data sets first."
        )
    if not unused:
        print("There is nothing to delete.")
        return
    print("No target of this study uses these files. Another study, seed or release might.\n")
    for folder, files in unused.items():
        print(
            f"{len(files):8,} files {sum(f.stat().st_size for f in files) / 1e9:9.2f} GB  {folder}"
        )
    try:
        answer = input("\nDelete them? [y/N] ")
    except EOFError:
        answer = ""
    if answer.strip().lower() not in ("y", "yes"):
        print("Nothing was deleted.")
        return
    for file in (file for files in unused.values() for file in files):
        file.unlink()
        for kind, endings in RECORDS.items():
            for ending in endings:
                (output / kind / file.relative_to(output)).with_suffix(ending).unlink(
                    missing_ok=True
                )
    print(f"Deleted {sum(map(len, unused.values())):,} files.")
