"""The tables that reproduce Tables 1 to 5 of Peng et al. 2014."""

from collections.abc import Mapping
from itertools import product

import pandas as pd

from actionwords.encoding.registry import ENCODERS
from actionwords.figures import tables
from actionwords.figures.names import METRICS, title
from actionwords.figures.results import Results
from actionwords.figures.tables import Section, table_files, with_published
from actionwords.figures.text import Formula, Number

#: The printed title of each row of Table 5, by the cell's name.
HYBRID_ROWS = {
    "hybrid": "Hybrid representation",
    "fv": "Control: FV alone",
    "svc-k": "Control: SVC-k alone",
    "hybrid-without-intra": "Control: hybrid, no intra",
    "fv-without-intra": "Control: FV alone, no intra",
    "svc-k-without-intra": "Control: SVC-k alone, no intra",
}


def encoders(results: Results) -> dict[str, str]:
    """Write Table 1 of Peng et al. 2014: each encoder's family, formula and dimension.

    The entries are read from the encoder classes themselves.
    """
    header = ["Encoder", "Family", "Formula", "Dimension"]
    rows = [
        [encoder.title, encoder.family, Formula(encoder.formula), Formula(encoder.dimension)]
        for encoder in ENCODERS.values()
    ]
    numbers = pd.DataFrame(rows, columns=[name.lower() for name in header])
    numbers.insert(0, "family", numbers.pop("family"))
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
    """Write Table 2, 3 or 4 of Peng et al. 2014, which compare descriptors and levels of fusion.

    The level says whether descriptor types are combined before encoding, after encoding, or as
    classifier scores. There is a row for each descriptor and each level of fusion, and a column for
    each encoder. The three tables differ only in their data set.
    """
    cells = [name.split("/") for name in results.data[0].cells]
    rows = dict.fromkeys((features, row) for features, row, _ in cells)
    columns = dict.fromkeys(encoder for _, _, encoder in cells)

    def grid(heading: str, entries: Mapping[str, Number]) -> Section:
        """Arrange scores, keyed by experiment, in rows by descriptor and columns by encoder."""
        body = [
            [
                f"{title(features)} {row if 'fusion' in row else title(row)}",
                *(entries[f"{features}/{row}/{encoder}"] for encoder in columns),
            ]
            for features, row in rows
        ]
        return Section(
            heading, ["Descriptors", *(ENCODERS[encoder].title for encoder in columns)], body
        )

    sections = []
    for data in results.data:
        ours: dict[str, Number] = {}
        for features, encoder in product({features for features, _ in rows}, columns):
            compared = [f"{kind}/{row}/{encoder}" for kind, row in rows if kind == features]
            ours |= zip(compared, tables.scores(results, data, compared), strict=True)
        metric = METRICS[data.metrics[0]]
        sections.append(grid(f"{data.heading}, {metric}. {tables.heading(results, [data])}", ours))
    for name in tables.elsewhere(results):
        published = {cell: Number(value) for cell, value in results.published[name].items()}
        sections.append(
            grid(f"{tables.published_column(name)}. {tables.not_ours(results)}", published)
        )
    text = (
        "Each descriptor alone, and their fusion as descriptors (d), representations (r) and "
        f"scores (s). Super vectors have {results.options['super_words']:,} words, the others "
        f"{results.options['words']:,}. Sum pooling, power and L2; for super vectors of iDT, "
        "intra-normalisation too."
    )
    among = "an encoder on one kind of features"
    return table_files(results, text, sections, with_published(results), among)


def hybrid(results: Results) -> dict[str, str]:
    """Write Table 5 of Peng et al. 2014, which scores the paper's hybrid representation.

    That representation concatenates the vectors of two encoders, FV and SVC-k. We add control
    experiments with each encoder alone, and without intra-normalisation.
    """
    sections = tables.by_dataset(results, HYBRID_ROWS, "Method")
    text = (
        f"The hybrid representation: FV and SVC-k with {results.options['super_words']:,} words on "
        "iDT's HOG, HOF, MBHx and MBHy, each with power, intra and L2 normalisation, concatenated. "
        "The other rows are our controls: each encoder alone, and all three without "
        "intra-normalisation, which gives a word that a short clip barely uses as much weight as "
        "any other."
    )
    sections.append(tables.rivals(results, ["hybrid"]))
    return table_files(results, text, sections, with_published(results))
