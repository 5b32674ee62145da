"""Whether labels survive what cameras and editors do to a file.

    PYTHONPATH=tests python benchmarks/variants.py MODEL VIDEO...

Each video's first 40 frames are written in every way that tests/recordings.py knows, by ffmpeg.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from recordings import KINDS, clean, ffmpeg, variant

from actionwords import Clip, Model


def main(model, *videos):
    classifier, kept = Model(model, fps=30, any_rate=True), Counter()
    for video in videos:
        with TemporaryDirectory() as folder:
            short = ffmpeg(
                "-i", Path(video), "-an -frames:v 40 -c:v ffv1", Path(folder, "short.avi")
            )
            reference = clean(short, Path(folder))
            frames = sum(1 for _ in Clip(reference))
            paths = [
                reference,
                *(variant(reference, kind, frames) for kind in (*KINDS, "small.mp4")),
            ]
            expected, *labels = (classifier.labels(classifier.scores(path))[0][0] for path in paths)
            kept.update(
                {
                    kind: label == expected
                    for kind, label in zip((*KINDS, "small.mp4"), labels, strict=True)
                }
            )
    for kind, count in kept.items():
        print(f"{kind}: {int(count)} of {len(videos)} keep their label")


if __name__ == "__main__":
    main(*sys.argv[1:])
