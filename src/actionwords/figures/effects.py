"""The chart that opens the claims: every measured effect, beside the published effects."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from actionwords.evaluation.verdict import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTABLE
from actionwords.figures.names import AUTHORS
from actionwords.figures.style import (
    BLUE,
    FAINT,
    INK,
    RED,
    WIDE,
    WIDTH,
    YELLOW,
    panels,
    side_by_side,
)

COLOURS = {SUPPORTED: BLUE, CONTRADICTED: RED, INCONCLUSIVE: FAINT}
MARKERS = "os^v<>P"  # of the data sets
SENTENCE_LANES = 3  # the room that two lines of text take in a row of the narrow chart
PUBLISHED: dict[str, Any] = {"marker": "D", "color": YELLOW, "mec": INK, "mew": 0.3, "ls": ""}
MARGIN: dict[str, Any] = {"color": BLUE, "alpha": 0.15, "lw": 0}
CAPTION = (
    "The effect behind each claim, with its 95% interval, coloured by its verdict. Yellow diamonds "
    "are the same comparison in the paper's own tables, one for each of its data sets; they are "
    "not our results. The papers' figures give no numbers, so some claims have none."
)


def effects_figure(
    table: pd.DataFrame, claims: Sequence[Mapping[str, Any]], narrow: bool = False
) -> Figure:
    """Draw a row for each claim, with its effect on each data set and the published effects.

    Args:
        table: the rows of claims_details.csv, with the data sets' names as they are to be shown.
        claims: each claim's `name`, `sentence`, `paper`, `margin`, `loss` and `published` effects.
        narrow: whether to fit a phone, with each claim's sentence above its row and not beside it.
    """
    markers = dict(zip(table["dataset"].unique(), cycle(MARKERS), strict=False))
    # A row has a lane for each data set, then one for the published effects.
    first_lane = SENTENCE_LANES * narrow
    lanes = first_lane + len(markers) + 1
    inches = 1 + len(claims) * max(0.3, 0.08 * lanes)
    figure, [[axes]] = panels(1, 1, inches, WIDTH if narrow else WIDE)
    across = axes.get_yaxis_transform()  # from 0 at the left edge to 1 at the right
    for y, claim in enumerate(claims):
        rows = table[(table["claim"] == claim["name"]) & (table["verdict"] != UNTESTABLE)]
        if y % 2:
            axes.axhspan(y - 0.5, y + 0.5, color="#f5f5f5", lw=0, zorder=0)
        if tolerated := claim["margin"] or claim["loss"]:
            axes.fill_betweenx([y - 0.5, y + 0.5], -tolerated, claim["margin"] or 0, **MARGIN)
        for row in rows.itertuples():
            height = y + side_by_side(first_lane + [*markers].index(row.dataset), lanes, 0.9)
            colour = COLOURS[row.verdict]
            axes.plot([row.ci_low, row.ci_high], [height] * 2, color=colour)
            axes.plot(row.effect, height, marker=markers[row.dataset], color=colour, mew=0)
        if rows.empty:
            axes.text(0.99, y + 0.3, UNTESTABLE, style="italic", ha="right", transform=across)
        published = list(claim["published"].values())
        axes.plot(
            published, [y + side_by_side(lanes - 1, lanes, 0.9)] * len(published), **PUBLISHED
        )
    labels = [f"{AUTHORS.get(c['paper'], 'Our control')}: {c['sentence']}" for c in claims]
    if narrow:
        axes.set_yticks([])
        behind = {"facecolor": "white", "alpha": 0.85, "lw": 0, "pad": 0.5}
        for y, label in enumerate(labels):
            sentence = textwrap.fill(label, 62)
            axes.text(0.01, y - 0.46, sentence, size=6.5, va="top", bbox=behind, transform=across)
    else:
        axes.set_yticks(range(len(claims)), [textwrap.fill(label, 56) for label in labels])
    axes.axvline(0, color=INK, lw=0.5)
    axes.set(ylim=(len(claims) - 0.5, -0.5), xlabel="effect (percentage points)")
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labeltop=True)
    axes.grid(axis="x", color="#dddddd")
    keys = [
        *(Line2D([], [], marker=m, color=INK, ls="", label=name) for name, m in markers.items()),
        Line2D([], [], label="published, not ours", **PUBLISHED),
        *(Line2D([], [], color=colour, label=verdict) for verdict, colour in COLOURS.items()),
        Patch(label="the claim's margin", **MARGIN),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2 if narrow else 4)
    return figure
