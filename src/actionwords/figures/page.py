"""The report's index.html, a static page that loads nothing except the figures beside it."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from matplotlib import rc_context
from matplotlib.mathtext import math_to_image
from PIL import Image

from actionwords.datasets.source import OWN_FORMATS
from actionwords.figures import claims as claims_report
from actionwords.figures.captions import SCALED_DOWN, about_data, changes, split_caption
from actionwords.figures.claim_verdicts import EVERY_SET
from actionwords.figures.evidence.evidence import Evidence
from actionwords.figures.evidence.methods import held_out_testing, methods_text
from actionwords.figures.experiments import gather_evidence
from actionwords.figures.names import PAPERS, exhibit, paper_exhibit
from actionwords.figures.predictions import choices, choices_in_short
from actionwords.figures.rendering import SHARP, data_url, render
from actionwords.figures.results import Results
from actionwords.figures.scoreboard import HEADLINES, scoreboard
from actionwords.papers.claim import TIME

#: The content of each file that the tables, figures and reports wrote, by the file's name.
Contents = Mapping[str, bytes]
Targets = Sequence[Mapping[str, Any]]

FORMULA = re.compile(r"(?<!\\)\$(.+?)\$")  # a literal dollar sign is escaped with a backslash
LONGEST_DETAILS = 400  # characters; a caption's details are folded away if they are longer
SCROLLING = r'<div class="scroll" tabindex="0">\g<0></div>'


def page(
    experiments: Results,
    targets: Targets,
    files: Contents,
    pipelines: Mapping[str, Mapping[str, str]],
    **facts: Any,
) -> str:
    """Render the HTML report with all scores, tables, figures and mistakes.

    A report on the user's own data opens with their classes. The page also shows the tests of the
    papers' claims, and ends with a methods paragraph.

    Args:
        experiments: the results of the experiments that the user's configuration defines.
        targets: the name, title, files and rebuild command of each table, figure and report.
        files: the content of the files that those tables, figures and reports wrote, by file name.
        pipelines: what `describe_pipeline` says of each experiment, by the name DATASET-EXPERIMENT.
            An experiment that it lacks gets no methods paragraph and no pictures.
        facts: further variables, such as library versions, that go to the template unchanged.
    """
    names = experiments.printed_names

    def shown(name: str) -> pd.DataFrame:
        return _read(files[name]).replace({"dataset": names})

    tables_as_text = {name: text for name, text in files.items() if name.endswith(".csv")}
    without_rows = [name for name, text in tables_as_text.items() if text.count(b"\n") <= 1]
    papers = [target for target in targets if target["name"].split("_")[0] in PAPERS]
    claims = shown("claims_details.csv") if "claims_details.csv" in files else None
    tables = {name: _read(files[f"{name}.csv"]) for name in HEADLINES if f"{name}.csv" in files}
    scores, evidences = _read(files["experiments.csv"]), gather_evidence(experiments)

    def pipeline(evidence: Evidence) -> Mapping[str, str]:
        return pipelines.get(f"{evidence.data.name}-{evidence.cell}", {})

    described, boards = list(filter(pipeline, evidences)), []
    for data in experiments.data:
        summaries = {e.cell: pipeline(e)["summary"] for e in described if e.data is data}
        boards.append(scoreboard(data, scores, papers, tables, summaries))
    methods = {
        (evidence.data.name, evidence.cell): methods_text(
            evidence,
            pipeline(evidence)["text"],
            held_out_testing(evidence, experiments.seeds),
            facts["versions"],
        )
        for evidence in described
    }
    return render(
        "page.html",
        targets={target["name"]: {**target, "without_rows": without_rows} for target in targets},
        scaled=_scaled(papers),
        boards=[board for board in boards if board["rows"]],
        differences=shown("experiments_differences.csv"),
        empty=shown("experiments_empty.csv"),
        choices=choices_in_short(choices(experiments).replace({"dataset": names})),
        about=about_data(experiments),
        headline=_tables(files.get("headline.md", b"")),
        claims=claims,
        chart={} if claims is None else _figure(files["claims.png"]),
        names=names,
        paper_exhibit=paper_exhibit,
        claims_report=claims_report,
        every_set=EVERY_SET,
        is_synthetic=any(data.format == "demo" for data in experiments.data),
        compared={} if claims is None else _compared(shown("claims_scores.csv"), names),
        grids=[
            _grid(target, files, shown) for target in targets if target["name"].startswith("grid_")
        ],
        seeds=experiments.seeds,
        exhibits=[_exhibit(target, files) for target in papers],
        evidences=evidences,
        own=[e for e in evidences if e.data.format in OWN_FORMATS or not papers],
        described=described,
        methods=methods,
        **facts,
    )


def _read(content: bytes) -> pd.DataFrame:
    """Parse a CSV file that one of our reports wrote.

    Only the columns that are known to be numeric become floats, so a label such as "01" or "NA"
    remains text.
    """
    numbers = ["value", "difference", "effect", "ci_low", "ci_high", "detectable", "margin", "loss"]
    numbers += ["map", "map_effect", "map_ci_low", "map_ci_high"]
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    numeric_columns = table.columns.intersection(numbers)
    return table.assign(
        **{name: table[name].replace("", "nan").map(float) for name in numeric_columns}
    )


def _scaled(targets: Targets) -> dict[str, list[str]]:
    """Map each change from the papers' settings to the names of the tables and figures affected.

    The keys are phrases such as "at most 2,000 descriptors a video".
    """
    targets_by_change = defaultdict(list)
    for target in targets:
        caps = [f"at most {cap:,} descriptors a video" for cap in target["caps"]]
        for change in (*caps, *changes(target["name"], target["departures"])):
            targets_by_change[change].append(target["name"])
    return targets_by_change


def _compared(scores: pd.DataFrame, names: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    """Map each of the papers' claims that we test to a table of the scores that it compares.

    Each table has a row for each method, with its side, and columns for each data set's accuracy
    and mAP, or for its encoding time. `names` gives the printed names of the data sets, after which
    some methods are named.
    """
    tables, key = {}, ["method", "side"]
    for claim, rows in scores.drop_duplicates(["claim", "dataset", *key]).groupby("claim"):
        columns = {}
        for dataset, data_rows in rows.set_index(key).groupby("dataset", sort=False):
            metric = data_rows["metric"].iloc[0]
            if metric == TIME:
                columns[f"{dataset}, milliseconds"] = 1000 * data_rows["value"]
                continue
            if metric == "accuracy":
                columns[f"{dataset}, accuracy"] = data_rows["value"]
            columns[f"{dataset}, mAP"] = data_rows["map"]
        table = pd.concat(columns, axis=1).reset_index()
        cells = (name.split("/", 1) for name in table["method"])
        tables[claim] = table.assign(
            method=[f"{paper_exhibit(t)}: {names.get(cell, cell)}" for t, cell in cells]
        )
    return tables


def _exhibit(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    """Gather what the page needs to show one of the papers' tables or figures.

    A table is converted from Markdown to HTML. A figure is described by its caption and size.
    """
    name = target["name"]
    shown = {**target, "paper": name.split("_")[0], "number": exhibit(name)}
    if f"{name}.png" not in files:
        return {**shown, "tables": _tables(files[f"{name}.md"])}
    return {**shown, **_figure(files[f"{name}.png"])}


def _tables(markdown: bytes) -> Markup:
    """Convert the Markdown file of a table to HTML, with a folding caption and scrolling tables."""
    html = MarkdownIt("js-default").render(FORMULA.sub(_formula, markdown.decode()))
    html = re.sub("^<p>(.*)</p>", lambda caption: _folded(caption[1]), html)
    return Markup(re.sub("(?s)<table>.*?</table>", SCROLLING, html))


def _grid(
    target: Mapping[str, Any], files: Contents, shown: Callable[[str], pd.DataFrame]
) -> dict[str, Any]:
    """Gather the figure and the table of a grid of experiments, for the HTML report.

    A grid has one experiment for every combination of the values of some settings. `shown` reads
    a CSV file by its name, with the data sets' names as readers are to see them.
    """
    table = shown(f"{target['name']}.csv").drop(columns="experiment")
    return {**target, **_figure(files[f"{target['name']}.png"]), "table": table}


def _figure(png: bytes) -> dict[str, Any]:
    """Read a figure's caption, and its size in pixels, from the content of its PNG file."""
    image = Image.open(io.BytesIO(png))
    return {"caption": _folded(escape(image.info["Description"])), "size": image.size}


def _folded(caption: str) -> Markup:
    """Lay out a caption, given as HTML, so that long details on settings and data fold away."""
    description, details = split_caption(caption)
    if len(details) <= LONGEST_DETAILS:
        return Markup(f"<p>{caption}</p>")
    summary = f"{SCALED_DOWN}. " * (SCALED_DOWN in details) + "Settings and data"
    return Markup(f"<p>{description}</p><details><summary>{summary}</summary>{details}</details>")


def _formula(match: re.Match[str]) -> str:
    """Render a matched LaTeX formula as a PNG, and return Markdown that embeds the picture.

    A picture is used because the reader's browser may lack a font for mathematics.
    """
    with rc_context({"text.parse_math": True}):
        math_to_image(match[0], file := io.BytesIO(), dpi=1.5 * SHARP, format="png")
    alt_text = re.sub(r"([\\\[\]_*])", r"\\\1", match[1])
    return f"![{alt_text}]({data_url(file)})"
