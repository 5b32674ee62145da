"""Time `summarise` on 1,000 recordings with 100,000 bouts: python benchmarks/summarise.py [FOLDER].

The bouts are generated, in five classes, for 500 subjects in four conditions. Each subject has a
session of two files of ten minutes. The bouts are given once as the tables of `detect`, and once as
an annotation, for which the header of every video is read. The outputs are kept if FOLDER is given.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import pandas as pd
from jobs import measure

RECORDINGS, BOUTS_IN_EACH, SECONDS = 1000, 100, 600
CLASSES = ["dig", "drink", "eat", "groom", "rear"]


def write_video(path):
    """Write a tiny video of the full length, at 30 frames/s."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", 30, width=16, height=16)
        frame = av.VideoFrame.from_ndarray(np.zeros((16, 16), np.uint8), "gray")
        frame = frame.reformat(format="yuv420p")
        for frame.pts in range(30 * SECONDS):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_inputs(folder):
    rng, numbers = np.random.default_rng(0), np.arange(RECORDINGS)
    paths = [f"videos/{number:04}.mp4" for number in numbers]
    (folder / "videos").mkdir()
    write_video(folder / paths[0])
    for path in paths[1:]:
        os.link(folder / paths[0], folder / path)
    conditions = np.array(["saline", "low", "medium", "high"])[numbers // 2 % 4]
    sheet = pd.DataFrame({"path": paths, "session": "day 1", "subject": numbers // 2})
    sheet.assign(condition=conditions).to_csv(folder / "sheet.csv", index=False)

    gaps = rng.uniform(0.5, 5, (RECORDINGS, 2 * BOUTS_IN_EACH + 1)).cumsum(axis=1)
    start, end = (gaps[:, :-1] / gaps[:, -1:] * SECONDS).round(3).reshape(-1, 2).T
    labels = rng.choice(CLASSES, len(start))
    bouts = pd.DataFrame({"path": np.repeat(paths, BOUTS_IN_EACH), "label": labels})
    bouts = bouts.assign(start=start, end=end)
    bouts.to_csv(folder / "events.csv", index=False)

    (found := folder / "found").mkdir()
    bouts = bouts.assign(path="../" + bouts["path"], probability=0.9, note="")
    bouts.to_csv(found / "bouts.csv", index=False)
    lengths = (bouts["end"] - bouts["start"]).groupby([bouts["path"], bouts["label"]])
    budget = lengths.agg(count="count", total="sum").round(3).reset_index()
    budget.assign(observed=SECONDS, length=SECONDS).to_csv(found / "budget.csv", index=False)
    (found / "stretches.csv").write_text("path,start,end,status,reason\n")


def main(folder):
    folder.mkdir(exist_ok=True)
    write_inputs(folder)
    for name, events in (("detected", "found/bouts.csv"), ("annotated", "events.csv")):
        for options in ([], ["--bin", "60"]):
            output = folder / "".join([name, *options])
            command = ["summarise", folder / events, "--sheet", folder / "sheet.csv", "-o", output]
            start = time.perf_counter()
            cpu, memory = measure([sys.executable, "-m", "actionwords", *command, *options])
            elapsed = time.perf_counter() - start
            assert pd.read_csv(output / "summary.csv")["count"].sum() == RECORDINGS * BOUTS_IN_EACH
            print(name, *options, f": {elapsed:.1f} s, {cpu:.1f} s of CPU, {memory:,.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
