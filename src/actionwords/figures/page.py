"""index.html: one static page, which loads nothing but the figures beside it."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.mathtext import math_to_image
from PIL import Image

from actionwords.figures.captions import INTERVALS, about_data, changes
from actionwords.figures.claims import METHOD
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.names import METRICS, PAPERS, exhibit
from actionwords.figures.predictions import choices, choices_in_short
from actionwords.figures.results import Results
from actionwords.figures.timelines import comparison

#: By name, the files that the targets wrote.
Contents = Mapping[str, bytes]
Targets = Sequence[Mapping[str, Any]]

FORMULA = re.compile(r"(?<!\\)\$(.+?)\$")  # a dollar sign in text has a backslash
SHARP = 200  # dots per inch, of pictures that the page shows at half that


def page(experiments: Results, targets: Targets, files: Contents, **facts: Any) -> str:
    """The HTML. `facts` go to the template as they are."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["picture"] = _picture
    papers = [target for target in targets if target["name"].split("_")[0] in PAPERS]
    claims = _read(files["claims_details.csv"]) if "claims_details.csv" in files else None
    cells = [(data, cell) for data in experiments.data for cell in data.cells]
    classes = _read(files["experiments_classes.csv"])
    return templates.get_template("page.html").render(
        own={target["name"]: target for target in targets},
        scaled=_scaled(papers),
        scores=_read(files["experiments.csv"]),
        differences=_read(files["experiments_differences.csv"]),
        empty=_read(files["experiments_empty.csv"]),
        choices=choices_in_short(choices(experiments)),
        headlines=_headlines(papers, files),
        about=about_data(experiments),
        claims=claims,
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
        words={"metrics": METRICS, "papers": PAPERS, "intervals": INTERVALS, "claims": METHOD},
        **facts,
    )


def _read(content: bytes) -> pd.DataFrame:
    """A CSV of ours. Names stay text, whatever they look like."""
    numbers = ["value", "difference", "effect", "ci_low", "ci_high", "detectable", "margin"]
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    known = table.columns.intersection(numbers)
    return table.assign(**{name: pd.to_numeric(table[name]) for name in known})


def _scaled(targets: Targets) -> dict[str, list[str]]:
    """The targets that each departure from the papers applies to."""
    found = defaultdict(list)
    for target in targets:
        caps = [f"at most {cap:,} descriptors a video" for cap in target["caps"]]
        for change in (*caps, *changes(target["departures"])):
            found[change].append(target["name"])
    return found


def _headlines(targets: Targets, files: Contents) -> list[dict[str, Any]]:
    return [
        {**row, "target": target["name"], "scaled": bool(target["departures"] or target["caps"])}
        for target in targets
        if target["headlines"]
        for row in _read(files[f"{target['name']}.csv"]).to_dict("records")
        if row["cell"] in target["headlines"]
    ]


def _exhibit(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    name = target["name"]
    shown = {**target, "paper": name.split("_")[0], "number": exhibit(name)}
    if f"{name}.png" not in files:
        text = FORMULA.sub(_formula, files[f"{name}.md"].decode())
        return {**shown, "tables": Markup(MarkdownIt("js-default").render(text))}
    return {**shown, **_figure(files[f"{name}.png"])}


def _grid(target: Mapping[str, Any], files: Contents) -> dict[str, Any]:
    table = _read(files[f"{target['name']}.csv"]).drop(columns="experiment")
    return {**target, **_figure(files[f"{target['name']}.png"]), "table": table}


def _figure(png: bytes) -> dict[str, Any]:
    image = Image.open(io.BytesIO(png))
    height = image.height - int(image.info["Caption height"])
    return {"caption": image.info["Description"], "size": (image.width, height)}


def _formula(match: re.Match[str]) -> str:
    """As a picture, since a browser may have no font for mathematics."""
    with rc_context({"text.parse_math": True}):
        math_to_image(match[0], file := io.BytesIO(), dpi=1.5 * SHARP, format="png")
    words = re.sub(r"([\\\[\]_*])", r"\\\1", match[1])
    return f"![{words}]({_address(file)})"


def _picture(figure: Figure) -> str:
    figure.savefig(file := io.BytesIO(), dpi=SHARP, format="png")
    return _address(file)


def _address(png: io.BytesIO) -> str:
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
