"""Plots that compare conditions, with a panel for each class and a mark for each subject."""

import textwrap
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from actionwords.commands.summarising.colours import palette, shown
from actionwords.figures.style import FAINT, INK, WIDE, WIDTH
from actionwords.summary.detected import UNRELIABLE

#: The measures that are plotted, with the titles of their axes.
MEASURES = {
    "count": "Number of bouts",
    "rate": "Bouts per observed minute",
    "total": "Total duration (s)",
    "share": "Share of observed time (%)",
    "mean": "Mean length of a bout (s)",
    "latency": "Latency of the first bout (s)",
}
UNEQUAL = 1.1  # a plot of sums says so if the subjects' observed times differ by this factor
PANEL_HEIGHT = 1.55  # inches
SHORTEST_BIN = (
    0.1  # a share is not drawn for a bin with less than this part of a full bin's observed time
)


def by_condition(table: pd.DataFrame, measure: str, condition: str | None) -> Figure:
    """Plot one measure with a point for each subject, and a line at each condition's mean.

    A subject that was measured in two neighbouring conditions has its two points joined.

    Args:
        table: a summary with one row for each subject, condition and class.
        condition: the table's column that is compared. Without one, all subjects form one group.
    """
    conditions = _conditions(table, condition)
    place, names = pd.factorize(conditions)
    subject = pd.factorize(table["subject"])[0]
    # Subjects are spread evenly, and keep their places in all panels and plots.
    rank = pd.Series(subject).groupby(place).rank(method="dense")
    size = rank.groupby(place).transform("max").to_numpy()
    x = place + (rank.to_numpy() - (size + 1) / 2) * np.minimum(0.11, 0.55 / size)
    values = table[measure].to_numpy(float, na_value=np.nan) * (100 if measure == "share" else 1)
    colours = np.array([to_hex(colour) for colour in palette(len(names))])
    column_width = np.clip(0.052 * max(map(len, names)), 0.42, 0.8)
    figure, panels = _panels(table, 0.35 + max(column_width * len(names), 0.9), MEASURES[measure])
    for label, axes in panels.items():
        rows = (table["label"] == label).to_numpy()
        drawn = rows & ~np.isnan(values)
        grid = np.full((subject.max() + 1, len(names), 2), np.nan)
        grid[subject[rows], place[rows]] = np.column_stack([x, values])[rows]
        joined = grid[(~np.isnan(grid[..., 1])).sum(axis=1) > 1]
        axes.add_collection(LineCollection(list(joined), colors=FAINT, lw=0.4, alpha=0.6))
        area = np.clip(300 / size.max(), 2, 13)
        axes.scatter(
            x[drawn], values[drawn], area, colours[place[drawn]], lw=0, alpha=0.85, zorder=3
        )
        means = pd.Series(values[drawn]).groupby(place[drawn]).mean()
        axes.hlines(means, means.index - 0.33, means.index + 0.33, INK, lw=0.9, zorder=2)
        known, listed = (
            np.bincount(place[chosen], minlength=len(names)) for chosen in (drawn, rows)
        )
        ticks = [
            f"{shown(name, 13, 3)}\nn = {count}" + f" of {of}" * bool(count < of)
            for name, count, of in zip(names, known, listed, strict=True)
        ]
        axes.set_xticks(range(len(names)), ticks, size=6)
        axes.set_xlim(-0.55, len(names) - 0.45)
        _scale(axes, values[drawn], is_count=measure == "count")
    key = "Each point is a subject, and each bar is their mean. n counts the subjects with a value."
    observed = table["observed"][table["observed"] > 0]
    if measure in ("count", "total") and observed.max() > UNEQUAL * observed.min():
        key += (
            f" The subjects were observed for {observed.min():,.0f} to {observed.max():,.0f} s, so "
            f"{'rates' if measure == 'count' else 'shares'} are a fairer comparison."
        )
    figure.supxlabel(textwrap.fill(key, int(20 * figure.get_figwidth())), size=6.5)
    figure.suptitle(
        MEASURES[measure] + f", by {shown(condition or '', 40, 1)}" * bool(condition), size=8
    )
    return figure


