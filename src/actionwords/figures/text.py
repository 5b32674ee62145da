"""Tables as text, in which names and labels stay text."""

import re
from collections.abc import Sequence

import pandas as pd
from tabulate import tabulate

from actionwords.spreadsheet import spreadsheet

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
}


class Formula(str):
    """LaTeX mathematics of ours, which is not escaped."""


def as_csv(table: pd.DataFrame, decimals: int = 2) -> str:
    """A table as CSV, in which text stays text."""
    return str(
        table.map(spreadsheet).to_csv(
            index=False, float_format=f"%.{decimals}f", lineterminator="\n"
        )
    )


def markdown(text: object) -> str:
    """Text that Markdown and HTML show as it is."""
    if isinstance(text, Formula):
        return "$" + text.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"
    # An underscore within a word is safe, and common.
    return re.sub(
        r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split())
    )


def latex(text: object) -> str:
    """Text that LaTeX shows as it is."""
    return f"${text}$" if isinstance(text, Formula) else str(text).translate(str.maketrans(_LATEX))


def markdown_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """A pipe table."""
    body = [[markdown(cell) for cell in row] for row in rows]
    return str(tabulate(body, [markdown(cell) for cell in header], "github", disable_numparse=True))


def frame_table(table: pd.DataFrame) -> str:
    """A pipe table with numbers to one decimal, and nothing where they are missing."""
    rows = table.map(lambda cell: f"{cell:.1f}" if isinstance(cell, float) else cell)
    return markdown_table(list(table.columns), rows.where(table.notna(), "").to_numpy().tolist())


def latex_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """A tabular, for the booktabs package."""
    body = [[latex(cell) for cell in row] for row in rows]
    lines = tabulate(
        body, [latex(cell) for cell in header], "latex_raw", disable_numparse=True
    ).split("\n")
    rules = iter([r"\toprule", r"\midrule", r"\bottomrule"])
    return "\n".join(next(rules) if line == r"\hline" else line for line in lines)
