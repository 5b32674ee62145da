"""The chart that opens the claims: every measured effect, beside the published effects."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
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
from actionwords.papers.claim import TIME

Claims = Sequence[Mapping[str, Any]]

COLOURS = {SUPPORTED: BLUE, CONTRADICTED: RED, INCONCLUSIVE: FAINT}
MARKERS = "os^v<>P"  # of the data sets
SENTENCE_LANES = 3  # the room that two lines of text take in a row of the narrow chart
PUBLISHED: dict[str, Any] = {"marker": "D", "color": YELLOW, "mec": INK, "mew": 0.3, "ls": ""}
MARGIN: dict[str, Any] = {"color": BLUE, "alpha": 0.15, "lw": 0}
#: The label of the horizontal axis, by whether the panel shows claims about time.
UNITS = {False: "effect (percentage points)", True: "effect (doublings of speed)"}
CAPTION = "The effect behind each claim, with its 95% interval, coloured by its verdict."
PUBLISHED_CAPTION = (
    "Yellow diamonds are the same comparison in the paper's own tables, one for each of its data "
    "sets; they are not our results. The papers' figures give no numbers, so some claims have none."
)


def effects_caption(claims: Claims) -> str:
    """Write the chart's caption, which explains the published effects only if there are any."""
    return f"{CAPTION} {PUBLISHED_CAPTION}" if _any_published(claims) else CAPTION


def _any_published(claims: Claims) -> bool:
    return any(claim["published"] for claim in claims)


def effects_figure(table: pd.DataFrame, claims: Claims, narrow: bool = False) -> Figure:
    """Draw a row for each claim, with its effect on each data set and the published effects.

    Claims about encoding time have another unit than claims about scores, and so a second panel.

    Args:
        table: the rows of claims_details.csv, with the data sets' names as they are to be shown.
        claims: each claim's `name`, `sentence`, `paper`, `metric`, `margin`, `loss` and `published`
            effects.
        narrow: whether to fit a phone, with each claim's sentence above its row and not beside it.
    """
    markers = dict(zip(table["dataset"].unique(), cycle(MARKERS), strict=False))
    # A row has a lane for each data set, then one for the published effects.
    lanes = SENTENCE_LANES * narrow + len(markers) + 1
    by_unit: dict[str, list[Mapping[str, Any]]] = {}
    for claim in claims:
        by_unit.setdefault(UNITS[claim["metric"] == TIME], []).append(claim)
    inches = 0.5 + 0.5 * len(by_unit) + len(claims) * max(0.3, 0.08 * lanes)
    heights = [len(part) for part in by_unit.values()]
    figure, axes = panels(len(by_unit), 1, inches, WIDTH if narrow else WIDE, height_ratios=heights)
    for panel, (unit, part) in zip(axes.flat, by_unit.items(), strict=True):
        _draw_effects(panel, table, part, markers, lanes)
        _label_rows(panel, part, narrow)
        panel.set_xlabel(unit)
    axes[0, 0].tick_params(axis="x", labeltop=True)
    has_margin = any(claim["margin"] or claim["loss"] for claim in claims)
    keys = [
        *(Line2D([], [], marker=m, color=INK, ls="", label=name) for name, m in markers.items()),
        *[Line2D([], [], label="published, not ours", **PUBLISHED)] * _any_published(claims),
        *(Line2D([], [], color=colour, label=verdict) for verdict, colour in COLOURS.items()),
        *[Patch(label="the claim's margin", **MARGIN)] * has_margin,
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2 if narrow else 4)
    return figure


def _draw_effects(
    axes: Axes, table: pd.DataFrame, claims: Claims, markers: Mapping[str, str], lanes: int
) -> None:
    """Draw the measured and published effects of some claims in one panel, a row for each claim.

    Args:
        markers: the marker of each data set, in the order of their lanes.
        lanes: the number of lanes in a row. The last one is for the published effects.
    """
    first_lane = lanes - len(markers) - 1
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
    axes.axvline(0, color=INK, lw=0.5)
    axes.set_ylim(len(claims) - 0.5, -0.5)
    axes.grid(axis="x", color="#dddddd")


def _label_rows(axes: Axes, claims: Claims, narrow: bool) -> None:
    """Write each claim's sentence beside its row, or at the top of the row if `narrow`."""
    labels = [f"{AUTHORS.get(c['paper'], 'Our control')}: {c['sentence']}" for c in claims]
    axes.tick_params(axis="y", length=0)
    if not narrow:
        axes.set_yticks(range(len(claims)), [textwrap.fill(label, 56) for label in labels])
        return
    axes.set_yticks([])
    behind = {"facecolor": "white", "alpha": 0.85, "lw": 0, "pad": 0.5}
    across = axes.get_yaxis_transform()
    for y, label in enumerate(labels):
        sentence = textwrap.fill(label, 62)
        axes.text(0.01, y - 0.46, sentence, size=6.5, va="top", bbox=behind, transform=across)
