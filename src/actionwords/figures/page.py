"""The report's index.html, a static page that loads nothing except the figures beside it."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.mathtext import math_to_image
from PIL import Image

from actionwords.datasets.manifest import Video
from actionwords.figures.captions import INTERVALS, about_data, changes
from actionwords.figures.claims import EVERY_SET, KEY, METHOD, notes
from actionwords.figures.frames import FRAMES_LEFT_OUT, some_frames
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.names import CLAIMANTS, METRICS, PAPERS, SHORT_METRICS, exhibit
from actionwords.figures.predictions import choices, choices_in_short
from actionwords.figures.results import Results
from actionwords.figures.scoreboard import HEADLINES, scoreboard
from actionwords.figures.text import as_csv
from actionwords.figures.timelines import comparison

#: The content of each file that the tables, figures and reports wrote, by the file's name.
Contents = Mapping[str, bytes]
Targets = Sequence[Mapping[str, Any]]

FORMULA = re.compile(r"(?<!\\)\$(.+?)\$")  # a literal dollar sign is escaped with a backslash
SCROLLING = r'<div class="scroll" tabindex="0">\g<0></div>'
#: How many frames of a misclassified video are shown, and their strip's largest size in pixels.
FRAMES, STRIP = 3, (600, 200)
#: The dots per inch of embedded pictures. The page shows them at half size to keep them sharp.
SHARP = 200


def page(experiments: Results, targets: Targets, files: Contents, **facts: Any) -> str:
    """Render the HTML report with all scores, tables, figures and misclassified videos.

    The page also shows the tests of the papers' claims.

    Args:
        experiments: the results of the experiments that the user's configuration defines.
        targets: the name, title, files and rebuild command of each table, figure and report.
        files: the content of the files that those tables, figures and reports wrote, by file name.
        facts: further variables, such as library versions, that go to the template unchanged.
    """
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"picture": _picture, "frames": _frames, "csv": _csv, "notes": notes}
    papers = [target for target in targets if target["name"].split("_")[0] in PAPERS]
    claims = _read(files["claims_details.csv"]) if "claims_details.csv" in files else None
    cells = [(data, cell) for data in experiments.data for cell in data.cells]
    classes = _read(files["experiments_classes.csv"])
    tables = {name: _read(files[f"{name}.csv"]) for name in HEADLINES if f"{name}.csv" in files}
    scores = _read(files["experiments.csv"])
    boards = [scoreboard(data, scores, papers, tables) for data in experiments.data]
    return templates.get_template("page.html").render(
        targets={target["name"]: target for target in targets},
        scaled=_scaled(papers),
        boards=[board for board in boards if board["rows"]],
        differences=_differences(_read(files["experiments_differences.csv"])),
        empty=_read(files["experiments_empty.csv"]),
        choices=choices_in_short(choices(experiments)),
        about=about_data(experiments),
        claims=claims,
        compared={} if claims is None else _compared(_read(files["claims_scores.csv"])),
        grids=[_grid(target, files) for target in targets if target["name"].startswith("grid_")],
        seeds=experiments.seeds,
        exhibits=[_exhibit(target, files) for target in papers],
        mistakes=[Mistakes(data, cell) for data, cell in cells if not data.manifest.recordings],
        timelines=[
            {
                "data": data,
                "cell": cell,
                "figure": comparison(data, cell),
                "classes": classes[
                    (classes.dataset == data.title) & (classes.experiment == cell)
                ].iloc[:, 2:],
            }
            for data, cell in cells
            if data.manifest.recordings
        ],
        words={
            "metrics": SHORT_METRICS,
            "papers": PAPERS,
            "claimants": CLAIMANTS,
            "intervals": INTERVALS,
            "claims": METHOD,
            "key": KEY,
            "every_set": EVERY_SET,
            "frames_left_out": Markup(
                MarkdownIt().renderInline(FRAMES_LEFT_OUT.format("Their frames"))
            ),
        },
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
        for change in (*caps, *changes(target["departures"])):
            targets_by_change[change].append(target["name"])
    return targets_by_change


def _differences(table: pd.DataFrame) -> pd.DataFrame:
    """Prepare the table of score differences between pairs of experiments for the HTML report.

    The data set and the two experiments are joined into one label for each row, and the metrics and
    the ends of the interval get readable names.
    """
    names = {"ci_low": "from", "ci_high": "to"}
    shown = table.iloc[:, 3:].rename(columns=names).replace({"metric": METRICS})
    shown.insert(0, "pair", table.dataset + ": " + table.experiment + " less " + table.against)
    return shown


def _compared(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Map each of the papers' claims that we test to a table of the scores that it compares.

    Each table has a row for each experiment, and columns for each data set's accuracy and mAP.
    """
    tables = {}
    for claim, rows in scores.groupby("claim", sort=False):
        columns = {}
        for dataset, data_rows in rows.set_index("cell").groupby("dataset", sort=False):
            if data_rows["metric"].iloc[0] == "accuracy":
                columns[f"{dataset}, accuracy"] = data_rows["value"]
            columns[f"{dataset}, mAP"] = data_rows["map"]
        tables[claim] = pd.concat(columns, axis=1).reset_index()
    return tables


