"""Tables of scores, with the papers' numbers beside ours or set apart."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from actionwords.figures.captions import caption
from actionwords.figures.names import METRICS, title
from actionwords.figures.results import Data, Results
from actionwords.figures.text import as_csv, latex, latex_table, markdown, markdown_table

NOT_OURS = "Published by the paper's authors. Not our results, and not from this study's data"


class Section(NamedTuple):
    """One grid of text."""

    heading: str
    header: Sequence[object]
    rows: Sequence[Sequence[object]]


def table_files(
    results: Results, text: str, sections: Sequence[Section], numbers: pd.DataFrame
) -> dict[str, str]:
    """CSV, Markdown, and a LaTeX float that needs the packages amsmath, adjustbox and booktabs."""
    text = caption(results, text)
    page, floats = [markdown(text)], []
    for i, (heading, header, rows) in enumerate(sections):
        page += [*[f"**{markdown(heading)}**"] * bool(heading), markdown_table(header, rows)]
        # A float to a section, since several might not fit one page.
        words = " ".join(
            filter(None, [heading and f"{heading}.", "As the table before." if i else text])
        )
        floats += [
            r"\begin{table}[htbp]\centering",
            rf"\caption{{{latex(words)}}}" + rf"\label{{tab:{results.target}}}" * (i == 0),
            r"\begin{adjustbox}{max width=\linewidth}",
            latex_table(header, rows),
            r"\end{adjustbox}",
            r"\end{table}",
        ]
    return {
        ".csv": as_csv(numbers),
        ".md": "\n\n".join(page) + "\n",
        ".tex": "\n".join(floats) + "\n",
    }


def score(results: Results, data: Data, cell: str, metric: str | None = None) -> str:
    """Our score and, on the paper's own data set, the published one."""
    theirs = results.published.get(data.format, {}).get(cell)
    return f"{data.value(cell, metric):.1f}" + (f" ({theirs})" if theirs else "")


def with_published(
    results: Results, numbers: pd.DataFrame, renamed: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Our numbers, with a column that is filled only on the paper's own data sets.

    Args:
        renamed: what the published numbers call cells, where that differs.
    """
    formats = {data.title: data.format for data in results.data}
    cells = zip(numbers["dataset"], numbers["cell"], strict=True)
    theirs = [
        results.published.get(formats[dataset], {}).get((renamed or {}).get(cell, cell))
        for dataset, cell in cells
    ]
    numbers.insert(numbers.columns.get_loc("value") + 1, "published", theirs)
    return numbers


def heading(results: Results, datasets: Sequence[Data]) -> str:
    """What the numbers under it are."""
    beside = any(data.format in results.published for data in datasets)
    return "Our results, in percent" + ", with the published ones in parentheses" * beside


def elsewhere(results: Results) -> list[str]:
    """The paper's data sets for this target that the study lacks."""
    return [
        name for name in results.published if name not in [data.format for data in results.data]
    ]


def by_dataset(
    results: Results, rows: Mapping[str, str], corner: str, metric: str | None = None
) -> list[Section]:
    """A row for each cell, titled as given, and a column for each data set."""
    columns = [f"{data.title}, {METRICS[metric or data.metrics[0]]}" for data in results.data]
    ours = [
        [name, *(score(results, data, cell, metric) for data in results.data)]
        for cell, name in rows.items()
    ]
    sections = [Section(heading(results, results.data), [corner, *columns], ours)]
    if others := elsewhere(results):
        theirs = [
            [name, *(results.published[each].get(cell, "") for each in others)]
            for cell, name in rows.items()
        ]
        sections.append(
            Section(
                NOT_OURS, [corner, *map(title, others)], [row for row in theirs if any(row[1:])]
            )
        )
    return sections


def rivals(results: Results, own: Container[str]) -> Section:
    """The other methods that the paper quotes beside its own cells."""
    rows = [
        [title(dataset), method, value]
        for dataset, numbers in results.published.items()
        for method, value in numbers.items()
        if method not in own
    ]
    return Section(
        "Other methods, as the paper quotes them. We ran none of these",
        ["Data set", "Method", "%"],
        rows,
    )
