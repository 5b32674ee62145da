"""`best` against the network alone, from few clips: python benchmarks/few_clips.py WORK JHMDB

JHMDB is a folder with J-HMDB's clips and its splits.zip. The studies run in the folder WORK, and
reuse the features that are there. In each official split, only 2, 4 or 8 random training clips of
each class are kept, and nothing is fitted on the others. The test clips stay as they are.
"""

import sys
import zipfile
from pathlib import Path

import numpy as np
from studies import NETWORK_ALONE, run_study

CLIPS_PER_CLASS, DRAWS = (2, 4, 8), 2
TRAIN, UNUSED = "1", "0"  # the roles in an official list


def thinned_copy(copy, target, clips_per_class, rng):
    """Link to the clips from the folder `target`, and write lists with few training clips there."""
    target.mkdir(parents=True, exist_ok=True)
    for clip in copy.rglob("*.avi"):
        if not (target / clip.name).exists():
            (target / clip.name).symlink_to(clip)
    for official in sorted(zipfile.Path(copy / "splits.zip", "splits/").iterdir(), key=str):
        roles = dict(line.split() for line in official.read_text().splitlines())
        training = [name for name, role in roles.items() if role == TRAIN]
        roles |= dict.fromkeys(rng.permutation(training)[clips_per_class:], UNUSED)
        (target / official.name).write_text("".join(f"{name} {roles[name]}\n" for name in roles))


def main(work, copy):
    work, datasets, rng = Path(work).resolve(), {}, np.random.default_rng(0)
    for clips_per_class in CLIPS_PER_CLASS:
        for draw in range(DRAWS):
            name = f"{clips_per_class}-clips-draw-{draw}"
            thinned_copy(Path(copy).resolve(), work / "few" / name, clips_per_class, rng)
            datasets[name] = {"format": "jhmdb", "path": str(work / "few" / name), "shards": 8}
    experiments = {"network": NETWORK_ALONE, "best": {"from": "best"}}
    tables, _ = run_study(work, "few", datasets=datasets, experiments=experiments)
    for name in ("experiments", "experiments_differences"):
        print(tables(name).query("metric == 'accuracy'").round(1).to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
