"""The tables of Peng et al. 2014."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from actionwords.encoding.registry import ENCODERS
from actionwords.figures import tables
from actionwords.figures.names import METRICS, title
from actionwords.figures.results import Results
from actionwords.figures.tables import Section, table_files, with_published
from actionwords.figures.text import Formula


def encoders(results: Results) -> dict[str, str]:
    """Table 1, as the encoders describe themselves."""
    header = ["Family", "Encoder", "Formula", "Dimension"]
    rows = [
        [e.family, e.title, Formula(e.formula), Formula(e.dimension)] for e in ENCODERS.values()
    ]
    numbers = pd.DataFrame(rows, columns=[name.lower() for name in header])
    numbers.insert(1, "name", list(ENCODERS))
    text = (
        "The encoders: the paper's thirteen, and the four of its section 2.4.4. A descriptor x of "
        "D values gets the code s, or the blocks S, over K words d (the columns of D in a "
        "product). N_k(x) are its k nearest words; r_j is the distance to the j-th nearest, and "
        "s_(j) that word's vote. A video has N descriptors, and gives word i the share p_i. U_i "
        "holds C tangents. Gaussian i has prior pi, posterior gamma, mean mu and deviation sigma."
    )
    return table_files(results, text, [Section("", header, rows)], numbers)


def fusions(results: Results) -> dict[str, str]:
    """Tables 2 to 4: each descriptor and each level of fusion, by encoder."""
    cells = [name.split("/") for name in results.data[0].cells]
    rows = dict.fromkeys((features, row) for features, row, _ in cells)
    columns = dict.fromkeys(encoder for _, _, encoder in cells)

    def grid(heading: str, entry: Callable[[str], str]) -> Section:
        body = [
            [
                title(features),
                row if "fusion" in row else title(row),
                *(entry(f"{features}/{row}/{e}") for e in columns),
            ]
            for features, row in rows
        ]
        return Section(
            heading, ["Features", "Descriptors", *(ENCODERS[e].title for e in columns)], body
        )

    sections = [
        grid(
            f"{data.title}, {METRICS[data.metrics[0]]}. {tables.heading(results, [data])}",
            partial(tables.score, results, data),
        )
        for data in results.data
    ]
    for name in tables.elsewhere(results):
        sections.append(
            grid(f"{title(name)}. {tables.NOT_OURS}", results.published[name].__getitem__)
        )
    text = (
        "Each descriptor alone, and their fusion as descriptors (d), representations (r) and "
        f"scores (s). Super vectors have {results.options['super_words']:,} words, the others "
        f"{results.options['words']:,}. Sum pooling, power and L2; for super vectors of iDT, "
        "intra-normalisation too."
    )
    return table_files(results, text, sections, with_published(results, results.table()))


def hybrid(results: Results) -> dict[str, str]:
    """Table 5."""
    sections = tables.by_dataset(results, {"hybrid": "Hybrid representation"}, "Method")
    text = (
        f"The hybrid representation: FV and SVC-k with {results.options['super_words']:,} words on "
        "iDT's HOG, HOF, MBHx and MBHy, each with power, intra and L2 normalisation, concatenated."
    )
    sections.append(tables.rivals(results, ["hybrid"]))
    return table_files(results, text, sections, with_published(results, results.table()))
