"""`detect` on 6 and on 60 minutes: python benchmarks/long_recording.py MODEL FOLDER_OF_VIDEOS.

The recordings repeat the first two minutes of those videos, at 320x240 and 30 frames/s.
"""

import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from jobs import measure
from joined import RATE, write

from actionwords import Clip


def main(model, videos, *minutes):
    with TemporaryDirectory() as work:
        frames = (frame for path in sorted(Path(videos).glob("*.mp4")) for frame in Clip(path))
        write(part := Path(work, "part.mp4"), islice(frames, 120 * RATE))
        for length in map(int, minutes or (6, 60)):
            video, repeats = Path(work, f"{length}.mp4"), str(length // 2 - 1)
            subprocess.run(
                ["ffmpeg", "-v", "error", "-stream_loop", repeats, "-i", part, "-c", "copy", video],
                check=True,
            )
            start = time.perf_counter()
            cpu, memory = measure(
                [
                    sys.executable,
                    "-m",
                    "actionwords",
                    "detect",
                    model,
                    video,
                    "-o",
                    video.with_suffix(""),
                ]
            )
            elapsed = time.perf_counter() - start
            print(
                f"{length} min: {elapsed / 60 / length:.2f} of its own length ({elapsed:.0f} s, "
                f"{cpu:.0f} s of CPU), {memory:,.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
