"""index.html, and Snakemake's own report."""

import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from project import SMALL

from actionwords.datasets.folds import given_splits
from actionwords.datasets.manifest import Video
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.results import Cell, Data
from actionwords.home import HOME


def test_mistakes_are_counted_and_ranked():
    roles = ["train"] + ["test"] * 4
    listed = [Video(f"v{i}", "", [label], roles=[roles[i]]) for i, label in enumerate("caabb")]
    scores = np.array([[1, 0, 0], [0, 0.5, 0.2], [0, -1, 2], [0, 1, 0]])
    mistakes = Mistakes(
        Data("d", "csv", given_splits(listed), cells={"e": Cell([[scores]], None)}), "e"
    )
    assert mistakes.confusion().tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 0]]
    assert mistakes.worst().to_numpy().tolist() == [["v3", "b", "c", 3], ["v2", "a", "b", 0.5]]
    table = mistakes.by_class()
    assert table["videos"].tolist() == [2, 2, 0]
    assert table["accuracy (%)"].tolist() == pytest.approx([50, 50, np.nan], nan_ok=True)


def test_the_page_of_own_videos_and_the_provenance_report(project):
    label = "<i>$a_b$ & 01"
    project.rows = [
        [path, label if name == "down" else name, split] for path, name, split in project.rows
    ]
    project.run("all", "--config", "seed=0")
    page = (project.folder / "reports/s/index.html").read_text()
    assert "&lt;i&gt;$a_b$ &amp; 01" in page
    assert "<i>" not in page
    assert f"<strong>{float(project.report()[0]['value']):.1f}</strong>" in page
    assert "static.avi" in page[page.index("Videos with no features") :]
    assert "actionwords run experiments --configfile s.yaml --config seed=0" in page
    assert re.search(r"<td>extract</td>\s*<td[^>]*>2</td>\s*<td[^>]*>2</td>", page)
    assert 'class="warning"' not in page

    # The study has changed, so its report must not hold the old files.
    project.run("all", "--report", "report.zip", experiments={"renamed": SMALL})
    archive = zipfile.ZipFile(project.folder / "report.zip")
    [scores] = (name for name in archive.namelist() if name.endswith("/experiments.csv"))
    assert b"squares,renamed,accuracy" in archive.read(scores)
    assert b"Summary" in archive.read("report/report.html")


def test_the_snapshot_is_whole_small_and_shows_only_frames_that_we_may():
    folder = HOME / "reports/snapshot"
    files, page = list(folder.iterdir()), (folder / "index.html").read_text()
    links = set(re.findall(r'(?:href|src)="(?!data:|#)(.*?)"', page))
    assert links | {"index.html"} == {file.name for file in files}
    assert sum(file.stat().st_size for file in files) < 10e6
    assert re.search(r"Commit [0-9a-f]+\.", page)  # and so no "with changes"
    for name in ("peng_fig4", "lan_fig1"):
        caption = Image.open(folder / f"{name}.png").info["Description"]
        assert "CC BY 4.0" in caption
        assert "ucf8" not in caption
