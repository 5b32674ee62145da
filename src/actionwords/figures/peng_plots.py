"""The plots that reproduce Figures 5 to 9 of Peng et al. 2014.

They compare the bag of visual words' choices, such as encoders and codebook sizes, by score or
time.
"""

import json
import textwrap
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from actionwords.encoding.encoder import SUPER_VECTOR
from actionwords.encoding.registry import ENCODERS
from actionwords.figures.intervals import rows_under, score_table
from actionwords.figures.names import title
from actionwords.figures.results import Data, Results
from actionwords.figures.style import (
    APART,
    BARS,
    BLUE,
    ENCODER_STYLES,
    FAINT,
    WIDE,
    WIDTH,
    Files,
    draw_scores,
    figure_files,
    label_scores,
    legend_above,
    panels,
    side_by_side,
)

#: The widths at which Figures 6 to 9 are laid out: for print and wide screens, and for phones.
WIDTHS = (WIDE, WIDTH)
#: The titles of the two groups of encoders, by whether the group's encoders are super vectors.
FAMILIES = {True: "super vectors", False: "other encoders"}
#: The legend's label, the colour and the marker of the two series in Figure 5.
PREPROCESSING = {
    "raw": ("without PCA", FAINT, "o"),
    "whitened": ("with PCA and whitening", BLUE, "s"),
}


def preprocessing(results: Results) -> Files:
    """Plot Figure 5 of Peng et al. 2014: the scores with and without PCA and whitening."""
    figure, axes = panels(len(results.data), 1, 0.3 + 1.5 * len(results.data))
    table = score_table(results)
    for data, panel in zip(results.data, axes.flat, strict=True):
        names = _parts(data, 1)
        for i, (kind, (label, colour, marker)) in enumerate(PREPROCESSING.items()):
            scores, x = (
                rows_under(table, data, kind),
                np.arange(len(names)) + side_by_side(i, 2, 0.3),
            )
            draw_scores(panel, x, scores, False, color=colour, marker=marker, label=label)
            for point in zip(x, scores["value"], strict=True):
                beside: dict[str, Any] = {
                    "textcoords": "offset points",
                    "ha": ("right", "left")[i],
                    "va": "center",
                }
                panel.annotate(f"{point[1]:.1f}", point, (8 * i - 4, 0), size=6, **beside)
        panel.set_xticks(range(len(names)), [ENCODERS[name].title for name in names])
        panel.set(title=data.heading, xlabel="encoder", xlim=(-0.5, len(names) - 0.5))
        label_scores(panel, data)
    legend_above(figure, 2)
    text = (
        "The effect of PCA and whitening. STIP's HOG and HOF are concatenated, and each encoder "
        f"uses sum pooling with power and L2 normalisation. {_sizes(results)}"
    )
    return figure_files(results, f"{text} {BARS}", figure, table)


def codebook_sizes(results: Results) -> Files:
    """Plot Figure 6 of Peng et al. 2014: each encoder's score against the codebook size."""
    table = score_table(results)
    figure, narrow = (_by_size(results, table, label_scores, 0.07, width) for width in WIDTHS)
    text = (
        "Each encoder's score by codebook size, on concatenated descriptors. VQ uses sum pooling "
        "and L1 normalisation, SA-k and LLC use max pooling and L2, and the others use sum pooling "
        "with power and L2. The paper's text gives the range of sizes, and the sizes in between "
        "are our choice."
    )
    return figure_files(results, f"{text} {APART} {BARS}", figure, table, narrow=narrow)


def times(results: Results) -> Files:
    """Plot Figure 7 of Peng et al. 2014: the encoding time against the codebook size."""

    def label_times(panel: Axes, _: Data) -> None:
        """Make a panel's vertical axis a logarithmic axis of seconds."""
        panel.set(yscale="log", ylabel="encoding time (s)")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        panel.yaxis.set_minor_locator(NullLocator())
        panel.grid(axis="y")

    rows = [
        [
            data.title,
            cell,
            1000 * by_video[:, 0].sum(),
            len(by_video),
            int(by_video[:, 1].sum()),
            json.dumps(data.recipes[cell]),
        ]
        for data in results.data
        for cell, by_video in data.exhibits.items()
    ]
    numbers = pd.DataFrame(
        rows, columns=["dataset", "cell", "milliseconds", "videos", "descriptors", "recipe"]
    )
    seconds = numbers.assign(value=numbers["milliseconds"] / 1000)
    figure, narrow = (_by_size(results, seconds, label_times, 0, width) for width in WIDTHS)
    text = (
        f"The time to encode {' or '.join(map(str, numbers['videos'].unique()))} random videos of "
        "each data set, on concatenated descriptors. This is each encoder's CPU time on one "
        "thread, without reading and PCA. SVC and VLAD do the same work."
    )
    return figure_files(results, text, figure, numbers, narrow=narrow)


def normalisations(results: Results) -> Files:
    """Plot Figure 8 or 9 of Peng et al. 2014, which compare kinds of pooling and normalisation.

    Figure 8 uses STIP features, and Figure 9 uses iDT features.
    """
    table = score_table(results)
    figure, narrow = (_by_normalisation(results, table, width) for width in WIDTHS)
    features = title(next(iter(results.data[0].recipes.values()))["features"])
    text = (
        f"Each encoder's score by pooling and normalisation, on {features}'s concatenated "
        f"descriptors. Intra-normalisation follows sum pooling. {_sizes(results)}"
    )
    return figure_files(results, f"{text} {BARS}", figure, table, narrow=narrow)


