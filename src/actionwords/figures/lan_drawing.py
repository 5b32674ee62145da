"""Our own drawing of Figure 1 of Lan et al. 2015, made from a video of the user's data sets."""

from dataclasses import replace
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import ImprovedTrajectories
from actionwords.features.idt.volumes import with_volumes
from actionwords.figures.diagram import arrow, box
from actionwords.figures.frames import left_out
from actionwords.figures.results import Data, Results
from actionwords.figures.style import BLUE, RED, WIDTH, YELLOW, Files, figure_files
from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation

#: The example video is chosen from among this many random videos that have trajectories.
TRIED = 8
#: At most this many trajectories are drawn on the frame.
DRAWN = 150
#: The frames of a trajectory's volume that are shown.
SLICES = [0, 3, 7, 10, 14]


def overview(results: Results) -> Files:
    """Draw Figure 1 of Lan et al. 2015, an overview of the two-stream ConvISA method.

    The figure shows trajectories on a video frame, the space-time volumes of grey values and of
    optical flow around one trajectory, and the steps that turn each volume into a descriptor.
    """
    data, idt = max(results.data, key=lambda dataset: dataset.show_frames), ImprovedTrajectories()
    rng = np.random.default_rng(results.seed)
    video, clip, step = _example(data, idt, rng)
    paths = step.points * step.scale[:, None, None]
    # Among the trajectories at the finest scale, choose one that travels far but is no outlier.
    finest = np.flatnonzero(step.level == step.level[0])
    travel = np.linalg.norm(paths[finest, -1] - paths[finest, 0], axis=1)
    chosen = finest[np.argsort(travel)[int(0.9 * len(finest))]]
    volumes = next(
        with_volumes(
            idt,
            clip,
            ("grey", "flow"),
            lambda other_step: (
                (np.arange(len(other_step.level)) == chosen) & (other_step.frame == step.frame)
            ),
        )
    )

    figure = Figure((WIDTH, 4.3))
    top = figure.add_axes((0, 0.535, 1, 0.42))
    frame, grey = next(islice(clip, step.frame, None))[..., ::-1], volumes["grey"][0, 0]
    if not data.show_frames:
        frame, grey = np.full_like(frame, 90), np.full_like(grey, 90)
    top.imshow(frame)
    drawn_paths = paths[rng.permutation(len(paths))[:DRAWN]]
    top.add_collection(
        LineCollection(drawn_paths.tolist(), colors="#88CCEE", linewidths=0.5), autolim=False
    )
    top.plot(*paths[chosen].T, color=YELLOW, lw=1.3, scalex=False, scaley=False)
    side = idt.patch * step.scale[chosen]
    corner = step.patch_corners(idt.patch)[chosen, -1] * step.scale[chosen] - 0.5
    top.add_patch(Rectangle(corner, side, side, fill=False, edgecolor=YELLOW, lw=1))
    top.set_title("Trajectories that end on this frame, and one patch")
    top.set_axis_off()
    _streams(figure.add_axes((0, 0, 1, 0.5)), grey, volumes["flow"][0])
    text = (
        "Two-stream ConvISA. Along each trajectory, the grey values and the stabilised flow form "
        f"volumes of 32 x 32 x 15, of which five frames are shown. The video is {video.id}."
    )
    return figure_files(replace(results, data=[data]), f"{text} {left_out([data])}".strip(), figure)


def _example(
    data: Data, idt: ImprovedTrajectories, rng: np.random.Generator
) -> tuple[Video, Clip, Step]:
    """Choose a typical video to draw: among a few random ones, the median by trajectory count.

    Each video is tracked only up to the first frame at which motion trajectories are completed. Its
    count is the number of trajectories completed at that frame.

    Returns:
        A tuple of the video, the Clip that decodes it, and the tracker's output for that frame.
    """
    candidates = []
    for i in rng.permutation(len(data.manifest.videos)):
        video = data.manifest.videos[i]
        clip = Clip(
            video.path, Preparation(**video.preparation), video.boxes, video.first, video.last
        )
        if step := next((step for step in idt.steps(clip) if len(step.level)), None):
            candidates.append((video, clip, step))
        if len(candidates) == TRIED:
            break
    if not candidates:
        raise InputError(
            f"lan_fig1 cannot be drawn, because no video of {data.name} has a motion trajectory. "
            "Use a data set whose videos show movement and are longer than 15 frames, or leave "
            "this figure out."
        )
    return sorted(candidates, key=lambda candidate: len(candidate[2].level))[len(candidates) // 2]


def _streams(axes: Axes, grey: np.ndarray, flow: np.ndarray) -> None:
    """Draw flow diagrams of the two ConvISA networks, one on pixels and one on optical flow.

    Each diagram stands under a few frames of the network's input.

    Args:
        grey: (frames, height, width), the grey values around one trajectory.
        flow: (2, frames, height, width), the optical flow around the same trajectory.
    """
    axes.set(xlim=(0, 35), ylim=(21.5, 0), autoscale_on=False)
    axes.set_axis_off()
    for left, name, colour, descriptor in (
        (0, "Grey volume", BLUE, "LOP"),
        (18, "Flow volume", RED, "LOF"),
    ):
        middle = left + 8.5
        axes.text(middle, 0.6, name, ha="center", va="center")
        for i, t in enumerate(SLICES):
            x, y = left + 0.3 + 3.3 * i, 1.6
            extent = (x, x + 3.1, y + 3.1, y)
            image = grey[t] if descriptor == "LOP" else np.full_like(grey[t], 235)
            axes.imshow(image, "gray", vmin=0, vmax=255, extent=extent, aspect="auto")
            if descriptor == "LOF":
                u, v = flow[:, t, 4::8, 4::8]
                grid = np.meshgrid(*(start + 3.1 * (np.arange(4) + 0.5) / 4 for start in (x, y)))
                scale = np.linalg.norm(flow[:, SLICES], axis=0).max() / 0.9
                axes.quiver(
                    *grid,
                    u,
                    v,
                    color=RED,
                    angles="xy",
                    scale_units="xy",
                    scale=scale,
                    width=0.003,
                    pivot="middle",
                )
        stages = [
            "ISA, sliding over sub-blocks",
            "PCA, and a second ISA",
            f"{descriptor} descriptor",
        ]
        for i, stage in enumerate(stages):
            arrow(axes, (middle, 4.9 + 3.9 * i), (middle, 6.4 + 3.9 * i))
            box(
                axes,
                (middle, 7.6 + 3.9 * i),
                (15.5, 2.4),
                stage,
                to_rgba(colour, 0.5 if i == 2 else 0.2),
            )
        arrow(axes, (middle, 16.6), (middle, 18.1))
    box(
        axes,
        (17.5, 19.3),
        (33.5, 2.4),
        "PCA and a Fisher vector each, joined; linear SVM; re-ranking",
    )
