"""Frames of a study's videos."""

import textwrap
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from actionwords.datasets.manifest import Video
from actionwords.features.preparation import Preparation
from actionwords.features.video import Clip
from actionwords.figures.results import Results
from actionwords.figures.style import WIDTH, Files, figure_files

COLUMNS, MOST_CLASSES = 4, 12


def middle_frame(video: Video) -> np.ndarray:
    """(h, w, 3) RGB."""
    clip = Clip(video.path, Preparation(**video.preparation), first=video.first, last=video.last)
    *_, frame = islice(clip, video.frames // 2 + 1)
    return frame[..., ::-1]


def samples(results: Results) -> Files:
    """Figure 4 of Peng et al. 2014."""
    rng = np.random.default_rng(results.seed)
    counts = [min(len(data.manifest.classes), MOST_CLASSES) for data in results.data]
    heights = [0.2 + 0.85 * -(-count // COLUMNS) for count in counts]
    figure = Figure((WIDTH, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(counts), squeeze=False, height_ratios=heights)
    for data, count, part in zip(results.data, counts, parts.flat, strict=True):
        manifest = data.manifest
        part.suptitle(data.title, size=7, weight="bold")
        axes = part.subplots(-(-count // COLUMNS), COLUMNS, squeeze=False)
        for panel in axes.flat:
            panel.set_axis_off()
        for j, panel in zip(
            np.sort(rng.choice(len(manifest.classes), count, replace=False)),
            axes.flat,
            strict=False,
        ):
            video = manifest.videos[rng.choice(np.flatnonzero(manifest.truth[:, j]))]
            panel.imshow(middle_frame(video))
            panel.set_title(textwrap.fill(", ".join(video.labels), 17, max_lines=2), size=6, pad=2)
    text = f"The middle frame of a random video, for each of up to {MOST_CLASSES} classes."
    return figure_files(results, text, figure)
