"""Synthetic recordings of a textured square in an arena, which rests, shakes or nods."""

from fractions import Fraction

import av
import cv2
import numpy as np

WIDTH, HEIGHT, RATE = 80, 64, 25


def arena_frames(times, bouts, seed):
    """Yield a grey frame for each time. In the bouts `away` and `dark` the square is not seen."""
    rng = np.random.default_rng(seed)
    floor = cv2.GaussianBlur(np.float32(rng.integers(90, 130, (HEIGHT, WIDTH))), (0, 0), 2)
    body, mask = np.zeros((2, HEIGHT, WIDTH), np.float32)
    body[18:46, 26:54] = cv2.resize(np.float32(rng.integers(0, 255, (7, 7))), (28, 28))
    mask[18:46, 26:54] = 1
    for time in times:
        elapsed = {action: time - start for action, start, end in bouts if start <= time < end}
        x, y = (12 * np.sin(2 * np.pi * elapsed.get(action, 0)) for action in ("shake", "nod"))
        shift = np.float32([[1, 0, x], [0, 1, y]])
        moved, cover = (cv2.warpAffine(image, shift, (WIDTH, HEIGHT)) for image in (body, mask))
        frame = floor if "away" in elapsed else floor * (1 - cover) + moved
        yield np.uint8(frame.clip(0, 255) * ("dark" not in elapsed))


def arena_video(path, times, bouts, seed=50, margin=0, beside=None):
    """Write a video with a frame at each time, or for so many seconds at the usual rate.

    `beside` gives the bouts of a second arena, which stands to the right of the first.
    """
    times = np.arange(round(times * RATE)) / RATE if np.isscalar(times) else times
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = arena_frames(times, bouts, seed)
    if beside is not None:
        frames = map(np.hstack, zip(frames, arena_frames(times, beside, seed + 1), strict=True))
    with av.open(str(path), "w", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("ffv1", RATE)
        stream.height, stream.width = (
            HEIGHT + 2 * margin,
            WIDTH * (1 + (beside is not None)) + 2 * margin,
        )
        stream.codec_context.time_base = Fraction(1, 1000)
        for time, pixels in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.pad(pixels, margin, "edge"), "gray")
            frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
