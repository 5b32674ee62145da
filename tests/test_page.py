"""index.html, and Snakemake's own report."""

import re
import zipfile
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
import yaml
from browser import CHROMIUM, check_page, open_page
from PIL import Image
from project import SMALL

from actionwords.datasets.folds import given_splits
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.figures.experiments import experiments as experiments_report
from actionwords.figures.grid import grid
from actionwords.figures.lan_tables import RERANKED
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.page import page as render_page
from actionwords.figures.results import Cell, Data, Results
from actionwords.figures.scoreboard import scoreboard
from actionwords.home import HOME
from actionwords.recipes.recipe import Recipe
from actionwords.study.config import read_study
from actionwords.study.files import read_file


def test_mistakes_are_counted_and_ranked():
    roles = ["train"] + ["test"] * 4
    listed = [Video(f"v{i}", "", [label], f"g{i}", [roles[i]]) for i, label in enumerate("caabb")]
    scores = np.array([[1, 0, 0], [0, 0.5, 0.2], [0, -1, 2], [0, 1, 0]])
    mistakes = Mistakes(
        Data("d", "csv", given_splits(listed), cells={"e": Cell([[scores]], np.ones((5, 2)))}), "e"
    )
    assert mistakes.confusion.tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 0]]
    assert mistakes.worst().to_numpy().tolist() == [
        ["a", "b", "v2", 0.5, 2, False],
        ["b", "c", "v3", 3, 3, False],
    ]
    assert mistakes.confused() == [("a", "b", 50), ("b", "c", 50)]
    table = mistakes.by_class()
    assert table["videos"].tolist() == [2, 2, 0]
    assert table["accuracy (%)"].tolist() == pytest.approx([50, 50, np.nan], nan_ok=True)


def test_another_of_a_videos_own_labels_is_not_a_confusion():
    labels = [["a", "b", "c"], ["a", "b"], ["a"]]
    videos = [Video(f"v{i}", "", names) for i, names in enumerate(labels)]
    manifest = Manifest(videos, [Fold([0], [1, 2])], "one split", False, multi_label=True)
    by_seed = [[np.eye(3)[[1, 2]]], [np.eye(3)[[1, 0]]]]
    mistakes = Mistakes(Data("d", "csv", manifest, cells={"e": Cell(by_seed, None)}), "e")
    assert mistakes.confusion.tolist() == [[1, 2, 1], [0, 2, 0], [0, 0, 0]]
    assert mistakes.confused() == [("a", "c", 25)]


def test_the_scoreboard_and_a_grid_show_all_three_metrics_of_recordings():
    videos = [Video(name, name, ["rear"], name, seconds=20) for name in "ab"]
    manifest = Manifest(videos, [Fold([0], [1])], "one split", False, recordings=True)
    tallies = np.array([[[[30, 40, 60], [1, 2, 3]]]])  # correct, annotated and detected
    cell = Cell([[tallies]], np.ones((2, 2)), [[np.empty((0, 5))]], truth=[np.empty((0, 4))])
    always = np.array([[[[40, 40, 160], [0, 2, 1]]]])
    cell = replace(cell, known=[np.array([[1, 0, 20]])], always=[always])
    data = Data("mice", "csv", manifest, recipes={"e": Recipe().settings}, cells={"e": cell})
    results = Results("experiments", 0, {"settings": ["C"], "points": [["e", "1"]]}, {}, {}, [data])
    files = {
        f"experiments{end}": text.encode() for end, text in experiments_report(results).items()
    }
    facts = dict.fromkeys(["study", "caveats", "commit", "configuration"], "")
    targets = [{"name": "experiments", "command": "", "files": []}]
    page = render_page(results, targets, files, {}, times=pd.DataFrame(), versions={}, **facts)
    board = page[page.index('id="scores"') :].split("</table>")[0]
    shown = re.findall(r'class="number">(.*?)<', board)
    scores, trivial = ["40.0", "60.0", "75.0"], ["0.0", "40.0", "100.0"]
    assert shown == ["F1 of bouts", "F1 of frames", "frame accuracy", *scores, *trivial]
    assert "<strong>Frame accuracy</strong>" in page
    assert "mice,e,1,frame_accuracy,75.0" in grid(results)[".csv"]


