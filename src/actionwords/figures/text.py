"""Tables as text, in which names and labels stay text."""

import re
from collections.abc import Sequence

import pandas as pd
from tabulate import tabulate

from actionwords.support.spreadsheet import spreadsheet

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
}


class Formula(str):
    """LaTeX mathematics of ours, which is not escaped."""


class Number(str):
    """Text that begins with a number, and so is aligned to the right."""


class Best(Number):
    """The greatest of those that it is compared with."""


def as_csv(table: pd.DataFrame, decimals: int | None = None) -> str:
    """A table as CSV, in which text stays text. What others will round has all its digits."""
    return str(
        table.map(spreadsheet).to_csv(
            index=False, float_format=decimals and f"%.{decimals}f", lineterminator="\n"
        )
    )


def markdown(text: object) -> str:
    """Text that Markdown and HTML show as it is."""
    if isinstance(text, Formula):
        return "$" + text.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"
    if isinstance(text, Best):
        return f"**{text}**"
    # An underscore within a word is safe, and common.
    return re.sub(
        r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split())
    )


def latex(text: object) -> str:
    """Text that LaTeX shows as it is."""
    if isinstance(text, Best):
        return rf"\textbf{{{text}}}"
    return f"${text}$" if isinstance(text, Formula) else str(text).translate(str.maketrans(_LATEX))


def markdown_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """A pipe table."""
    body = [[markdown(cell) for cell in row] for row in rows]
    names, sides = [markdown(cell) for cell in header], _sides(rows)
    return str(tabulate(body, names, "pipe", disable_numparse=True, colalign=sides))


def frame_table(table: pd.DataFrame) -> str:
    """A pipe table with numbers to one decimal, and nothing where they are missing."""
    rows = table.map(lambda cell: Number(f"{cell:.1f}") if isinstance(cell, float) else cell)
    return markdown_table(list(table.columns), rows.where(table.notna(), "").to_numpy().tolist())


def latex_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """A tabular, for the booktabs package."""
    body = [[latex(cell) for cell in row] for row in rows]
    lines = tabulate(
        body,
        [latex(cell) for cell in header],
        "latex_raw",
        disable_numparse=True,
        colalign=_sides(rows),
    ).split("\n")
    rules = iter([r"\toprule", r"\midrule", r"\bottomrule"])
    return "\n".join(next(rules) if line == r"\hline" else line for line in lines)


def _sides(rows: Sequence[Sequence[object]]) -> list[str] | None:
    numbers = (any(isinstance(cell, Number) for cell in each) for each in zip(*rows, strict=True))
    return ["right" if each else "left" for each in numbers] or None
