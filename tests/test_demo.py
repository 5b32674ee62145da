"""The demo, built from a wheel in an empty folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from itertools import product
from pathlib import Path

import pytest
import yaml
from browser import check_page, needs_chromium, open_page
from direct import Build
from helpers import actionwords, film, read_csv, write_study
from project import MOTIONS, SMALL

from actionwords.datasets.synthetic.demo import generate
from actionwords.features.networks.weights import is_installed
from actionwords.home import HOME
from actionwords.papers.targets import TARGETS
from actionwords.support.digests import file_digest


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=HOME, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


@pytest.fixture(scope="module")
def reports(site, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    # Every target, but each on one of the two data sets, which halves the time.
    targets = yaml.safe_load((HOME / "config/config.yaml").read_text())["targets"]
    one = {"peng": targets["peng"], "lan": {**targets["lan"], "datasets": ["synthetic_multi"]}}
    write_study(work / "less.yaml", targets=one)
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": ""}
    result = actionwords("run", "--configfile", "less.yaml", cwd=work, env=environment)
    assert str(site / "actionwords/_workflow/profiles") in result.text
    assert (
        "Nothing to be done"
        in actionwords("run", "--configfile", "less.yaml", cwd=work, env=environment).text
    )
    return work / "reports/demo"


def test_methods_score_differently_between_chance_and_perfect(reports):
    rows = read_csv(reports / "experiments.csv")
    for dataset, metric, chance in (
        ("synthetic", "accuracy", 100 / 6),
        ("synthetic_multi", "map", 35),
    ):
        own = [row for row in rows if row["dataset"] == dataset]
        values, maps = (
            [float(row["value"]) for row in own if row["metric"] == name]
            for name in (metric, "map")
        )
        # Accuracy on so few clips has few possible values, and ties on some processors.
        assert len(set(maps)) == len(values) == 3
        assert chance + 10 < min(values) < max(values) - 10 < 90


def test_the_demos_bouts_are_found_the_motionless_ones_too(reports):
    rows = read_csv(reports / "experiments_classes.csv")
    found = {
        r["class"]: float(r["value"])
        for r in rows
        if (r["experiment"], r["metric"]) == ("baseline", "frame_f1")
    }
    assert set(found) == {"wave", "kick", "squat", "freeze"}
    assert min(found.values()) > 50  # always answering yes gets 26


@pytest.mark.slow
def test_train_and_predict_are_the_whole_job(site, tmp_path):
    """With the extra `network`, this runs DINOv2-small."""
    for seed, (label, person) in enumerate(product(MOTIONS, range(4))):
        (folder := tmp_path / ("new" if person == 3 else f"my clips/{label}")).mkdir(
            parents=True, exist_ok=True
        )
        film(
            folder / f"p{person}_{label}.avi",
            seed,
            velocity=MOTIONS[label],
            frames=40,
            size=(128, 96),
            side=60,
        )
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    trained = actionwords("train", "my clips", "--groups", r"^(p\d)", "-o", "m.npz", **options)
    predicted = actionwords("predict", "m.npz", "new", **options)
    assert trained.text.startswith("Read my clips: ")
    assert f"Method: {'best' if is_installed() else 'motion'}, since" in trained.text
    assert "Report: reports/my_clips/index.html" in trained.text
    assert len((trained.text + predicted.text).splitlines()) < 40
    assert [line.split(",")[1] for line in predicted.stdout.splitlines()[1:]] == sorted(MOTIONS)


def test_every_output_of_synthetic_data_says_so(reports):
    """The sets' names say so too, but a user may call them anything."""
    for target in (each for each in TARGETS.values() if each.needs != "nothing"):
        for ending in {".md", ".tex", ".png"} & set(target.files):
            content = (reports / f"{target.name}{ending}").read_bytes()
            assert b"synthetic clips, which say nothing" in content, target.name + ending


def test_tables_mark_a_synthetic_set_of_any_name(tmp_path):
    datasets = {"people": {"format": "demo", "performers": 3}}
    built = Build(tmp_path, datasets=datasets, experiments={"e": SMALL})
    for name in ("experiments.csv", "predictions.csv"):
        assert {row["dataset"] for row in built.report(name)} == {"people (synthetic)"}


def test_a_cell_that_two_targets_share_has_one_value(reports):
    def value(target, cell):
        [row] = [row for row in read_csv(reports / f"{target}.csv") if row["cell"] == cell][:1]
        return float(row["value"])

    assert value("peng_table4", "idt/d-fusion/fv") == value("peng_fig9", "fv/intra-power-l2")
    assert value("peng_fig5", "whitened/llc") == value("peng_fig8", "llc/sum-power-l2")
    assert value("lan_table1", "traj+learned") == value("lan_table5", "synthetic_multi")
    assert value("lan_table2", "combined") == value("lan_table3", "iteration0")
    assert (
        value("lan_table3", "iteration5")
        == value("lan_table4", "mir")
        != value("lan_table4", "combined")
    )
    assert (
        value("lan_table1", "lof") == value("lan_fig3", "lof/16x5") != value("lan_fig3", "lof/8x5")
    )


