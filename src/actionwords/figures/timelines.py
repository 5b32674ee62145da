"""Bouts over time."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from actionwords.figures.results import Data
from actionwords.figures.style import BLUE, FAINT, INK, PALE

MOST_SHOWN = 8  # recordings
WIDTH, ROW = 7, 0.22  # inches


def comparison(data: Data, cell: str) -> Figure:
    """True and found bouts of the test recordings with most mistakes, under the first seed."""
    manifest, outcome = data.manifest, data.cells[cell]
    tested, tallies = np.concatenate(manifest.splits), np.concatenate(outcome.scores[0]).sum(axis=1)
    wrong = tallies[..., 1] + tallies[..., 2] - 2 * tallies[..., 0]  # frames, and bouts
    shown = tested[np.lexsort(-wrong.T)[:MOST_SHOWN]]
    figure = Figure(
        (WIDTH, 0.35 + len(shown) * (0.42 + ROW * len(manifest.classes))), layout="constrained"
    )
    for i, axes in zip(shown, figure.subplots(len(shown), squeeze=False).flat, strict=True):
        video = manifest.videos[i]
        for j in range(len(manifest.classes)):
            true, found = outcome.bouts(0, i, j)
            _bars(axes, true, j - 0.4, 0.38, INK)
            _bars(axes, found[:, :2], j + 0.02, 0.38, BLUE)
        _frame(axes, manifest.classes, video.seconds, video.id)
        axes.set_xlim(video.span or None)
    keys = [Patch(color=INK, label="annotated"), Patch(color=BLUE, label="detected")]
    figure.legend(handles=keys, loc="outside upper right", ncols=2, title=f"{data.heading}: {cell}")
    return figure


def timeline(
    name: str,
    classes: Sequence[str],
    edges: np.ndarray,
    probabilities: np.ndarray,
    bouts: np.ndarray,
) -> Figure:
    """One recording's bouts, (n, 4), over each class's probability, (steps, classes)."""
    figure = Figure((WIDTH, 0.85 + 0.4 * len(classes)), layout="constrained")
    axes = figure.subplots()
    for j, probability in enumerate(probabilities.T):
        axes.stairs(
            j + 0.4 - 0.6 * probability, edges, baseline=j + 0.4, fill=True, color=FAINT, lw=0
        )
        _bars(axes, bouts[bouts[:, 0] == j, 1:3], j - 0.42, 0.18, BLUE)
    _frame(axes, classes, edges[-1], name)
    keys = [Patch(color=BLUE, label="bout"), Patch(color=FAINT, label="probability, from 0 to 1")]
    figure.legend(handles=keys, loc="outside lower right", ncols=2)
    return figure


def _bars(axes: Axes, bouts: np.ndarray, top: float, height: float, colour: str) -> None:
    axes.broken_barh([(a, b - a) for a, b in bouts], (top, height), color=colour, lw=0.3)


def _frame(axes: Axes, classes: Sequence[str], seconds: float, name: str) -> None:
    axes.set_yticks(
        range(len(classes)),
        [textwrap.fill(each, 32, max_lines=2, placeholder="…") for each in classes],
    )
    axes.hlines(np.arange(1, len(classes)) - 0.5, 0, seconds, PALE, lw=0.6)
    axes.set(xlim=(0, seconds), ylim=(len(classes) - 0.5, -0.5))
    axes.set_title(name, loc="left")
    axes.tick_params(axis="y", length=0)
    unit = 60 if seconds > 300 else 1
    locator = MaxNLocator(10, steps=[1, 2, 5, 10], integer=True)
    ticks = unit * np.array(locator.tick_values(0, seconds / unit))
    axes.set_xticks([tick for tick in ticks if 0 <= tick <= seconds])
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda t, _: f"{t / unit:g} {'min' if unit > 1 else 's'}")
    )
