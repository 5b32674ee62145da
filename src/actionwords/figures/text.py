"""Tables as CSV, Markdown and LaTeX, with users' labels escaped so that they remain plain text."""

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
    """A string of LaTeX mathematics that we wrote, which is typeset instead of being escaped."""


class Number(str):
    """A table entry that begins with a number, so that its column is aligned to the right."""


class Best(Number):
    """A table entry that is the highest of the scores being compared, and is printed in bold."""


def as_csv(table: pd.DataFrame, decimals: int | None = None) -> str:
    """Format a table as CSV, escaping any text that a spreadsheet would run as a formula.

    Args:
        decimals: the number of decimals to print. By default all digits are kept, because numbers
            that are read back and rounded must not be rounded twice.
    """
    return str(
        table.map(spreadsheet).to_csv(
            index=False, float_format=decimals and f"%.{decimals}f", lineterminator="\n"
        )
    )


def markdown(text: object) -> str:
    """Escape text so that Markdown and HTML show it literally.

    A `Formula` is marked up as mathematics instead, and a `Best` score as bold.
    """
    if isinstance(text, Formula):
        return "$" + text.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"
    if isinstance(text, Best):
        return f"**{text}**"
    # An underscore within a word is left alone: it is common, and Markdown gives it no meaning.
    return re.sub(
        r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split())
    )


def latex(text: object) -> str:
    """Escape text so that LaTeX shows it literally.

    A `Formula` is marked up as mathematics instead, and a `Best` score as bold.
    """
    if isinstance(text, Best):
        return rf"\textbf{{{text}}}"
    return f"${text}$" if isinstance(text, Formula) else str(text).translate(str.maketrans(_LATEX))


def markdown_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """Format a header and rows as a Markdown pipe table, escaping every entry."""
    body = [[markdown(cell) for cell in row] for row in rows]
    names, alignments = [markdown(cell) for cell in header], _alignments(rows)
    return str(tabulate(body, names, "pipe", disable_numparse=True, colalign=alignments))


def frame_table(table: pd.DataFrame) -> str:
    """Format a DataFrame as a Markdown table, with floats to one decimal and NaN left blank."""
    rows = table.map(lambda cell: Number(f"{cell:z.1f}") if isinstance(cell, float) else cell)
    return markdown_table(list(table.columns), rows.where(table.notna(), "").to_numpy().tolist())


def latex_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """Format a header and rows as a LaTeX `tabular` that uses the booktabs package's rules."""
    body = [[latex(cell) for cell in row] for row in rows]
    lines = tabulate(
        body,
        [latex(cell) for cell in header],
        "latex_raw",
        disable_numparse=True,
        colalign=_alignments(rows),
    ).split("\n")
    rules = iter([r"\toprule", r"\midrule", r"\bottomrule"])
    return "\n".join(next(rules) if line == r"\hline" else line for line in lines)


def _alignments(rows: Sequence[Sequence[object]]) -> list[str] | None:
    """Choose each column's alignment: "right" if it holds a `Number`, and otherwise "left".

    A table without rows gives None, which leaves the choice to `tabulate`.
    """
    columns = zip(*rows, strict=True)
    numeric = (any(isinstance(cell, Number) for cell in column) for column in columns)
    return ["right" if is_numeric else "left" for is_numeric in numeric] or None
