"""The report on a grid of experiments: a plot with intervals, and a table of the settings.

A grid has one experiment for every combination of the values of some settings.
"""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from actionwords.figures.captions import INTERVALS
from actionwords.figures.intervals import Intervals
from actionwords.figures.results import Results
from actionwords.figures.style import (
    ENCODER_STYLES,
    Files,
    draw_scores,
    figure_files,
    label_scores,
    legend_above,
    panels,
    side_by_side,
)
from actionwords.figures.text import frame_table

STYLES = list(ENCODER_STYLES.values())
RESULT = ["metric", "value", "ci_low", "ci_high"]


def grid(results: Results) -> Files:
    """Plot and tabulate the scores of a grid of experiments, with a panel for each data set.

    A grid has one experiment for every combination of the values of some settings. The first
    setting of the grid runs along the horizontal axis. Each combination of the other settings is
    one series of points.
    """
    settings, rows = results.options["settings"], []
    shown = [data for data in results.data if data.cells]
    figure, axes = panels(len(shown), 1, 0.5 + 1.9 * len(shown))
    for data, panel in zip(shown, axes.flat, strict=True):
        intervals = Intervals(data, results.seed)
        data_rows = [
            [data.title, cell, *values, metric, *intervals.score(cell, metric)]
            for metric in data.metrics
            for cell, *values in results.options["points"]
        ]
        _draw(panel, settings, [row[2:] for row in data_rows if row[-4] == data.metrics[0]])
        panel.set_title(data.heading)
        label_scores(panel, data)
        rows += data_rows
    if len(settings) > 1:
        legend_above(figure, 1 if len(settings) > 2 else 2)
    table = pd.DataFrame(rows, columns=["dataset", "experiment", *settings, *RESULT])
    text = f"Scores in percent over {' and '.join(settings)}. {INTERVALS}"
    files = figure_files(results, text, figure, table)
    printed = table.drop(columns="experiment").replace({"dataset": results.printed_names})
    return {**files, ".md": f"{files['.md']!s}\n{frame_table(printed)}\n"}


def _draw(axes: Axes, settings: list[str], rows: list[list[Any]]) -> None:
    """Plot one data set's scores for experiments that try all combinations of some settings.

    Args:
        settings: the names of the settings that vary. The first is the horizontal axis.
        rows: for each experiment, the values of those settings, followed by the metric, the score
            and the lower and upper ends of its interval.
    """
    ticks = list(dict.fromkeys(row[0] for row in rows))
    numbers = pd.to_numeric(pd.Series(ticks), errors="coerce")
    if ordered := numbers.notna().all():  # a line may join only numeric values
        ticks = [ticks[i] for i in numbers.argsort()]
    series = list(dict.fromkeys(tuple(row[1:-4]) for row in rows))
    for i, others in enumerate(series):
        points = sorted(
            (ticks.index(row[0]), *row[-3:]) for row in rows if tuple(row[1:-4]) == others
        )
        scores = pd.DataFrame(points, columns=["x", *RESULT[1:]])
        colour, marker = STYLES[3 * i % len(STYLES)]
        draw_scores(
            axes,
            scores["x"] + side_by_side(i, len(series), 0.3),
            scores,
            ordered,
            color=colour,
            marker=marker,
            label=", ".join(
                f"{name} {value}" for name, value in zip(settings[1:], others, strict=True)
            ),
        )
    slanted = {"rotation": 30, "ha": "right"} if sum(map(len, ticks)) > 45 else {}
    axes.set_xticks(range(len(ticks)), ticks, **slanted)  # type: ignore[arg-type]
    axes.set(xlabel=settings[0], xlim=(-0.5, len(ticks) - 0.5))
