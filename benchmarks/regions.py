"""Score regions on composed pairs of recordings: python benchmarks/regions.py EVENTS.csv [FOLDER].

EVENTS.csv annotates recordings of one size and rate, such as those of UR Fall, in the columns path,
label, start, end and group. A `fast` detector learns from a random half of the groups. The
recordings of the other groups are scored in three ways:

- as they are;
- in random pairs that are placed side by side and saved as H.264, with a region for each side. The
  shorter recording of a pair is followed by black;
- in the same pairs without regions, so that both sides get the bouts of the whole picture.

The work is kept if FOLDER is given.
"""

import os
import subprocess
import sys
from contextlib import chdir
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import pandas as pd
import yaml

from actionwords import Clip
from actionwords.detection.bouts import intersection, merged, tally
from actionwords.evaluation.bootstrap import Bootstrap
from actionwords.evaluation.metrics import METRICS
from actionwords.video.frame_times import frame_edges

MODEL = "reports/pairs/models/training-fast.npz"


def actionwords(*arguments):
    subprocess.run([sys.executable, "-m", "actionwords", *arguments], check=True)


def train(events):
    events.to_csv("training.csv", index=False)
    datasets = {"training": {"format": "csv", "path": "training.csv"}}
    study = {"study": "pairs", "datasets": datasets, "experiments": {"fast": {"from": "fast"}}}
    Path("pairs.yaml").write_text(yaml.safe_dump(study))
    actionwords("run", "models", "--configfile", "pairs.yaml", "--cores", "1")


def compose(path, left, right):
    """Write two recordings side by side, and return the width and the height of each."""
    black = np.zeros_like(next(iter(Clip(left))))
    height, width = black.shape[:2]
    with av.open(path, "w") as container:
        rate = round(1 / np.median(np.diff(frame_edges(left, None))))
        stream = container.add_stream("h264", rate, {"preset": "veryfast", "crf": "18"})
        stream.width, stream.height = 2 * width, height
        for frames in zip_longest(Clip(left), Clip(right), fillvalue=black):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.hstack(frames), "bgr24")))
        container.mux(stream.encode())
    return width, height


def composed_sheet(videos):
    """Compose random pairs, and return a sheet whose subjects are the original recordings."""
    Path("composed").mkdir(exist_ok=True)
    rows = []
    for number, pair in enumerate(np.random.default_rng(0).permutation(videos).reshape(-1, 2)):
        width, height = compose(path := f"composed/{number:02}.mp4", *pair)
        for side, video in enumerate(pair):
            rows.append([path, video, ("left", "right")[side], side * width, 0, width, height])
    columns = ["path", "subject", "region", "left", "top", "width", "height"]
    return pd.DataFrame(rows, columns=columns)


def tallies(events, bouts, videos):
    """Count the correct, annotated and detected frames and bouts: (videos, classes, 2, 3)."""

    def spans(table, video, label):
        rows = table[(table["original"] == video) & (table["label"] == label)]
        return merged(rows[["start", "end"]].to_numpy())

    counts = []
    for video in videos:
        edges = frame_edges(video, None)
        frames, whole = (edges[:-1] + edges[1:]) / 2, edges[None, [0, -1]]
        counts.append(
            [
                tally(
                    spans(events, video, label),
                    intersection(spans(bouts, video, label), whole),
                    frames,
                )
                for label in events["label"].dropna().unique()
            ]
        )
    return np.array(counts)


def main(events):
    # Every second group would be a biased half: UR Fall alternates between two kinds of fall.
    shuffled = np.random.default_rng(0).permutation(sorted(set(events["group"])))
    is_held_out = events["group"].isin(shuffled[1::2])
    train(events[~is_held_out])
    held_out = events[is_held_out].assign(original=events["path"])
    groups = held_out.groupby("path")["group"].first()
    groups = groups[: len(groups) // 2 * 2]
    videos, sheet = list(groups.index), composed_sheet(groups.index)
    sheet.to_csv("sheet.csv", index=False)

    os.environ.setdefault("ACTIONWORDS_CACHE", os.path.abspath("cache"))
    actionwords("detect", MODEL, *videos, "-o", "separate")
    actionwords("detect", MODEL, "composed", "--sheet", "sheet.csv", "-o", "regions")
    actionwords("detect", MODEL, "composed", "-o", "whole")
    originals = pd.DataFrame({"path": "../" + sheet["path"], "original": sheet["subject"]})
    detected = {
        "separate": pd.read_csv("separate/bouts.csv").rename(columns={"path": "original"}),
        "composed, regions": pd.read_csv("regions/bouts.csv").rename(
            columns={"subject": "original"}
        ),
        "composed, no regions": pd.read_csv("whole/bouts.csv").merge(originals),
    }
    bootstrap = Bootstrap(pd.factorize(groups)[0], np.arange(len(videos)), seed=0)
    print(f"{len(videos)} held-out recordings in {bootstrap.units} groups")
    for name, bouts in detected.items():
        counts = tallies(held_out, bouts, videos)
        for metric in ("bout_f1", "frame_f1", "frame_accuracy"):
            [score] = METRICS[metric](counts, None)
            low, high = bootstrap.interval(METRICS[metric](counts, None, bootstrap.weights))
            print(f"{name}: {metric} {score:.1f} ({low:.1f} to {high:.1f})")


if __name__ == "__main__":
    table = Path(sys.argv[1]).resolve()
    annotation = pd.read_csv(table)
    annotation["path"] = [str(table.parent / path) for path in annotation["path"]]
    with TemporaryDirectory() as temporary:
        (folder := Path(sys.argv[2] if sys.argv[2:] else temporary)).mkdir(exist_ok=True)
        with chdir(folder):
            main(annotation)