def _exhibit(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    """Gather what the page needs to show one of the papers' tables or figures.

    A table is converted from Markdown to HTML. A figure is described by its caption and size.
    """
    name = target["name"]
    shown = {**target, "paper": name.split("_")[0], "number": exhibit(name)}
    if f"{name}.png" not in files:
        text = FORMULA.sub(_formula, files[f"{name}.md"].decode())
        html = re.sub("(?s)<table>.*?</table>", SCROLLING, MarkdownIt("js-default").render(text))
        return {**shown, "tables": Markup(html)}
    return {**shown, **_figure(files[f"{name}.png"])}


def _grid(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    """Gather the figure and the table of a grid of experiments, for the HTML report.

    A grid has one experiment for every combination of the values of some settings.
    """
    table = _read(files[f"{target['name']}.csv"]).drop(columns="experiment")
    return {**target, **_figure(files[f"{target['name']}.png"]), "table": table}


def _figure(png: bytes) -> dict[str, Any]:
    """Read a figure's caption, and its size in pixels, from the content of its PNG file."""
    image = Image.open(io.BytesIO(png))
    return {"caption": image.info["Description"], "size": image.size}


def _formula(match: re.Match[str]) -> str:
    """Render a matched LaTeX formula as a PNG, and return Markdown that embeds the picture.

    A picture is used because the reader's browser may lack a font for mathematics.
    """
    with rc_context({"text.parse_math": True}):
        math_to_image(match[0], file := io.BytesIO(), dpi=1.5 * SHARP, format="png")
    alt_text = re.sub(r"([\\\[\]_*])", r"\\\1", match[1])
    return f"![{alt_text}]({_data_url(file)})"


def _picture(figure: Figure) -> str:
    """Render a figure as a PNG image in a data URL, for embedding in the page."""
    figure.savefig(file := io.BytesIO(), dpi=SHARP, format="png")
    return _data_url(file)


def _frames(video: Video) -> str:
    """Render a few frames of a video side by side, as a JPEG image in a data URL."""
    strip = Image.fromarray(np.hstack(some_frames(video, FRAMES)))
    strip.thumbnail(STRIP)
    strip.save(file := io.BytesIO(), "jpeg", quality=70)
    return _data_url(file, "image/jpeg")


def _csv(table: pd.DataFrame) -> str:
    """Encode a table as a CSV file in a data URL, which the page offers as a download."""
    return _data_url(io.BytesIO(as_csv(table).encode(errors="backslashreplace")), "text/csv")


def _data_url(content: io.BytesIO, media_type: str = "image/png") -> str:
    """Encode a file's content as a base64 data URL, so that the page itself can hold the file."""
    return f"data:{media_type};base64,{base64.b64encode(content.getvalue()).decode()}"
