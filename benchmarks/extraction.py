"""The extractors' cost in yardsticks: python benchmarks/extraction.py FOLDER [idt dt stip].

A yardstick is the CPU time of OpenCV's Farneback flow over the same clips. Extraction includes
decoding, but not compilation.
"""

import sys
from itertools import pairwise
from pathlib import Path

import cv2
from timing import cpu_seconds

from actionwords.datasets.folders import videos_under
from actionwords.features.extractor import count
from actionwords.features.registry import EXTRACTORS
from actionwords.features.video import Clip

# Measured on six HMDB51 clips (docs/performance.md).
ORIGINALS = {"idt": 6.8, "stip": 6.9}


def yardstick(greys):
    for a, b in pairwise(greys):
        cv2.calcOpticalFlowFarneback(a, b, None, 0.5, 3, 15, 3, 5, 1.2, 0)


def extract(name, video):
    return sum(map(count, EXTRACTORS[name]().stream(Clip(video))))


def main(folder, *names):
    videos = sorted(videos_under(Path(folder)))
    seconds = dict.fromkeys(["yardstick", *(names or EXTRACTORS)], 0.0)
    frames = 0
    for name in list(seconds)[1:]:
        extract(name, videos[0])
    for video in videos:  # in turns, so that a change in the machine's speed hits all alike
        greys = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in Clip(video)]
        frames += len(greys)
        for name in seconds:
            work = (yardstick, greys) if name == "yardstick" else (extract, name, video)
            seconds[name] += cpu_seconds(*work)
    print(f"{len(videos)} clips, {frames} frames")
    for name, total in seconds.items():
        cost = total / seconds["yardstick"]
        gain = (
            f", {ORIGINALS[name] / cost:.1f} times the original's speed"
            if name in ORIGINALS
            else ""
        )
        print(f"{name:9} {cost:.2f} yardsticks, {frames / total:.0f} frames/s{gain}")


if __name__ == "__main__":
    main(*sys.argv[1:])
