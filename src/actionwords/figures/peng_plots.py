"""Figures 5 to 9 of Peng et al. 2014."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from actionwords.encoding.encoder import SUPER_VECTOR
from actionwords.encoding.registry import ENCODERS
from actionwords.figures.names import title
from actionwords.figures.results import Data, Results
from actionwords.figures.style import (
    ENCODER_STYLES,
    FAINT,
    Files,
    figure_files,
    label_scores,
    legend_above,
    panels,
)


def preprocessing(results: Results) -> Files:
    """Figure 5."""
    figure, axes = panels(len(results.data), 1, 0.3 + 1.35 * len(results.data))
    for data, panel in zip(results.data, axes.flat, strict=True):
        names = _parts(data, 1)
        for i, encoder in enumerate(names):
            for shift, kind in ((-0.19, "raw"), (0.19, "whitened")):
                bar = panel.bar(
                    i + shift,
                    data.value(f"{kind}/{encoder}"),
                    0.34,
                    **_bar(ENCODER_STYLES[encoder][0], kind),
                )
                panel.bar_label(bar, fmt="%.1f", size=6.5, padding=1)
        panel.set_xticks(range(len(names)), [ENCODERS[name].title for name in names])
        panel.set(title=data.title, xlabel="encoder")
        panel.margins(y=0.15)
        label_scores(panel, data)
    kinds = {"raw": "without", "whitened": "with PCA and whitening"}
    keys = [Patch(label=label, **_bar(FAINT, kind)) for kind, label in kinds.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    text = (
        f"Pre-processing. STIP's HOG and HOF, joined; sum pooling, power and L2. {_sizes(results)}"
    )
    return figure_files(results, text, figure, results.table())


def codebook_sizes(results: Results) -> Files:
    """Figure 6."""
    figure = _by_size(results, Data.value, label_scores)
    text = (
        "Encoders by codebook size, on joined descriptors. VQ has sum pooling and L1; SA-k and "
        "LLC max pooling and L2; the others sum pooling, power and L2."
    )
    return figure_files(results, text, figure, results.table())


def times(results: Results) -> Files:
    """Figure 7."""

    def label_times(panel: Axes, _: Data) -> None:
        panel.set(yscale="log", ylabel="encoding time (s)")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        panel.yaxis.set_minor_locator(NullLocator())
        panel.grid(axis="y")

    figure = _by_size(results, lambda data, cell: data.exhibits[cell][0], label_times)
    rows = [
        [
            data.title,
            cell,
            1000 * seconds,
            int(videos),
            int(descriptors),
            json.dumps(data.recipes[cell]),
        ]
        for data in results.data
        for cell, (seconds, videos, descriptors) in data.exhibits.items()
    ]
    numbers = pd.DataFrame(
        rows, columns=["dataset", "cell", "milliseconds", "videos", "descriptors", "recipe"]
    )
    text = (
        f"Time to encode {' or '.join(map(str, numbers['videos'].unique()))} random videos of each "
        "set, on joined descriptors: CPU time on one thread, each encoder alone. "
        "Reading and PCA are left out. SVC and VLAD do the same work."
    )
    return figure_files(results, text, figure, numbers)


def normalisations(results: Results) -> Files:
    """Figures 8 and 9."""
    figure, axes = panels(len(results.data), 2, 0.5 + 2.1 * len(results.data), sharey="row")
    for data, row in zip(results.data, axes, strict=True):
        for encoder in _parts(data, 0):
            panel = row[int(ENCODERS[encoder].family != SUPER_VECTOR)]
            cells = [name for name in data.cells if name.startswith(f"{encoder}/")]
            # The gap parts the settings with and without intra-normalisation or max pooling.
            places = np.array([0, 1, 2, 3, np.nan, 4.5, 5.5, 6.5, 7.5])
            _line(
                panel, encoder, places, np.insert([data.value(cell) for cell in cells], 4, np.nan)
            )
            labels = [" ".join(cell.split("/")[1].split("-")).replace(" l", " L") for cell in cells]
            panel.set_xticks(
                np.delete(places, 4), labels, rotation=60, ha="right", rotation_mode="anchor"
            )
        for panel, family in zip(row, ("super vectors", "other encoders"), strict=True):
            panel.set_title(f"{data.title}\n{family}")
            label_scores(panel, data)
        row[1].set_ylabel("")
    figure.supxlabel("pooling and normalisation", size=7)
    legend_above(figure, 4)
    features = title(next(iter(results.data[0].recipes.values()))["features"])
    text = (
        f"Pooling and normalisation, on {features}'s joined descriptors. Intra-normalisation "
        f"follows sum pooling. {_sizes(results)}"
    )
    return figure_files(results, text, figure, results.table())


def _by_size(
    results: Results, value: Callable[[Data, str], float], label: Callable[[Axes, Data], None]
) -> Figure:
    """A row of panels for each data set, a column for each kind of feature, a line an encoder."""
    figure, axes = panels(len(results.data), 2, 0.35 + 1.8 * len(results.data), sharey="row")
    for data, row in zip(results.data, axes, strict=True):
        for features, panel in zip(_parts(data, 0), row, strict=True):
            for encoder in _parts(data, 1):
                cells = [name for name in data.recipes if name.startswith(f"{features}/{encoder}/")]
                words = [data.recipes[cell]["words"] for cell in cells]
                _line(panel, encoder, words, [value(data, cell) for cell in cells])
            panel.set(title=f"{data.title}, {title(features)}", xscale="log", xlabel="words")
            panel.xaxis.set_major_formatter(FuncFormatter(lambda words, _: f"{words:,g}"))
            panel.tick_params(which="minor", length=1, width=0.4, labelbottom=False)
            label(panel, data)
        row[1].set_ylabel("")
    legend_above(figure, 6)
    return figure


def _parts(data: Data, position: int) -> list[str]:
    """What the cells' names have at one position, in order."""
    return list(dict.fromkeys(name.split("/")[position] for name in data.recipes))


def _line(
    panel: Axes, encoder: str, x: Sequence[float] | np.ndarray, y: Sequence[float] | np.ndarray
) -> None:
    colour, marker = ENCODER_STYLES[encoder]
    panel.plot(
        x, y, color=colour, marker=marker, markeredgewidth=0.4, label=ENCODERS[encoder].title
    )


def _bar(colour: str, kind: str) -> dict[str, Any]:
    return {"edgecolor": colour, "facecolor": "white" if kind == "raw" else colour, "linewidth": 1}


def _sizes(results: Results) -> str:
    few, many = results.options["super_words"], results.options["words"]
    return f"Super vectors have {few:,} words, the others {many:,}."
