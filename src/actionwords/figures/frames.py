"""Decoding example frames of the data sets' videos, and drawing them for figures and the report."""

import textwrap
from collections.abc import Sequence
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from actionwords.datasets.manifest import Video
from actionwords.figures.results import Data, Results
from actionwords.figures.style import WIDTH, Files, figure_files
from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation
from actionwords.video.seeking import frames_at

COLUMNS, MOST_CLASSES = 4, 12
#: The note, in Markdown, that stands in for hidden frames. The gap names the frames.
FRAMES_LEFT_OUT = "{} are left out; `show_frames: true` shows them."


def some_frames(video: Video, count: int) -> list[np.ndarray]:
    """Divide a video into `count` equal parts, and decode the middle frame of each part.

    Returns:
        RGB frames, each (height, width, 3).
    """
    clip = Clip(video.path, Preparation(**video.preparation), first=video.first, last=video.last)
    wanted = [int((i + 0.5) * video.frames / count) for i in range(count)]
    return [frame[..., ::-1] for t, frame in enumerate(islice(clip, wanted[-1] + 1)) if t in wanted]


def frames_between(video: Video, span: Sequence[float], count: int) -> list[np.ndarray]:
    """Do as `some_frames` does for the part of a long recording between two times in seconds."""
    times = np.linspace(span[0], span[1], 2 * count + 1)[1::2].tolist()
    frames = frames_at(video.path, Preparation(**video.preparation), times)
    return [frame[..., ::-1] for frame in frames]


def left_out(datasets: Sequence[Data]) -> str:
    """Write a sentence that names the data sets whose video frames a figure leaves out.

    These are the data sets whose setting `show_frames` is false. If there are none, return "".
    """
    names = " and ".join(data.printed_name for data in datasets if not data.show_frames)
    return names and FRAMES_LEFT_OUT.format(f"Frames of {names}")


def samples(results: Results) -> Files:
    """Draw Figure 4 of Peng et al. 2014: an example frame for each of several classes."""
    rng = np.random.default_rng(results.seed)
    counts = [min(len(data.manifest.classes), MOST_CLASSES) for data in results.data]
    heights = [0.2 + 0.85 * -(-count // COLUMNS) for count in counts]
    figure = Figure((WIDTH, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(counts), squeeze=False, height_ratios=heights)
    for data, count, part in zip(results.data, counts, parts.flat, strict=True):
        manifest = data.manifest
        part.suptitle(data.heading, size=7, weight="bold")
        axes = part.subplots(-(-count // COLUMNS), COLUMNS, squeeze=False)
        for panel in axes.flat:
            panel.set_axis_off()
        for j, panel in zip(
            np.sort(rng.choice(len(manifest.classes), count, replace=False)),
            axes.flat,
            strict=False,
        ):
            video = manifest.videos[rng.choice(np.flatnonzero(manifest.truth[:, j]))]
            panel.imshow(some_frames(video, 1)[0] if data.show_frames else np.full((3, 4, 3), 0.93))
            panel.set_title(textwrap.fill(", ".join(video.labels), 17, max_lines=2), size=6, pad=2)
    text = f"The middle frame of a random video, for each of up to {MOST_CLASSES} classes."
    return figure_files(results, f"{text} {left_out(results.data)}".strip(), figure)
