"""What skipping still footage loses: python benchmarks/stillness.py FOLDER [VIDEOS].

The folder holds real videos from a fixed camera. Some of them, evenly spaced, are tracked with and
without skipping, as they are and with their motion made small, slow or faint. Every variant begins
and ends with a second in which nothing moves. Trajectories at the picture's edge are counted apart,
because the flow is wrong there even between identical frames.
"""

import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from actionwords import Clip, DenseTrajectories, ImprovedTrajectories, Preparation
from actionwords.datasets.own.folders import videos_under
from actionwords.recipes.recipe import METHODS

EXTRACTORS = {
    "fast": ImprovedTrajectories(**METHODS["fast"].feature_options),
    "dt": DenseTrajectories(scales=4),
}
FRAMES, STILL_FRAMES, EDGE = 90, 30, 10


def small(frames, factor):
    """Show the video at a fraction of its size, in the middle of its own first frame."""
    for frame in frames:
        inset = cv2.resize(frame, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        picture, (top, left) = frames[0].copy(), np.array(frame.shape[:2]) // 2
        picture[top : top + inset.shape[0], left : left + inset.shape[1]] = inset
        yield picture


def slow(frames, factor):
    """Play the middle of the video more slowly, by blending neighbouring frames."""
    for position in len(frames) // 3 + np.arange(len(frames)) / factor:
        earlier, share = int(position), position % 1
        yield cv2.addWeighted(frames[earlier], 1 - share, frames[earlier + 1], share, 0)


def faint(frames, factor):
    """Divide the video's contrast by a factor."""
    return (cv2.convertScaleAbs(frame, alpha=1 / factor, beta=20) for frame in frames)


VARIANTS = {
    "as it is": list,
    "a sixth of the size": lambda frames: small(frames, 6),
    "an eighth of the speed": lambda frames: slow(frames, 8),
    "an eighth of the contrast": lambda frames: faint(frames, 8),
    "half of all three": lambda frames: faint(slow(list(small(frames, 2)), 2), 2),
}


def trajectories(extractor, frames, first_frame=0):
    """Track some frames, and return the set of the trajectories' last frames and positions."""
    return {
        (first_frame + step.frame, *position)
        for step in extractor.track(frames, None)
        for position in (step.points[:, 0] * step.scale[:, None]).round().tolist()
    }


def main(folder, videos=6):
    cv2.setNumThreads(1)
    rows, paths = [], list(videos_under(Path(folder)))
    for path in paths[:: -(-len(paths) // int(videos))]:
        original = list(islice(Clip(path, Preparation(short_side=240)), FRAMES))
        for variant, change in VARIANTS.items():
            frames = list(change(original))
            frames = frames[:1] * STILL_FRAMES + frames + frames[-1:] * STILL_FRAMES
            for name, extractor in EXTRACTORS.items():
                part = extractor.frames_with_features(frames)
                every = trajectories(extractor, frames)
                lost = every - trajectories(extractor, frames[part], part.start)
                height, width = frames[0].shape[:2]
                inner = sum(min(x, y, width - x, height - y) >= EDGE for _, x, y in lost)
                skipped = 100 - 100 * len(frames[part]) / len(frames)
                rows.append((variant, name, len(every), inner, len(lost) - inner, skipped))
    columns = ["variant", "extractor", "trajectories", "lost", "lost at the edge", "% skipped"]
    totals = dict.fromkeys(columns[2:5], "sum") | {columns[5]: "mean"}
    print(
        pd.DataFrame(rows, columns=columns)
        .groupby(columns[:2], sort=False)
        .agg(totals)
        .round()
        .to_string()
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
