"""The report named `claims`, which tests each of the papers' conclusions on our results."""

from typing import Any

from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.claim_verdicts import Judge
from actionwords.figures.effects import effects_caption, effects_figure
from actionwords.figures.names import CLAIMANTS, paper_exhibit
from actionwords.figures.results import Results
from actionwords.figures.style import Files, figure_files
from actionwords.figures.text import as_csv, frame_table, markdown
from actionwords.papers.claim import TIME

SUMMARY = ["paper", "claim", "dataset", "effect", "ci_low", "ci_high", "verdict"]
METHOD = (
    "An effect is the difference in percentage points between the mean scores of two groups of "
    "methods. If a claim makes several comparisons, its effect is the least of them, and the upper "
    "end of its interval has Bonferroni's correction for their number. Over all data sets, each "
    "comparison is first averaged over the data sets that can test the claim, and the least of "
    "those means is then taken. So the result need not be the mean of the data sets' effects. An "
    "inconclusive verdict comes with the detectable effect, which is the true effect that these "
    f"data would show four times in five. {INTERVALS} Nothing corrects for the number of claims."
)
ON_SYNTHETIC_DATA = (
    "Verdicts on synthetic videos only show how the report works. They are no evidence for or "
    "against either paper."
)
KEY = {
    "supported": "the whole interval lies above zero, or within the claim's margin if it has one",
    "contradicted": "the whole interval lies below zero, or outside the claim's margin",
    "inconclusive": "these data cannot tell, which is no evidence against the claim",
    "untestable": "the study or the data lack what the claim is about",
}


def claims(results: Results) -> Files:
    """Write the report that gives each claim's measured effect, interval and verdict.

    A claim is a conclusion of a paper that we test by comparing scores. Its effect is the
    difference between those scores, and its verdict is "supported", "contradicted", "inconclusive"
    or "untestable". A claim is judged on each data set, and on all data sets together if there are
    several.

    Returns:
        The content of each file, by the ending of its name, such as ".csv" or "_details.csv".
    """
    judge, all_claims = Judge(results), results.options["claims"]
    table = judge.verdicts()
    key = "\n".join(f"- **{verdict}**: {meaning}" for verdict, meaning in KEY.items())
    shown = table.replace({"dataset": results.printed_names})
    wide, narrow = (effects_figure(shown, all_claims, is_narrow) for is_narrow in (False, True))
    caption = effects_caption(all_claims)
    chart = figure_files(results, caption, wide, narrow=narrow)
    page = [
        "# Claims",
        "![](claims.png)",
        markdown(caption),
        key,
        METHOD,
        markdown(about_data(results)),
    ]
    page.append("Every score that is compared is in [claims_scores.csv](claims_scores.csv).")
    if any(data.format == "demo" for data in results.data):
        page.insert(1, f"**{ON_SYNTHETIC_DATA}**")
    if changed := results.options["changed"]:
        names = ", ".join(map(paper_exhibit, changed))
        page.append(markdown(f"Scaled down or changed, as their captions say: {names}."))
    for paper, part in shown.groupby("paper", sort=False):
        page.append(f"## {CLAIMANTS[paper]}")
        for _, rows in part.groupby("claim", sort=False):
            columns = [*SUMMARY[2:], "metric", "map_effect", "map_verdict", "detectable", "reason"]
            if rows.iloc[0].metric == TIME:
                columns = [name for name in columns if not name.startswith("map_")]
            columns += ["comparisons"] * any(rows["comparisons"])
            heading = f"### {markdown(rows.iloc[0].sentence)}"
            page += [heading, markdown(notes(rows.iloc[0])), frame_table(rows[columns])]
    return {
        ".csv": as_csv(table[SUMMARY]),
        ".md": "\n\n".join(filter(None, page)) + "\n",
        **{ending: chart[ending] for ending in (".pdf", ".png", "_narrow.png")},
        "_details.csv": as_csv(table),
        "_scores.csv": as_csv(judge.compared()),
    }


def notes(row: Any) -> str:
    """Write the notes that the report prints under a paper's claim that we test.

    They say where the paper makes the claim, how large a score difference the claim tolerates (its
    margin), any remark, and which difference the paper published.

    Args:
        row: one of the claim's rows in claims_details.csv.
    """
    sentences = [f"{row.source[:1].upper()}{row.source[1:]}."] * bool(row.source)
    sentences += [f"Margin: ±{row.margin:g}."] * bool(row.margin > 0)
    sentences += [f"Margin: down to -{row.loss:g}."] * bool(row.loss > 0)
    sentences += [row.remark] * bool(row.remark)
    return " ".join([*sentences, *[f"Published, not ours: {row.published}."] * bool(row.published)])