def over_time(table: pd.DataFrame, condition: str | None) -> Figure:
    """Plot each class's share of the observed time against the time bins.

    Each subject has a thin line, and the mean of each condition has a thick one.

    Args:
        table: a summary with one row for each subject, condition, time bin and class.
    """
    bin_seconds = float((table["bin_end"] - table["bin_start"]).max())
    unit, unit_name = (60, "min") if table["bin_end"].max() > 600 else (1, "s")
    # A session rarely ends on the border of a bin, and its last moment would stand for a whole bin.
    fullest = table.groupby(["subject", _conditions(table, condition)])["observed"].transform("max")
    is_drawn = table["observed"] >= SHORTEST_BIN * fullest
    shares = pd.DataFrame(
        {
            "label": table["label"],
            "condition": _conditions(table, condition),
            "subject": table["subject"],
            "middle": (table["bin_start"] + bin_seconds / 2) / unit,
            "percent": 100 * table["share"].where(is_drawn),
        }
    )
    names = shares["condition"].unique()
    colours = dict(zip(names, palette(len(names)), strict=True))
    figure, panels = _panels(table, 2.2, MEASURES["share"])
    figure.set_figheight(figure.get_figheight() + 0.4)  # for the legend
    for (label, name), rows in shares.groupby(["label", "condition"], sort=False):
        lines = rows.pivot(index="subject", columns="middle", values="percent")
        x, y = np.broadcast_arrays(lines.columns.to_numpy(), lines.to_numpy())
        alpha = float(np.clip(10 / len(lines), 0.05, 0.4))
        thin = LineCollection(list(np.dstack([x, y])), colors=colours[name], lw=0.4, alpha=alpha)
        panels[label].add_collection(thin)
        # A value between two missing ones is part of no line.
        is_missing = np.isnan(np.pad(y, ((0, 0), (1, 1)), constant_values=np.nan))
        is_alone = is_missing[:, :-2] & is_missing[:, 2:]
        panels[label].scatter(x[is_alone], y[is_alone], 3, [colours[name]], alpha=alpha, lw=0)
        marker = "o" if lines.shape[1] <= 30 else ""
        panels[label].plot(
            lines.mean(), color=colours[name], lw=1.3, marker=marker, ms=2.2, zorder=3
        )
    for label, axes in panels.items():
        axes.set_xlim(0, max(shares["middle"][is_drawn].max() + bin_seconds / 2 / unit, 1e-3))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        _scale(axes, shares["percent"][shares["label"] == label].dropna().to_numpy())
    keys = [Line2D([], [], color=colours[name], lw=1.3, label=shown(name, 24)) for name in names]
    keys.append(Line2D([], [], color=FAINT, lw=0.4, label="one subject"))
    columns = int(
        16 * figure.get_figwidth() / (max(len(shown(name, 24, 1)) for name in names) + 10)
    )
    title = f"Means by {shown(condition, 40, 1)}" if condition else "Mean"
    figure.legend(
        handles=keys,
        loc="outside upper center",
        ncols=min(len(keys), columns),
        title=title,
        title_fontsize=8,
    )
    figure.supxlabel(
        f"Time since the session began ({unit_name}), in bins of {bin_seconds:g} s", size=7
    )
    return figure


def _conditions(table: pd.DataFrame, condition: str | None) -> pd.Series:
    """Return each row's condition. Without a column of conditions, all rows have the same."""
    return table[condition] if condition else pd.Series("all subjects", table.index)


def _panels(table: pd.DataFrame, width: float, y_label: str) -> tuple[Figure, dict[str, Axes]]:
    """Create a figure with a panel for each class, each at least `width` inches wide."""
    labels = table["label"].unique()
    rows = ceil(len(labels) / max(int(WIDE / width), 1))
    columns = ceil(len(labels) / rows)
    figure_width = np.clip(1.25 * width * columns, WIDTH, max(WIDE, min(width, 30)))
    figure = Figure((figure_width, 0.6 + PANEL_HEIGHT * rows), layout="constrained")
    panels = {label: figure.add_subplot(rows, columns, i + 1) for i, label in enumerate(labels)}
    unreliable = set(table["label"][table["note"].str.contains(UNRELIABLE)])
    for label, axes in panels.items():
        title = shown(label, int(15 * figure_width / columns))
        axes.set_title(title + "\n(not reliably detected)" * (label in unreliable))
    figure.supylabel(y_label, size=7)
    return figure, panels


def _scale(axes: Axes, values: np.ndarray, is_count: bool = False) -> None:
    """Let a panel's vertical axis run from zero to just above its greatest value."""
    top = values.max(initial=0) or 1
    axes.set_ylim(-0.04 * top, 1.08 * top)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_count))
    axes.grid(axis="y")
    axes.set_axisbelow(True)
