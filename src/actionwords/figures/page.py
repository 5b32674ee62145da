"""index.html: one static page, which loads nothing but the figures beside it."""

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
from actionwords.figures.frames import some_frames
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.names import CLAIMANTS, METRICS, PAPERS, exhibit
from actionwords.figures.predictions import choices, choices_in_short
from actionwords.figures.results import Results
from actionwords.figures.scoreboard import HEADLINES, scoreboard
from actionwords.figures.text import as_csv
from actionwords.figures.timelines import comparison

#: By name, the files that the targets wrote.
Contents = Mapping[str, bytes]
Targets = Sequence[Mapping[str, Any]]

FORMULA = re.compile(r"(?<!\\)\$(.+?)\$")  # a dollar sign in text has a backslash
SCROLLING = r'<div class="scroll" tabindex="0">\g<0></div>'
FRAMES, STRIP = 3, (600, 200)  # of a video that was mistaken; their greatest size together
SHARP = 200  # dots per inch, of pictures that the page shows at half that


def page(experiments: Results, targets: Targets, files: Contents, **facts: Any) -> str:
    """The HTML. `facts` go to the template as they are."""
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
        own={target["name"]: target for target in targets},
        scaled=_scaled(papers),
        boards=[board for board in boards if board["rows"]],
        differences=_differences(_read(files["experiments_differences.csv"])),
        empty=_read(files["experiments_empty.csv"]),
        choices=choices_in_short(choices(experiments)),
        about=about_data(experiments),
        claims=claims,
        compared={} if claims is None else _compared(_read(files["claims_scores.csv"])),
        grids=[_grid(each, files) for each in targets if each["name"].startswith("grid_")],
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
            "metrics": METRICS,
            "papers": PAPERS,
            "claimants": CLAIMANTS,
            "intervals": INTERVALS,
            "claims": METHOD,
            "key": KEY,
            "every_set": EVERY_SET,
        },
        **facts,
    )


def _read(content: bytes) -> pd.DataFrame:
    """A CSV of ours. Names stay text, whatever they look like."""
    numbers = ["value", "difference", "effect", "ci_low", "ci_high", "detectable", "margin", "loss"]
    numbers += ["map", "map_effect", "map_ci_low", "map_ci_high"]
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    known = table.columns.intersection(numbers)
    return table.assign(**{name: table[name].replace("", "nan").map(float) for name in known})


def _scaled(targets: Targets) -> dict[str, list[str]]:
    """The targets that each departure from the papers applies to."""
    found = defaultdict(list)
    for target in targets:
        caps = [f"at most {cap:,} descriptors a video" for cap in target["caps"]]
        for change in (*caps, *changes(target["departures"])):
            found[change].append(target["name"])
    return found


def _differences(table: pd.DataFrame) -> pd.DataFrame:
    """With one label for each row, and the interval's ends in words."""
    names = {"ci_low": "from", "ci_high": "to"}
    shown = table.iloc[:, 3:].rename(columns=names).replace({"metric": METRICS})
    shown.insert(0, "pair", table.dataset + ": " + table.experiment + " less " + table.against)
    return shown


def _compared(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each claim, a row for each cell, with each data set's scores side by side."""
    tables = {}
    for claim, rows in scores.groupby("claim", sort=False):
        columns = {}
        for dataset, own in rows.set_index("cell").groupby("dataset", sort=False):
            if own["metric"].iloc[0] == "accuracy":
                columns[f"{dataset}, accuracy"] = own["value"]
            columns[f"{dataset}, mAP"] = own["map"]
        tables[claim] = pd.concat(columns, axis=1).reset_index()
    return tables


def _exhibit(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    name = target["name"]
    shown = {**target, "paper": name.split("_")[0], "number": exhibit(name)}
    if f"{name}.png" not in files:
        text = FORMULA.sub(_formula, files[f"{name}.md"].decode())
        html = re.sub("(?s)<table>.*?</table>", SCROLLING, MarkdownIt("js-default").render(text))
        return {**shown, "tables": Markup(html)}
    return {**shown, **_figure(files[f"{name}.png"])}


def _grid(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    table = _read(files[f"{target['name']}.csv"]).drop(columns="experiment")
    return {**target, **_figure(files[f"{target['name']}.png"]), "table": table}


def _figure(png: bytes) -> dict[str, Any]:
    image = Image.open(io.BytesIO(png))
    return {"caption": image.info["Description"], "size": image.size}


def _formula(match: re.Match[str]) -> str:
    """As a picture, since a browser may have no font for mathematics."""
    with rc_context({"text.parse_math": True}):
        math_to_image(match[0], file := io.BytesIO(), dpi=1.5 * SHARP, format="png")
    words = re.sub(r"([\\\[\]_*])", r"\\\1", match[1])
    return f"![{words}]({_address(file)})"


def _picture(figure: Figure) -> str:
    figure.savefig(file := io.BytesIO(), dpi=SHARP, format="png")
    return _address(file)


def _frames(video: Video) -> str:
    """Some of its frames side by side."""
    strip = Image.fromarray(np.hstack(some_frames(video, FRAMES)))
    strip.thumbnail(STRIP)
    strip.save(file := io.BytesIO(), "jpeg", quality=70)
    return _address(file, "image/jpeg")


def _csv(table: pd.DataFrame) -> str:
    return _address(io.BytesIO(as_csv(table).encode(errors="backslashreplace")), "text/csv")


def _address(content: io.BytesIO, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
