"""Our decoder against OpenCV's, on one thread: `python benchmarks/decoding.py FOLDER`."""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from actionwords.datasets.own.folders import videos_under
from actionwords.video.clip import Clip


def opencv(path):
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (read := capture.read())[0]:
        yield read[1]


cv2.setNumThreads(1)
seconds, same, videos = np.zeros(2), 0, list(videos_under(Path(sys.argv[1])))
for path in videos:
    for i, frames in enumerate((Clip(path), opencv(path))):
        start = time.process_time()
        sum(1 for _ in frames)
        seconds[i] += time.process_time() - start
    same += np.array_equal(list(Clip(path)), list(opencv(path)))
print(f"{same} of {len(videos)} videos have the same pixels.")
print(f"Ours takes {seconds[0]:.1f} s, {seconds[0] / seconds[1]:.2f} times OpenCV's time.")
