"""Building blocks for tables of scores, which keep the papers' numbers distinct from ours."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from actionwords.figures.captions import caption
from actionwords.figures.intervals import score_table
from actionwords.figures.names import METRICS, SHORT_METRICS, exhibit, paper_of, title
from actionwords.figures.results import Data, Results
from actionwords.figures.text import (
    Best,
    Number,
    as_csv,
    latex,
    latex_table,
    markdown,
    markdown_table,
)

#: The benchmarks for which the papers publish mAP. For the others they publish accuracy.
PUBLISHED_AS_MAP = ("hollywood2",)


class Section(NamedTuple):
    """One part of a table, with its heading, its column names and its rows of entries."""

    heading: str
    header: Sequence[object]
    rows: Sequence[Sequence[object]]


def table_files(
    results: Results,
    text: str,
    sections: Sequence[Section],
    numbers: pd.DataFrame,
    among: str = "its column",
) -> dict[str, str]:
    """Write a table as CSV, as Markdown and as LaTeX floats.

    The LaTeX needs the packages amsmath, adjustbox and booktabs.

    Args:
        text: the description of the table. The caption adds the paper, the settings and the data
            sets to it.
        sections: the parts of the table, as they are printed in Markdown and LaTeX.
        numbers: the unrounded values, which go into the CSV file.
        among: the words that complete the caption's sentence "Bold is the best of ...".

    Returns:
        The content of each file, by the ending of its name, such as ".csv".
    """
    if any(isinstance(cell, Best) for section in sections for row in section.rows for cell in row):
        text += f" Bold is the best of {among}. The CSV has intervals."
    text = caption(results, text)
    page, floats = [markdown(text)], []
    for i, (heading, header, rows) in enumerate(sections):
        page += [*[f"**{markdown(heading)}**"] * bool(heading), markdown_table(header, rows)]
        # Each section gets a float of its own, because several might not fit on one page.
        about = f"It goes with {_named(results.target)}." if i else text
        float_caption = " ".join(filter(None, [heading and f"{heading}.", about]))
        floats += [
            r"\begin{table}[htbp]\centering",
            rf"\caption{{{latex(float_caption)}}}" + rf"\label{{tab:{results.target}}}" * (i == 0),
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


def _named(target: str) -> str:
    """Name a table in a sentence, such as "Table 5 of Peng et al. 2014"."""
    paper = paper_of(target)
    return f"{exhibit(target)} of {paper}" if paper else f"the {target} table"


def scores(
    results: Results, data: Data, cells: Sequence[str], metric: str | None = None
) -> list[Number]:
    """Format the scores of some experiments as table entries, and mark the highest as the best.

    If the paper used the same data set, its published score follows ours in parentheses.
    """
    published = results.published.get(data.format, {})
    values = [data.value(cell, metric) for cell in cells]
    return marked(values, [published.get(cell) for cell in cells])


def marked(values: Sequence[float], published: Sequence[str | None]) -> list[Number]:
    """Format scores to one decimal, each followed by its published score if it has one.

    If there are several scores, the highest is returned as a `Best`, which is printed in bold.
    """
    return [
        (Best if best else Number)(f"{value:.1f}" + f" ({published_score})" * bool(published_score))
        for value, best, published_score in zip(values, are_best(values), published, strict=True)
    ]


def are_best(values: Sequence[float]) -> list[bool]:
    """Tell for each score whether it is the highest, after rounding to the one decimal shown.

    A single score is never called the best, because it is compared with nothing.
    """
    return [len(values) > 1 and f"{value:.1f}" == f"{max(values):.1f}" for value in values]


def with_published(
    results: Results, metric: str | None = None, renamed: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Tabulate our scores together with every score that the paper printed.

    A published score that we did not compute gets a row of its own, whose `value` is empty.

    Args:
        renamed: maps our name of an experiment to its name among the published scores, where they
            differ.
    """
    ours, formats = score_table(results, metric), {data.title: data.format for data in results.data}
    published_keys = [
        (formats[dataset], (renamed or {}).get(cell, cell))
        for dataset, cell in zip(ours["dataset"], ours["cell"], strict=True)
    ]
    published = {
        (dataset, cell): number
        for dataset, cells in results.published.items()
        for cell, number in cells.items()
    }
    ours.insert(
        ours.columns.get_loc("value") + 1, "published", list(map(published.get, published_keys))
    )
    published_only = [
        {"dataset": f"{title(dataset)} (published)", "cell": cell, "published": number}
        for (dataset, cell), number in published.items()
        if (dataset, cell) not in published_keys
    ]
    return pd.DataFrame([*ours.to_dict("records"), *published_only], columns=ours.columns)


def heading(results: Results, datasets: Sequence[Data]) -> str:
    """Write the heading of the table section that holds the scores that this workflow computed.

    If the paper published scores for any of the data sets, the heading adds that those follow in
    parentheses.
    """
    has_published = any(data.format in results.published for data in datasets)
    return "Our results, in percent" + ", with the published ones in parentheses" * has_published


def not_ours(results: Results) -> str:
    """Write the heading of a table section that holds the scores that a paper published."""
    return (
        f"Published by {paper_of(results.target)}, in percent. Not our results, and not from this "
        "study's data"
    )


def published_column(dataset: str, metric: str | None = None) -> str:
    """Name a benchmark with the metric of its published scores, such as "Hollywood2, mAP".

    Args:
        metric: the metric, if the paper's table does not use the benchmark's usual one.
    """
    metric = metric or ("map" if dataset in PUBLISHED_AS_MAP else "accuracy")
    return f"{title(dataset)}, {SHORT_METRICS[metric]}"


def elsewhere(results: Results) -> list[str]:
    """List the data sets that the paper used for this table but the user's configuration lacks."""
    return [
        name for name in results.published if name not in [data.format for data in results.data]
    ]


def by_dataset(
    results: Results, rows: Mapping[str, str], corner: str, metric: str | None = None
) -> list[Section]:
    """Lay out a table with a row for each experiment and a column for each data set.

    Args:
        rows: the printed title of each row, by the experiment's name.
        corner: the heading of the first column, which holds those titles.

    Returns:
        A list of table sections. The first has our scores. If the user's configuration lacks some
        of the paper's data sets, a second section gives the published scores for those.
    """
    columns = [f"{data.heading}, {METRICS[metric or data.metrics[0]]}" for data in results.data]
    by_column = [scores(results, data, list(rows), metric) for data in results.data]
    ours = list(zip(rows.values(), *by_column, strict=True))
    sections = [Section(heading(results, results.data), [corner, *columns], ours)]
    if others := elsewhere(results):
        published = [
            [name, *(Number(results.published[dataset].get(cell, "")) for dataset in others)]
            for cell, name in rows.items()
        ]
        header = [corner, *(published_column(dataset, metric) for dataset in others)]
        sections.append(Section(not_ours(results), header, [r for r in published if any(r[1:])]))
    return sections


def rivals(results: Results, own_cells: Container[str]) -> Section:
    """List the scores of other authors' methods, which the paper quotes for comparison.

    Args:
        own_cells: the keys in `results.published` that belong to the paper's own methods, which are
            left out of the list.
    """
    rows = [
        [method, published_column(dataset), Number(value)]
        for dataset, numbers in results.published.items()
        for method, value in numbers.items()
        if method not in own_cells
    ]
    return Section(
        f"Other methods, as {paper_of(results.target)} quote them. We ran none of these",
        ["Method", "Data set and metric", "%"],
        rows,
    )
