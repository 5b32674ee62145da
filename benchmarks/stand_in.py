"""A stand-in for HMDB51's two archives: the official names and lists, with generated videos.

Each video shows a patterned square that moves over a still background. The direction and
speed of the square depend on the class, so a run that mixes up videos or labels scores near chance.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from archives import rarred

from actionwords.datasets.public.benchmarks import BENCHMARKS

WIDTH, HEIGHT, SQUARE = 64, 48, 10  # pixels
#: Most videos are as short as HMDB51's shortest. One in 16 is long enough for all steps of MIFS.
SHORT, LONG, LONG_EVERY = 17, 64, 16
DIRECTIONS, SPEEDS = 17, (1.1, 1.35, 1.6)  # 51 classes; pixels a frame
TRUNCATED_SHARE = 0.6  # of the bytes of the first video


def texture(rng, height, width):
    """Draw a random grey pattern with blobs of a few pixels."""
    coarse = rng.uniform(0, 255, (-(-height // 4), -(-width // 4))).astype(np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def write_video(file, number, label):
    """Write the video with some number, whose class has the index `label`, in HMDB51's codec."""
    rng = np.random.default_rng(number)
    background, square = texture(rng, HEIGHT, WIDTH), texture(rng, SQUARE, SQUARE)
    angle = 2 * np.pi * (label % DIRECTIONS + rng.normal(0, 0.2)) / DIRECTIONS
    velocity = SPEEDS[label // DIRECTIONS] * np.array([np.cos(angle), np.sin(angle)])
    middle = (np.array([WIDTH, HEIGHT]) - SQUARE) / 2
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"XVID"), 30, (WIDTH, HEIGHT))
    for time in range(SHORT if number % LONG_EVERY else LONG):
        corner = middle + (abs(time % 32 - 16) - 8) * velocity  # it turns back every 16 frames
        placing, frame = np.column_stack([np.eye(2), corner]), background.copy()
        cv2.warpAffine(square, placing, (WIDTH, HEIGHT), frame, borderMode=cv2.BORDER_TRANSPARENT)
        writer.write(np.dstack([frame.clip(0, 255).astype(np.uint8)] * 3))
    writer.release()


def archives(folder_of_lists, every=1):
    """Build both archives in the official layout, and name the one video that is truncated.

    Args:
        folder_of_lists: the folder of HMDB51's 153 lists, `CLASS_test_splitN.txt`.
        every: keep only every so-manyth video, for a quick trial.

    Returns:
        The content of each archive by its file name, and the name of the truncated video.
    """
    lists = {path.name: path for path in sorted(Path(folder_of_lists).glob("*_test_split?.txt"))}
    videos, classes = list(BENCHMARKS["hmdb51"].read(lists))[::every], {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, video in enumerate(videos):
            clips = classes.setdefault(label := video.labels[0], {})
            write_video(file := Path(scratch, "clip.avi"), number, len(classes) - 1)
            content = file.read_bytes()
            length = len(content) if number else int(TRUNCATED_SHARE * len(content))
            clips[f"{label}/{video.id}"] = content[:length]
    packed_lists = {
        f"testTrainMulti_7030_splits/{n}": path.read_bytes() for n, path in lists.items()
    }
    return {
        "hmdb51_org.rar": rarred({f"{name}.rar": rarred(clips) for name, clips in classes.items()}),
        "test_train_splits.rar": rarred(packed_lists),
    }, videos[0].id
