"""Time `detect` on 6 and 60 minutes: python benchmarks/long_recording.py MODEL RETRAINED FOLDER.

The recordings repeat the first two minutes of the folder's videos, at 320x240 and 30 frames/s. Each
is scored with an empty cache by MODEL, and then by RETRAINED, which has learned other labels.
"""

import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from jobs import measure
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


def main(model, retrained, videos, *minutes):
    with TemporaryDirectory() as work:
        os.environ["ACTIONWORDS_CACHE"] = f"{work}/cache"
        frames = (frame for path in sorted(Path(videos).iterdir()) for frame in Clip(path))
        write(part := Path(work, "part.mp4"), islice(frames, 120 * RATE))
        for length in map(int, minutes or (6, 60)):
            video, repeats = Path(work, f"{length}.mp4"), str(length // 2 - 1)
            subprocess.run(
                ["ffmpeg", "-v", "error", "-stream_loop", repeats, "-i", part, "-c", "copy", video],
                check=True,
            )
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
