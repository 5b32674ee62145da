"""The plots that reproduce Figures 2 to 5 of Lan et al. 2015.

They show the filters that ConvISA networks learn from video, and how the score depends on the
networks' stride, receptive field and number of outputs.
"""

import numpy as np

from actionwords.figures.intervals import rows_under, score_table
from actionwords.figures.lan_tables import ROWS, method
from actionwords.figures.results import Results
from actionwords.figures.style import (
    APART,
    BARS,
    BLUE,
    INK,
    RED,
    Files,
    draw_scores,
    figure_files,
    label_scores,
    legend_above,
    panels,
    side_by_side,
)

#: The colour and the marker of each series in Figures 3 to 5.
LINES = {"lop": (BLUE, "o"), "lof": (RED, "s"), "traj+learned": (INK, "^")}
#: How many filters of each of the two networks Figure 2 shows.
SHOWN = 10


def filters(results: Results) -> Files:
    """Draw Figure 2 of Lan et al. 2015: ConvISA filters learned on pixels and on optical flow."""
    rng = np.random.default_rng(results.seed)
    figure, axes = panels(len(results.data), 3, 2.55 * len(results.data))
    for data, row in zip(results.data, axes, strict=True):
        grey, flow = (
            np.moveaxis(data.exhibits[f"{name}/filters_"], -1, 0) for name in ("lop", "lof")
        )
        grey, flow = (bank[rng.permutation(len(bank))[:SHOWN]] for bank in (grey, flow))
        grey, flow = (
            bank / abs(bank).max(axis=(1, 2, 3, 4), keepdims=True).clip(1e-30)
            for bank in (grey, flow)
        )
        parts = {
            "LOP: grey": (grey[:, 0], "gray"),
            "LOF: u": (flow[:, 0], "RdBu_r"),
            "LOF: v": (flow[:, 1], "RdBu_r"),
        }
        for panel, (name, (weights, colours)) in zip(row, parts.items(), strict=True):
            count, frames, side, _ = weights.shape
            framed = np.pad(weights, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=np.nan)
            sheet = framed.swapaxes(1, 2).reshape(count * (side + 2), -1)
            extent = (0.5, frames + 0.5, count + 0.5, 0.5)
            panel.imshow(sheet, colours, vmin=-1, vmax=1, extent=extent, interpolation="nearest")
            panel.set(
                title=name,
                xlabel="frame",
                xticks=range(1, frames + 1),
                yticks=[],
            )
            panel.spines[:].set_visible(False)
        row[0].set_ylabel("filter")
        row[1].set_title(f"{data.heading}\n{row[1].get_title()}")  # once, above the middle
    text = (
        f"{SHOWN} random first-layer filters of each stream, with whitening folded in. A row is "
        "one filter over time, scaled to its largest weight; a flow filter has a part for u and "
        "one for v. White and red are positive, black and blue negative."
    )
    return figure_files(results, text, figure)


def strides(results: Results) -> Files:
    """Plot Figure 3 of Lan et al. 2015: the score against the stride of ConvISA's convolution."""
    return _sweep(
        results, "stride (pixels x frames)", "The effect of stride, for a field of 16 x 16 x 5."
    )


def fields(results: Results) -> Files:
    """Plot Figure 4 of Lan et al. 2015: the score against the size of ConvISA's receptive field."""
    text = "The effect of the receptive field, each at the largest stride that covers the volume."
    return _sweep(results, "receptive field (pixels x frames)", text)


def sizes(results: Results) -> Files:
    """Plot Figure 5 of Lan et al. 2015: the score against the length of the learned descriptor."""
    text = f"The effect of the descriptor's size, which PCA then halves. {APART}"
    return _sweep(results, "descriptor size", text)


def _sweep(results: Results, axis: str, text: str) -> Files:
    """Plot the scores of the learned descriptors against one setting of the ConvISA networks.

    Each data set gets a panel, with series for LOP, for LOF, and for both with trajectory shape.
    LOP and LOF are the descriptors that ConvISA networks learn from pixels and from optical flow.

    Args:
        axis: the label of the horizontal axis, which names the setting.
        text: the start of the caption.
    """
    figure, axes = panels(len(results.data), 1, 0.3 + 1.7 * len(results.data))
    table = score_table(results)
    for data, panel in zip(results.data, axes.flat, strict=True):
        for i, (row, (colour, marker)) in enumerate(LINES.items()):
            scores = rows_under(table, data, row)
            settings = [cell.split("/")[1] for cell in scores["cell"]]
            x, ordered = (
                np.arange(len(scores)) + side_by_side(i, 3, 0.07 * len(scores)),
                "x" not in settings[0],
            )
            draw_scores(panel, x, scores, ordered, color=colour, marker=marker, label=ROWS[row])
        panel.set_xticks(range(len(settings)), settings)
        panel.set(title=data.heading, xlabel=axis, xmargin=0.1, ymargin=0.12)
        label_scores(panel, data)
    legend_above(figure, 3)
    return figure_files(results, f"{text} {method(results)} {BARS}", figure, table)
