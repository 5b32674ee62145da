"""The tables that reproduce Tables 1 to 5 of Lan et al. 2015."""

from actionwords.figures import tables
from actionwords.figures.names import METRICS, title
from actionwords.figures.results import Data, Results
from actionwords.figures.tables import Section, table_files, with_published
from actionwords.figures.text import Number
from actionwords.papers.claims import MIFS_FRAMES

#: The printed title of each row of Table 1, by the cell's name.
ROWS = {
    "traj": "Traj",
    "hog": "HOG",
    "lop": "LOP",
    "hof": "HOF",
    "mbh": "MBH",
    "lof": "LOF",
    "hand-crafted": "Hand-crafted",
    "traj+learned": "Traj + Learned",
    "all-descriptors": "All descriptors",
}
#: The printed title of each row of Table 4, by the cell's name.
RERANKED = {
    "combined": "Without re-ranking",
    "mir": "MIR",
    "rank-fusion": "Rank-score fusion",
    "z-score": "Control: z-scores, no MIR",
}
EVERYTHING = "all descriptors with xyt and MIFS"


def method(results: Results) -> str:
    """Write the caption's sentence on the encoding that all experiments of Lan et al. 2015 use."""
    return (
        f"Fisher vectors with {results.options['super_words']:,} Gaussians, power and L2, and "
        "representation fusion, on the same trajectories."
    )


def descriptors(results: Results) -> dict[str, str]:
    """Write Table 1 of Lan et al. 2015, which compares hand-crafted and learned descriptors."""
    text = (
        "Hand-crafted and learned descriptors. The paper calls the last row Hybrid. "
        f"{method(results)}"
    )
    sections = tables.by_dataset(results, ROWS, "Descriptors")
    return table_files(results, text, sections, with_published(results))


def enhancements(results: Results) -> dict[str, str]:
    """Write Table 2 of Lan et al. 2015, which shows the effects of two additions to the features.

    The xyt extension appends each feature's position. Multi-skip feature stacking (MIFS) adds the
    features of the video played at higher speeds.
    """
    rows = {"neither": "Neither", "xyt": "xyt extension", "mifs": "MIFS", "combined": "Combined"}
    text = (
        "All descriptors, with each feature's place appended (xyt) and with frame steps 1 to 4 "
        f"stacked (MIFS). A clip of under {MIFS_FRAMES} frames gains no trajectory from MIFS. "
        f"{method(results)}"
    )
    sections = tables.by_dataset(results, rows, "Technique")
    return table_files(results, text, sections, with_published(results))


def iterations(results: Results) -> dict[str, str]:
    """Write Table 3 of Lan et al. 2015: the mAP after each iteration of re-ranking.

    Re-ranking adjusts a video's score for one class by its scores for the other classes.
    """
    rows = {cell: cell.removeprefix("iteration") for cell in results.data[0].cells}
    text = f"mAP over the iterations of multi-class iterative re-ranking (MIR), for {EVERYTHING}."
    text += " Iteration 0 is Table 2's last row. Our steps halve, so the scores must settle."
    sections = tables.by_dataset(results, rows, "Iteration", "map")
    return table_files(results, text, sections, with_published(results, "map"))


def best(results: Results) -> dict[str, str]:
    """Write Table 4 of Lan et al. 2015: the full method with each kind of re-ranking.

    Re-ranking adjusts a video's score for one class by its scores for the other classes.
    """
    text = (
        f"The full method: {EVERYTHING}, then re-ranked. The paper reports accuracy after "
        "rank-score fusion, and for multi-label data mAP after MIR. MIR alone never changes "
        "accuracy. Rank-score fusion and the control use the scores of the whole test set, so "
        "neither applies to one video."
    )
    sections = [
        *tables.by_dataset(results, RERANKED, "Re-ranking"),
        tables.rivals(results, RERANKED),
    ]
    return table_files(results, text, sections, with_published(results))


def transfer(results: Results) -> dict[str, str]:
    """Write Table 5 of Lan et al. 2015: ConvISA networks that were learned on another data set."""
    corner = "Networks learned on"

    def column(data: Data) -> list[Number]:
        """Format the table's column of scores that were measured on the test videos of `data`.

        The column has one entry for each data set on which the ConvISA networks were trained.
        """
        published = [
            results.published.get(data.format, {}).get(source.format) for source in results.data
        ]
        return tables.marked([data.value(source.name) for source in results.data], published)

    header = [corner, *(f"{data.heading}, {METRICS[data.metrics[0]]}" for data in results.data)]
    names = [source.heading for source in results.data]
    rows = [list(row) for row in zip(names, *map(column, results.data), strict=True)]
    if len(rows) == 1:
        header.append("another data set")
        rows = [
            [*rows[0], "needs a second data set"],
            ["another data set", *["needs a second data set"] * 2],
        ]
    sections = [Section(tables.heading(results, results.data), header, rows)]
    if others := tables.elsewhere(results):
        published = [
            [
                title(learned_on),
                *(Number(results.published[tested_on][learned_on]) for tested_on in others),
            ]
            for learned_on in results.published
        ]
        header = [corner, *map(tables.published_column, others)]
        sections.append(Section(tables.not_ours(results), header, published))
    text = (
        "Traj + Learned, with the ConvISA networks learned on one data set and applied to another. "
        f"PCA and the mixtures are fitted on the set that is scored, so the diagonal is "
        f"Table 1's row. {method(results)}"
    )
    numbers = with_published(results, None, {data.name: data.format for data in results.data})
    return table_files(results, text, sections, numbers)
