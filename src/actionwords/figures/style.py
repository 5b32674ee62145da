"""The look of every figure: one column wide, with its caption beneath."""

import io
import textwrap
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actionwords.figures.captions import caption
from actionwords.figures.names import METRICS
from actionwords.figures.results import Data, Results
from actionwords.figures.text import as_csv

#: Contents, by the ending of their file's name.
Files = dict[str, str | bytes]

WIDTH, DPI = 3.5, 300  # inches
CAPTION_POINTS, CAPTION_COLUMNS = 6, 77
INK, FAINT, PALE = "#222222", "#999999", "#eeeeee"
#: Paul Tol's colour-blind-safe schemes, with a marker each so that grey print works too.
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
#: For everything that is no encoder.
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
    "text.parse_math": False,  # a $ in a label is text
    "axes.titlepad": 3,
    "grid.color": PALE,
    "lines.linewidth": 0.9,
    "lines.markersize": 3,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    "pdf.fonttype": 42,
}
# The font comes with Matplotlib, so figures look alike everywhere.
sns.set_theme("paper", "ticks", font="DejaVu Sans", rc=SETTINGS)


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, np.ndarray]:
    """A figure of that height in inches, and its (rows, columns) axes."""
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def label_scores(axes: Axes, data: Data) -> None:
    """Make the vertical axis a data set's main metric."""
    axes.set_ylabel(f"{METRICS[data.metrics[0]].replace('mean class ', '')} (%)")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.grid(axis="y")


def legend_above(figure: Figure, columns: int) -> None:
    """One legend for all panels."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def figure_files(
    results: Results, text: str, figure: Figure, numbers: pd.DataFrame | None = None
) -> Files:
    """PDF and PNG with the caption drawn in, so that no copy loses it; and the numbers as CSV."""
    text = caption(results, text)
    lines = textwrap.fill(text, CAPTION_COLUMNS)
    note = figure.text(
        0.01, -0.05 / figure.get_figheight(), lines, size=CAPTION_POINTS, va="top", color=INK
    )
    note.set_in_layout(False)
    files: Files = {} if numbers is None else {".csv": as_csv(numbers)}
    # The page shows the caption as text, and so cuts this one off: its height, in pixels.
    height = DPI * (note.get_window_extent().height / figure.dpi + 0.055)
    for kind, metadata in (
        ("pdf", {"Subject": text, "CreationDate": None}),
        ("png", {"Description": text, "Caption height": f"{height:.0f}"}),
    ):
        extra = [*figure.get_default_bbox_extra_artists(), note]
        figure.savefig(
            file := io.BytesIO(),
            format=kind,
            dpi=DPI,
            metadata=metadata,
            bbox_inches="tight",
            bbox_extra_artists=extra,
            pad_inches=0.03,
        )
        files[f".{kind}"] = file.getvalue()
    return files
