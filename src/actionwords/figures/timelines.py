"""Timeline figures, which draw the bouts of each class as bars over time.

A bout is one occurrence of an action, with its start and end.
"""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from actionwords.figures.results import Data
from actionwords.figures.style import BLUE, FAINT, INK, PALE, YELLOW
from actionwords.support.stretches import runs

MOST_SHOWN = 8  # recordings
WIDTH, ROW = 7, 0.22  # inches
#: How stretches of time are shaded. The outline keeps a brief stretch visible in a long recording.
UNOBSERVED: dict[str, Any] = {"facecolor": PALE, "edgecolor": FAINT, "hatch": "////", "lw": 0.3}
UNFAMILIAR: dict[str, Any] = {"color": YELLOW, "alpha": 0.3, "lw": 0.3}


def comparison(data: Data, cell: str) -> Figure:
    """Draw the annotated and the detected bouts of the test recordings with the most errors.

    A bout is one occurrence of an action, with its start and end. An error is a bout that was
    missed or falsely detected.

    Args:
        cell: the name of the experiment. Its first seed is shown.
    """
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
            annotated, detected = outcome.bouts(0, i, j)
            _bars(axes, annotated, j - 0.4, 0.38, INK)
            _bars(axes, detected[:, :2], j + 0.02, 0.38, BLUE)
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
    unfamiliar: np.ndarray | None = None,
) -> Figure:
    """Draw one recording's detected bouts (occurrences of actions) and class probabilities.

    Each class has a row, in which its bouts stand above its probability over time.

    Args:
        name: the title.
        edges: (steps + 1,), the boundaries, in seconds, of the time steps that the detector scored.
        probabilities: (steps, classes). Steps without usable video (a gap, too low a frame rate or
            a black picture) are NaN, and are hatched.
        bouts: (bouts, 4), each bout's class, start, end and probability.
        unfamiliar: (steps,) bool, the steps to shade as unlike the training videos.
    """
    figure = Figure((WIDTH, 0.85 + 0.4 * len(classes)), layout="constrained")
    axes = figure.subplots()
    for j, probability in enumerate(np.nan_to_num(probabilities).T):
        axes.stairs(
            j + 0.4 - 0.6 * probability, edges, baseline=j + 0.4, fill=True, color=FAINT, lw=0
        )
        _bars(axes, bouts[bouts[:, 0] == j, 1:3], j - 0.42, 0.18, BLUE)
    _frame(axes, classes, edges[-1], name)
    keys = [Patch(color=BLUE, label="bout"), Patch(color=FAINT, label="probability, from 0 to 1")]
    for label, steps, style in (
        ("not observed", np.isnan(probabilities[:, 0]), UNOBSERVED),
        ("unlike the training videos", unfamiliar, UNFAMILIAR),
    ):
        if steps is not None and steps.any():
            stretches = [(start, end - start) for start, end in edges[runs(steps)]]
            axes.broken_barh(stretches, (-0.5, len(classes)), zorder=0, **style)
            keys.append(Patch(label=label, **style))
    figure.legend(handles=keys, loc="outside lower right", ncols=len(keys))
    return figure


def _bars(axes: Axes, bouts: np.ndarray, top: float, height: float, colour: str) -> None:
    """Draw a horizontal bar for each bout (occurrence of an action), from its start to its end.

    `bouts` has the shape (bouts, 2), in seconds.
    """
    axes.broken_barh([(a, b - a) for a, b in bouts], (top, height), color=colour, lw=0.3)


def _frame(axes: Axes, classes: Sequence[str], seconds: float, name: str) -> None:
    """Give a timeline its title, a labelled row for each class, and a time axis."""
    axes.set_yticks(
        range(len(classes)),
        [textwrap.fill(label, 32, max_lines=2, placeholder="…") for label in classes],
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
