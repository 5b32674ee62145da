"""Recordings joined from clips: python benchmarks/joined.py VIDEOS.csv FOLDER.

Each group's clips become one recording at 30 frames/s, in a seeded order and fitted into 320x240.
FOLDER gets those, `events.csv`, and `shuffled.csv`, in which each recording has the bouts of the
same lengths in another order and under other labels. They have hard cuts and no background.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from actionwords import Clip

SIZE, RATE = (320, 240), 30


def write(path, frames):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("h264", RATE, {"preset": "ultrafast", "crf": "16"})
        stream.width, stream.height = SIZE
        for frame in frames:
            fitted = np.asarray(ImageOps.pad(Image.fromarray(frame), SIZE))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(fitted, "bgr24")))
        container.mux(stream.encode())


def main(listed, folder):
    rng, groups, tables = np.random.default_rng(0), defaultdict(list), defaultdict(list)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for row in csv.DictReader(Path(listed).read_text().splitlines()):
        groups[row["group"]].append(row)
    for group, rows in groups.items():
        rng.shuffle(rows)
        clips = [list(Clip(Path(listed).parent / row["path"])) for row in rows]
        write(Path(folder, name := f"joined-{group}.mp4"), (f for clip in clips for f in clip))
        bouts = [row["label"] for row in rows], [len(clip) / RATE for clip in clips]
        for table, (labels, lengths) in (
            ("events", bouts),
            ("shuffled", map(rng.permutation, bouts)),
        ):
            edges = np.cumsum([0, *lengths]).round(3)
            tables[table] += [
                [name, *bout, group] for bout in zip(labels, edges, edges[1:], strict=False)
            ]
    for table, rows in tables.items():
        with Path(folder, f"{table}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["path", "label", "start", "end", "group"], *rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
