"""Time `detect` on 6 and 60 minutes: python benchmarks/long_recording.py MODEL RETRAINED FOLDER.

The recordings repeat the first two minutes of the folder's videos, at 320x240 and 30 frames/s. Each
is scored with an empty cache by MODEL, and then by RETRAINED, which has learned other labels.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import footage
from jobs import measure


def main(model, retrained, videos, *minutes):
    with TemporaryDirectory() as work:
        os.environ["ACTIONWORDS_CACHE"] = f"{work}/cache"
        frames = footage.played(sorted(Path(videos).iterdir()))
        part = footage.write(Path(work, "part.mp4"), frames, 120)
        for length in map(int, minutes or (6, 60)):
            video = footage.looped(part, length // 2)
            for name, file in (("first", model), ("retrained", retrained)):
                arguments = ["detect", file, video, "-o", Path(work, f"{name}-{length}")]
                start = time.perf_counter()
                cpu, memory = measure([sys.executable, "-m", "actionwords", *arguments])
                elapsed = time.perf_counter() - start
                print(
                    f"{length} min, {name}: {elapsed:.1f} s, {cpu:.1f} s of CPU, {memory:,.0f} MB"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