def test_a_claims_effect_is_the_difference_in_its_table(reports):
    claims = {(row["claim"], row["dataset"][:15]): row for row in read_csv(reports / "claims.csv")}
    rows = read_csv(reports / "lan_table1.csv")
    table = {row["cell"]: float(row["value"]) for row in rows if row["value"]}
    row = claims["lof-between", "synthetic_multi"]
    assert list(row) == ["paper", "claim", "dataset", "effect", "ci_low", "ci_high", "verdict"]
    expected = min(table["lof"] - table["hof"], table["mbh"] - table["lof"])
    assert float(row["effect"]) == pytest.approx(expected, abs=1e-9)
    assert float(row["ci_low"]) < expected < float(row["ci_high"])
    assert claims["transfer", "synthetic_multi"]["verdict"] == "untestable"
    assert claims["hybrid", "synthetic"]["verdict"] != "untestable"
    assert claims["hybrid", "all data sets"]["effect"] == claims["hybrid", "synthetic"]["effect"]
    assert claims["l2-tuned-c", "synthetic"]["paper"] == "control"


def test_every_score_that_a_claim_compares_is_listed(reports):
    listed = {
        (r["claim"], r["dataset"], r["cell"]) for r in read_csv(reports / "claims_scores.csv")
    }
    compared = {
        (row["claim"], row["dataset"], cell)
        for row in read_csv(reports / "claims_details.csv")
        for cell in re.split("; |, | against ", row["cells"])
        if cell
    }
    assert listed == compared > set()
    assert "Some scores also serve Table 2 (all)" in (reports / "peng_table4.md").read_text()


def test_the_page_has_every_target_and_needs_nothing_else(reports):
    page = (reports / "index.html").read_text()
    assert page.index("synthetic clips, which say nothing") < page.index('id="scores"')
    assert page.index("Scaled down") < page.index('id="scores"') < page.index('id="claims"')
    for name in TARGETS:
        assert f"actionwords run {name} --configfile less.yaml" in page
    links = re.findall(r'(?:href|src)="(?!data:|https://arxiv.org/)(.*?)"', page)
    assert {link for link in links if link[0] != "#"} == {
        path.name for path in reports.iterdir() if path.name != "index.html"
    }
    assert all(f'id="{link[1:]}"' in page for link in links if link[0] == "#")
    assert str(reports.parents[1]) not in page


@needs_chromium
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "light"), (390, "dark")])
def test_the_page_in_a_browser(reports, width, scheme):
    with open_page(reports / "index.html", width, scheme) as page:
        assert check_page(page, scheme) > 0 or width > 1000
        assert page.locator(".mistakes img").count() > 0


@needs_chromium
def test_a_command_copied_from_the_page_rebuilds_its_figure(site, reports):
    with open_page(reports / "index.html", 390) as page:
        page.locator("#peng_fig5 .command").click(click_count=3, position={"x": 40, "y": 12})
        copied = page.evaluate("getSelection().toString()").strip()
    program, *arguments = shlex.split(copied)
    assert (program, arguments[-1]) == ("actionwords", "less.yaml")
    before = (figure := reports / "peng_fig5.png").read_bytes()
    figure.unlink()
    actionwords(*arguments, cwd=reports.parents[1], env={**os.environ, "PYTHONPATH": str(site)})
    assert figure.read_bytes() == before


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_and_figures_compile(reports, tmp_path):
    tables = [path.read_text() + r"\clearpage" for path in sorted(reports.glob("*.tex"))]
    assert len(tables) == len([*TARGETS, "headline"])
    for figure in reports.glob("*.pdf"):
        shutil.copy(figure, tmp_path)
    start = (
        r"\documentclass{article}\usepackage{amsmath,adjustbox,booktabs,graphicx}\begin{document}"
    )
    (tmp_path / "all.tex").write_text("\n".join([start, *tables, r"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2000:]
    assert "Float too large" not in result.stdout


def test_clips_follow_from_the_seed(tmp_path):
    first, second = (generate(tmp_path / name, 3, True) for name in "ab")
    assert [file_digest(video.path) for video in first] == [
        file_digest(video.path) for video in second
    ]
    assert len({file_digest(video.path) for video in first}) == 12
    assert b"Lavf" not in Path(first[0].path).read_bytes()  # a version would change its key
    assert {len(video.labels) for video in first} == {1, 2}
