"""The style that all figures share, and the helpers that draw and save them.

A figure is one or two columns of a paper wide. Its caption is saved as text beside the image.
"""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from PIL import Image

from actionwords.figures.captions import caption
from actionwords.figures.fonts import FAMILIES
from actionwords.figures.names import SHORT_METRICS
from actionwords.figures.results import Data, Results
from actionwords.figures.text import as_csv, latex, markdown

#: The content of each of a target's files, by the ending that the file adds to the target's name.
Files = dict[str, str | bytes]

#: The widths of a one-column and of a two-column figure in inches, and the dots per inch.
WIDTH, WIDE, DPI = 3.5, 7.0, 300
BARS = "Bars are 95% intervals. Two scores can differ reliably although their bars overlap."
APART = "Series are set a little apart along the axis."
INK, FAINT, PALE = "#222222", "#999999", "#eeeeee"
#: Each encoder's colour and marker. The colours are from Paul Tol's colour-blind-safe schemes, and
#: the markers tell the encoders apart in greyscale print.
ENCODER_STYLES = {
    "fv": ("#000000", "o"),
    "svc": ("#332288", "s"),
    "svc-k": ("#88CCEE", "D"),
    "svc-all": ("#44AA99", "P"),
    "vlad": ("#CC6677", "^"),
    "vlad-k": ("#882255", "v"),
    "vlad-all": ("#DDCC77", "X"),
    "llc": ("#117733", "<"),
    "sa-k": ("#AA4499", ">"),
    "vq": ("#999933", "*"),
    "sa": ("#0077BB", "p"),
    "sc": ("#EE7733", "h"),
    "gsc": ("#CC3311", "d"),
}
#: The colours of everything other than encoders.
BLUE, RED, YELLOW = "#4477AA", "#BB5566", "#DDAA33"

SETTINGS = {
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize", "legend.fontsize"], 7),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], 6.5),
    **dict.fromkeys(
        ["xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"], 2
    ),
    **dict.fromkeys(
        ["xtick.major.width", "ytick.major.width", "axes.linewidth", "grid.linewidth"], 0.5
    ),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    "text.parse_math": False,  # a $ in a user's label must not start a formula
    "axes.titlepad": 3,
    "grid.color": PALE,
    "lines.linewidth": 0.9,
    "lines.markersize": 3,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    "pdf.fonttype": 42,
}
sns.set_theme("paper", "ticks", rc={**SETTINGS, "font.family": FAMILIES})


def panels(
    rows: int, columns: int, height: float, width: float = WIDTH, **options: Any
) -> tuple[Figure, np.ndarray]:
    """Create a figure of the given size in inches, and return it with its (rows, columns) axes."""
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def label_scores(axes: Axes, data: Data) -> None:
    """Label a panel's vertical axis with the data set's main metric, and add ticks and a grid."""
    axes.set_ylabel(f"{SHORT_METRICS[data.metrics[0]]} (%)")
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.grid(axis="y")


def draw_scores(
    axes: Axes, x: Sequence[float] | np.ndarray, scores: pd.DataFrame, joined: bool, **style: Any
) -> None:
    """Plot a series of scores as points, with error bars if the scores have intervals.

    Args:
        x: the horizontal position of each score.
        scores: a table with the column `value`, and optionally `ci_low` and `ci_high`.
        joined: whether a line joins the points. Use a line only where the axis is numeric.
    """
    style |= {"linestyle": "-" if joined else "", "markeredgewidth": 0.3}
    if "ci_low" not in scores:
        axes.plot(x, scores["value"], **style)
        return
    bar_lengths = np.abs([scores["value"] - scores["ci_low"], scores["ci_high"] - scores["value"]])
    _, _, [bars] = axes.errorbar(x, scores["value"], bar_lengths, elinewidth=0.5, **style)
    bars.set_alpha(0.55)


def side_by_side(i: int, count: int, room: float) -> float:
    """Compute the horizontal offset of the i-th of `count` series, so that they do not overlap.

    The offsets are centred on zero, and the series together take up the width `room`.
    """
    return room * (i - (count - 1) / 2) / count


def legend_above(figure: Figure, columns: int) -> None:
    """Add one legend above a figure, listing each label of all its panels once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def figure_files(
    results: Results,
    text: str,
    figure: Figure,
    numbers: pd.DataFrame | None = None,
    synthetic: bool = False,
    narrow: Figure | None = None,
) -> Files:
    """Save a figure as PDF and PNG, with its caption in Markdown and in a LaTeX float.

    Args:
        text: the description of the figure. The caption adds the paper, the settings and the data
            sets to it.
        numbers: the plotted values, which are saved as CSV if they are given.
        synthetic: whether the figure shows made-up data. Such a figure is marked "synthetic data"
            within the image, and so is any figure of the demo's data set.
        narrow: the same figure laid out for a phone's screen, which is saved as PNG only.

    Returns:
        The content of each file, by the ending of its name, such as ".pdf".
    """
    text, name = caption(results, text), results.target
    if synthetic or any(data.format == "demo" for data in results.data):
        for marked in filter(None, (figure, narrow)):
            marked.text(1, 0, "synthetic data", size=5, color=RED, ha="right", va="top")
    kind = "figure*" if figure.get_figwidth() > WIDTH else "figure"
    lines = [
        rf"\begin{{{kind}}}[tp]\centering",
        rf"\includegraphics[width=\linewidth,height=0.6\textheight,keepaspectratio]{{{name}.pdf}}",
        rf"\caption{{{latex(text)}}}\label{{fig:{name}}}",
        rf"\end{{{kind}}}",
    ]
    files: Files = {
        ".tex": "\n".join(lines) + "\n",
        ".md": f"![]({name}.png)\n\n{markdown(text)}\n",
    }
    options: dict[str, Any] = {"bbox_inches": _fix_layout(figure), "dpi": DPI}
    for kind, metadata in (
        ("pdf", {"Subject": text, "CreationDate": None}),
        ("png", {"Description": text}),
    ):
        figure.savefig(file := io.BytesIO(), format=kind, metadata=metadata, **options)
        files[f".{kind}"] = file.getvalue()
    if narrow:
        narrow.savefig(file := io.BytesIO(), format="png", bbox_inches=_fix_layout(narrow), dpi=DPI)
        # A palette of colours makes this extra file a third of the size.
        Image.open(file).convert("RGB").quantize().save(small := io.BytesIO(), "png")
        files["_narrow.png"] = small.getvalue()
    return files if numbers is None else {**files, ".csv": as_csv(numbers)}


def _fix_layout(figure: Figure) -> Bbox:
    """Arrange a figure's parts for good, and give the box around them in inches.

    Matplotlib would otherwise arrange and draw the figure once more for each format that is saved.
    """
    figure.set_dpi(DPI)
    renderer = FigureCanvasAgg(figure).get_renderer()
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure.get_tightbbox(renderer).padded(0.03)
