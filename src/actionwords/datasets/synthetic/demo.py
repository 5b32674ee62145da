"""Generating the demo's data set: labelled synthetic clips of a stick figure's actions.

With them the whole workflow runs without a download. Scores on them say nothing about real videos.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.datasets.synthetic.figure import ARMS, LEGS, Figure
from actionwords.support.storage import whole

WIDTH, HEIGHT, FPS = 96, 72, 25
MARGIN = 48  # The scenery extends this many pixels beyond the first frame.
TRAIN_SHARE = 0.6
ACTIONS = [*ARMS, *LEGS]
BOUTS = ["wave", "kick", "squat", "freeze"]


def generate(folder: Path, performers: int, multi_label: bool) -> list[Video]:
    """Write the demo's synthetic clips to a folder, and return them with a train/test split.

    A performer is one randomly drawn stick figure, and is either trained or tested on. The same
    arguments give the same clips. In the single-label set, each performer has one clip of each
    action. In the multi-label set each has four clips, most of which combine an action of the arms
    with one of the legs.
    """
    videos = []
    for performer in range(performers):
        rng = np.random.default_rng([performer, multi_label])
        figure = Figure.random(rng)
        takes = [[action] for action in ACTIONS]
        if multi_label:
            pairs = zip(rng.permutation(list(ARMS)), rng.permutation(list(LEGS)), strict=True)
            takes = [
                *([str(arms), str(legs)] for arms, legs in pairs),
                takes[performer % len(takes)],
            ]
        role = "train" if performer < TRAIN_SHARE * performers else "test"
        for actions in takes:
            name = f"synthetic_p{performer:02}_{'_'.join(actions)}.avi"
            write_video(folder / name, film(figure, actions, rng))
            videos.append(
                Video(name, str(folder / name), sorted(actions), f"p{performer:02}", [role])
            )
    return videos


def record(folder: Path, performers: int) -> list[Video]:
    """Write a long synthetic video of each stick figure, whose actions alternate with pauses.

    The result lists the videos, with the label, start and end of every action. The camera is fixed.
    In a pause the figure fidgets and drifts. In a bout of `freeze` nothing moves at all.
    """
    videos = []
    for performer in range(performers):
        rng = np.random.default_rng([performer, 2])
        figure, poses, bouts = Figure.random(rng), list[np.ndarray](), []
        for action in rng.permutation(BOUTS * 2).tolist():
            poses += list(figure.perform([], int(rng.integers(25, 50)), rng))
            frames, start = int(rng.integers(35, 70)), len(poses)
            poses += (
                [poses[-1]] * frames
                if action == "freeze"
                else list(figure.perform([action], frames, rng))
            )
            bouts.append([action, start / FPS, len(poses) / FPS, ""])
        moving = np.array([a is not b for a, b in pairwise([None, *poses])])
        drift = 14 * np.sin(moving.cumsum() / 16)[:, None, None] * (1, 0)
        name = f"synthetic_p{performer:02}.avi"
        write_video(folder / name, _fixed_camera(figure, np.array(poses) + drift, rng))
        role = "train" if performer < TRAIN_SHARE * performers else "test"
        videos.append(
            Video(name, str(folder / name), sorted(BOUTS), f"p{performer:02}", [role], bouts=bouts)
        )
    return videos


def _fixed_camera(
    figure: Figure, poses: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    scenery = _scenery(rng)[:HEIGHT, :WIDTH]
    for pose in poses:
        figure.draw(frame := scenery.copy(), pose + np.array([WIDTH, HEIGHT]) / 2)
        yield (frame + rng.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8)


def film(figure: Figure, actions: list[str], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Render BGR frames of a stick figure that acts in front of a cluttered background.

    The camera pans, zooms and shakes.
    """
    frames = int(rng.integers(26, 41))
    scenery = _scenery(rng)
    place = np.array([WIDTH, HEIGHT]) / 2 + MARGIN + rng.uniform(-1, 1, 2) * (16, 5)
    poses = figure.perform(actions, frames, rng)
    pan, zoom, roll = rng.normal(0, (0.45, 0.15)), rng.normal(0, 0.003), rng.normal(0, 0.1)
    shake = rng.normal(0, 0.25, (frames, 2)).cumsum(axis=0)
    for t, pose in enumerate(poses):
        scene = scenery.copy()
        figure.draw(scene, pose + place)
        camera = cv2.getRotationMatrix2D(place.tolist(), roll * t, 1 + zoom * t)
        camera[:, 2] += pan * (t - frames / 2) + shake[t] - MARGIN
        frame = cv2.warpAffine(scene, camera, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        yield (frame + rng.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8)


def write_video(path: Path, frames: Iterator[np.ndarray], fps: float = FPS) -> None:
    """Write BGR frames to an uncompressed AVI file.

    Lossless compression would only halve these noisy frames, and the demo would then spend a fifth
    of its time on decoding them.
    """
    # With `bitexact`, the file does not name FFmpeg's version. Videos are sorted by the hash of
    # their contents before they are sampled, so the demo's scores would depend on that version.
    with whole(path) as partial, av.open(partial, "w", options={"fflags": "+bitexact"}) as file:
        stream = file.add_stream("rawvideo", Fraction(fps).limit_denominator(1001))
        assert isinstance(stream, av.VideoStream)
        for number, frame in enumerate(frames):
            if number == 0:
                stream.pix_fmt, (stream.height, stream.width) = "bgr24", frame.shape[:2]
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))


def _scenery(rng: np.random.Generator) -> np.ndarray:
    size = (WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN)
    image = np.full((*size[::-1], 3), rng.uniform(90, 170, 3))
    for grain in (3, 8, 24):
        noise = rng.normal(0, rng.uniform(8, 22), (size[1] // grain, size[0] // grain))
        image += cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)[..., None]
    scenery = image.clip(0, 255).astype(np.uint8)
    for _ in range(14):
        corner = rng.integers(0, size)
        colour = rng.uniform(50, 210, 3).tolist()
        cv2.rectangle(
            scenery, corner.tolist(), (corner + rng.integers(4, 26, 2)).tolist(), colour, 2
        )
    return scenery
