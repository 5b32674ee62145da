"""Rule axes: fit the PCA that compresses the sliding-window vectors of long recordings."""

from pathlib import Path

import numpy as np

from actionwords.index.axes import fit_axes
from actionwords.index.sampling import sampled_windows
from actionwords.stages.progress import Progress
from actionwords.stages.settings import Axes
from actionwords.stages.videos import chosen, flat
from actionwords.stages.views import open_views
from actionwords.support.storage import write_archive


def run(output: Path, settings: Axes) -> None:
    """Fit and write one PCA for each view, on random windows of the training recordings only.

    A view is one way of encoding a recording, such as with or without mirror images.
    """
    frames = sum(video.frames for video in flat(chosen(settings.views[0][0].features.videos)))
    rng = np.random.default_rng(settings.seed)
    samples: list[list[np.ndarray]] = [[] for _ in settings.views]
    progress = Progress(frames, "frames")
    for _, video, views in open_views(settings.views):
        for batch in sampled_windows(views, frames, rng):
            for sample, vectors in zip(samples, batch, strict=True):
                sample.append(vectors)
        progress.advance(video.frames)
    with write_archive(output, "axes") as archive:
        for view, sample in enumerate(samples):
            archive.add(fit_axes(np.concatenate(sample)).arrays, f"{view}/")
