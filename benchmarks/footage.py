"""Long H.264 recordings that are put together from real clips, for timing. They need ffmpeg."""

import subprocess
from itertools import chain, islice, repeat

import numpy as np
from PIL import Image, ImageOps

from actionwords import Clip

RATE, CLIP_SIZE = 30, (320, 240)
FFMPEG = ["ffmpeg", "-v", "error", "-y"]


def played(clips, still_share=0):
    """Yield the frames of some clips. Each clip's last frame is held for a share of the time."""
    for path in clips:
        frames = [np.asarray(ImageOps.pad(Image.fromarray(f), CLIP_SIZE)) for f in Clip(path)]
        held = round(len(frames) * still_share / (1 - still_share))
        yield from chain(frames, repeat(frames[-1], held))


def write(path, frames, seconds, size=CLIP_SIZE, bit_rate="1M"):
    """Encode some seconds of frames as a camera would, with new noise in every frame.

    The bit rate is fixed, so that a still picture keeps its noise. A file that exists is kept.
    """
    if path.exists():
        return path
    source = f"-f rawvideo -pix_fmt bgr24 -s {CLIP_SIZE[0]}x{CLIP_SIZE[1]} -r {RATE} -i -"
    filters = f"scale={size[0]}:-2,crop={size[0]}:{size[1]},format=yuv420p,noise=alls=4:allf=t"
    codec = ["-vf", filters, "-c:v", "libx264", "-preset", "veryfast", "-b:v", bit_rate]
    partial = path.with_stem("partial")
    with subprocess.Popen(
        [*FFMPEG, *source.split(), *codec, partial], stdin=subprocess.PIPE
    ) as run:
        run.stdin.writelines(frame.tobytes() for frame in islice(frames, seconds * RATE))
    return partial.rename(path)


def looped(part, times):
    """Write a video that plays another one several times, and return its path."""
    path = part.with_stem(f"{part.stem}-{times}-times")
    if not path.exists():
        loop = ["-stream_loop", str(times - 1), "-i", part, "-c", "copy", path]
        subprocess.run([*FFMPEG, *loop], check=True)
    return path