def test_the_page_of_own_videos_and_the_provenance_report(project):
    label = "<u>$a_b$ & 01 挥手 " + "and so on " * 12 + "end"
    project.rows = [
        [path, label if name == "down" else name, split] for path, name, split in project.rows
    ]
    project.run("all", "--config", "seed=0")
    page = (project.folder / "reports/s/index.html").read_text()
    assert label.replace("&", "&amp;").replace("<u>", "&lt;u&gt;") in page
    assert "<u>" not in page
    assert f'"number">{float(project.report()[0]["value"]):.1f}<small>' in page
    assert "static.avi" in page[page.index("Videos with no features") :]
    assert "actionwords run experiments --configfile s.yaml --config seed=0" in page
    assert re.search(r"<th>extract</th>\s*<td[^>]*>2</td>\s*<td[^>]*>2</td>", page)
    assert 'class="warning"' not in page
    assert "data:image/jpeg" in page
    if CHROMIUM:
        with open_page(project.folder / "reports/s/index.html", 390) as opened:
            check_page(opened, "light")
    project.run("all", dataset={"show_frames": False})
    assert "data:image/jpeg" not in (project.folder / "reports/s/index.html").read_text()

    # The study has changed, so its report must not hold the old files.
    project.run("all", "--report", "report.zip", experiments={"renamed": SMALL})
    archive = zipfile.ZipFile(project.folder / "report.zip")
    [scores] = (name for name in archive.namelist() if name.endswith("/experiments.csv"))
    assert b"squares,renamed,accuracy" in archive.read(scores)
    assert b"Summary" in archive.read("report/report.html")


def test_the_snapshot_is_whole_small_and_shows_only_frames_that_we_may():
    folder = HOME / "reports/snapshot"
    files, page = list(folder.iterdir()), (folder / "index.html").read_text()
    links = set(re.findall(r'(?:href|src)="(?!data:|#|https://arxiv.org/)(.*?)"', page))
    assert links | {"index.html"} == {file.name for file in files}
    assert sum(file.stat().st_size for file in files) < 10e6
    assert re.search(r"Commit [0-9a-f]+\.", page)  # and so no "with changes"
    for name in ("peng_fig4", "lan_fig1"):
        caption = Image.open(folder / f"{name}.png").info["Description"]
        assert "CC BY 4.0" in caption
        assert "UT-Interaction" not in caption
    mistakes = page[page.index('<h2 id="experiments"') : page.index('<h2 id="terms"')]
    sections = re.split(r"<bdi>\w+</bdi> on <bdi>", mistakes)[1:]
    assert ["data:image/jpeg" in s for s in sections if s.startswith("UT-")] == [False] * 3
    assert yaml.safe_load(unescape(page.split("<pre>")[-1].split("</pre>")[0])) == read_file(
        HOME / "config/small.yaml"
    )


@pytest.mark.parametrize(
    ("name", "form", "heading"),
    [("jhmdb", "jhmdb", "J-HMDB"), ("jhmdb", "csv", "jhmdb"), ("small", "jhmdb", "small")],
)
def test_only_a_benchmark_is_headed_by_its_published_name(name, form, heading):
    manifest = given_splits([Video(r, "", ["a"], roles=[r]) for r in ("train", "test")])
    assert Data(name, form, manifest).heading == heading
    subset = Data(name, form, replace(manifest, caveats=["subset of 2 videos"]))
    assert (subset.title, subset.heading) == (f"{name} (subset)", f"{heading} (subset)")


def test_frames_are_shown_only_where_a_licence_is_known():
    formats = ("jhmdb", "hmdb51", "demo", "ut-interaction", "ucf101", "ucf50", "hollywood2", "kth")
    study = read_study({"datasets": {name: {"format": name} for name in formats}})
    assert [name for name, each in study.datasets.items() if each.show_frames] == list(formats[:3])


def test_the_scoreboard_keeps_a_control_that_beats_the_method():
    data = Data(
        "d", "csv", given_splits([Video(r, "", ["a"], roles=[r]) for r in ("train", "test")])
    )
    experiments = pd.DataFrame(
        {"dataset": "d", "experiment": "e", "metric": ["accuracy", "map"], "value": [50, 60]}
    )
    target = {"name": "lan_table4", "departures": {}, "caps": []}

    def shown(*values):
        table = pd.DataFrame({"dataset": "d", "cell": list(RERANKED), "value": values, "map": 0})
        rows = scoreboard(data, experiments, [target], {"lan_table4": table}, {})["rows"]
        return [(row["name"], row["about"], row["best"]) for row in rows]

    assert shown(40, 40, 55, 54) == [
        ("e", "", False),
        ("Full method", "our run of Lan et al.", True),
    ]
    assert shown(40, 40, 55, 56)[1:] == [
        ("Full method", "our run of Lan et al.", False),
        ("Control: z-scores, no MIR", "our control for Lan et al.", True),
    ]