def _by_normalisation(results: Results, table: pd.DataFrame, width: float) -> Figure:
    """Plot each encoder's score under each kind of pooling and normalisation.

    Each data set gets one panel with the super vectors and one with the other encoders.

    Args:
        table: the score of each data set and experiment, with its interval.
        width: the figure's width in inches.
    """
    figure, axes = _panels_by_data_set(results, width, (8, 5))
    for data, row in zip(results.data, axes, strict=True):
        for panel, (is_super, family) in zip(row, FAMILIES.items(), strict=True):
            encoders = _of_family(_parts(data, 0), is_super)
            for i, encoder in enumerate(encoders):
                scores = rows_under(table, data, encoder)
                x = np.arange(len(scores)) + side_by_side(i, len(encoders), 0.78)
                draw_scores(panel, x, scores, False, **_style(encoder))
            settings = (cell.split("/")[1].replace("-l", "-L") for cell in scores["cell"])
            labels = [setting.replace("-", "\n") for setting in settings]
            panel.set_xticks(range(len(scores)), labels, size=5.5 if width == WIDE else 6.5)
            for j in range(1, len(scores), 2):
                panel.axvspan(j - 0.5, j + 0.5, color="#f5f5f5", lw=0, zorder=0)
            panel.set(title=f"{data.heading}, {family}", xlim=(-0.5, len(scores) - 0.5))
            label_scores(panel, data)
    figure.supxlabel("pooling and normalisation", size=7)
    _finish(figure, 10 if width == WIDE else 5)
    return figure


def _by_size(
    results: Results,
    table: pd.DataFrame,
    label: Callable[[Axes, Data], None],
    room: float,
    width: float,
) -> Figure:
    """Plot a value against the codebook size, with a line for each encoder.

    Each data set gets four panels: for each of the two kinds of features (STIP and iDT), one panel
    with the super vectors and one with the other encoders. Super vectors are encoders, such as the
    Fisher vector and VLAD, that keep a vector of statistics for each codebook word.

    Args:
        table: the `value` to plot for each data set and experiment.
        label: a function that labels a panel's vertical axis.
        room: how far the encoders' points at one codebook size are spread sideways so that they do
            not hide each other, as a fraction of the distance from the smallest to the largest
            size.
        width: the figure's width in inches.
    """
    figure, axes = _panels_by_data_set(results, width, (1, 1, 1, 1))
    for data, row in zip(results.data, axes, strict=True):
        for (features, is_super), panel in zip(
            product(_parts(data, 0), FAMILIES), row, strict=True
        ):
            encoders = _of_family(_parts(data, 1), is_super)
            for i, encoder in enumerate(encoders):
                series = rows_under(table, data, f"{features}/{encoder}")
                words = np.array([data.recipes[cell]["words"] for cell in series["cell"]])
                shift = (words.max() / words.min()) ** side_by_side(i, len(encoders), room)
                draw_scores(panel, words * shift, series, True, **_style(encoder))
            panel.set(xscale="log", xlabel="words")
            heading = textwrap.fill(data.heading, 26)
            panel.set_title(f"{heading}\n{title(features)}, {FAMILIES[is_super]}")
            panel.set_xticks(words, [f"{size:,}" for size in words], rotation=90 * (not is_super))
            panel.xaxis.set_minor_locator(NullLocator())
            label(panel, data)
    figure.align_xlabels()
    _finish(figure, 6)
    return figure


def _panels_by_data_set(
    results: Results, width: float, ratios: Sequence[int]
) -> tuple[Figure, np.ndarray]:
    """Create a figure with several panels for each data set, which share their vertical axis.

    A data set's panels form one row of a wide figure, and two rows of a narrow one.

    Args:
        width: the figure's width in inches.
        ratios: the relative widths of one data set's panels in a wide figure.

    Returns:
        The figure, and its axes as (data sets, panels).
    """
    rows_each = 1 if width == WIDE else 2
    rows, columns = rows_each * len(results.data), len(ratios) // rows_each
    figure, axes = panels(rows, columns, 0.4 + 2 * rows, width, width_ratios=ratios[:columns])
    axes = axes.reshape(len(results.data), -1)
    for first, *others in axes:
        for panel in others:
            panel.sharey(first)
    return figure, axes


def _finish(figure: Figure, legend_columns: int) -> None:
    """Add the legend, and keep the labels of the vertical axis only on the leftmost panels."""
    for panel in figure.axes:
        if panel.get_subplotspec().colspan.start:  # type: ignore[union-attr]
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
    legend_above(figure, legend_columns)


def _parts(data: Data, position: int) -> list[str]:
    """List the distinct parts at one position of the experiments' names, in order of appearance.

    The parts are separated by slashes, so position 1 of the name `idt/fv/256` is `fv`.
    """
    return list(dict.fromkeys(name.split("/")[position] for name in data.recipes))


def _of_family(encoders: list[str], is_super: bool) -> list[str]:
    """Select the encoders that are super vectors if `is_super` is true, and otherwise the rest.

    Super vectors are encoders, such as the Fisher vector and VLAD, that keep a vector of statistics
    for each codebook word.
    """
    return [name for name in encoders if (ENCODERS[name].family == SUPER_VECTOR) == is_super]


def _style(encoder: str) -> dict[str, str]:
    """Return an encoder's colour, marker and legend label, as keyword arguments for Matplotlib."""
    colour, marker = ENCODER_STYLES[encoder]
    return {"color": colour, "marker": marker, "label": ENCODERS[encoder].title}


def _sizes(results: Results) -> str:
    """Write the caption's sentence on the codebook sizes of super vectors and of other encoders.

    Super vectors are encoders, such as the Fisher vector and VLAD, that keep a vector of statistics
    for each codebook word.
    """
    super_words, other_words = results.options["super_words"], results.options["words"]
    return f"Super vectors have {super_words:,} words, and other encoders {other_words:,}."
