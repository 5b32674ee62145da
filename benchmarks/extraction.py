"""The extractors' cost in yardsticks: python benchmarks/extraction.py FOLDER [idt dt stip].

A yardstick is the CPU time of OpenCV's Farneback flow over the same clips. Extraction includes
decoding, but not compilation. A clip that is nearly static flatters an extractor, so the one with
the fewest features in a frame is also left out.
"""

import sys
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from timing import cpu_seconds

from actionwords.datasets.own.folders import videos_under
from actionwords.features.extractor import count
from actionwords.features.registry import EXTRACTORS
from actionwords.video.clip import Clip


def yardstick(greys):
    for a, b in pairwise(greys):
        cv2.calcOpticalFlowFarneback(a, b, None, 0.5, 3, 15, 3, 5, 1.2, 0)


def extract(name, clip, found):
    found.append(sum(map(count, EXTRACTORS[name]().stream(clip))))


def main(folder, *names):
    videos, names = sorted(videos_under(Path(folder))), names or ("idt", "dt", "stip")
    for name in names:
        extract(name, Clip(videos[0], last=40), [])
    seconds, frames, found = [], [], []
    for video in videos:  # in turns, so that a change in the machine's speed hits all alike
        greys = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in Clip(video)]
        frames.append(len(greys))
        own = [cpu_seconds(extract, name, Clip(video), found) for name in names]
        seconds.append([cpu_seconds(yardstick, greys), *own])
    static = np.argmin(np.divide(found[:: len(names)], frames))
    total = np.sum(seconds, axis=0)
    moving = total - seconds[static]
    print(f"{len(videos)} clips, {sum(frames)} frames; the stillest is {videos[static].name}")
    for i, name in enumerate(names, 1):
        print(
            f"{name:5} {total[i] / total[0]:.2f} yardsticks, {moving[i] / moving[0]:.2f} without "
            f"that clip, {sum(frames) / total[i]:.0f} frames/s"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
