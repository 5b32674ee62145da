"""The table of the papers' main results."""

import csv
import io
from contextlib import chdir
from dataclasses import replace

import numpy as np
import pytest
from plans import jobs_for, made_up, plan_for, videos

from actionwords.datasets.expected import SIZES
from actionwords.datasets.folds import given_splits
from actionwords.figures.headline import headline
from actionwords.home import HOME
from actionwords.papers.claims import CLAIMS
from actionwords.preflight.estimate import by_stage, jobs_left
from actionwords.study.config import read_study
from actionwords.study.files import read_file

HMDB51 = HOME / "config/hmdb51.yaml"
MANIFEST = given_splits(videos(range(36), frames=40))


def drawn(name, change=None, **config):
    """Draw the table from made-up scores, and return its Markdown and the rows of its CSV."""
    results = made_up(plan_for({name: MANIFEST}, **config), "headline", {name: MANIFEST})
    [data] = results.data
    data = replace(data, manifest=replace(data.manifest, **change or {}))
    files = headline(replace(results, data=[data]))
    return files[".md"], list(csv.DictReader(io.StringIO(files[".csv"])))


@pytest.mark.parametrize(
    ("name", "change", "printed"),
    [
        ("hmdb51", {}, ["57.2", "59.1", "61.1", "66.5", "70.3", "67.0"]),
        ("ucf101", {}, ["85.9", "85.5", "87.9", "89.7", "94.4", "90.2"]),
        ("hollywood2", {"multi_label": True}, ["64.3", "64.5", "", "68.8", "71.9"]),
    ],
)
def test_our_scores_stand_beside_the_published_with_their_difference(name, change, printed):
    text, rows = drawn(name, change)
    ours = [row for row in rows if row["dataset"] == name]
    assert [row["published"] for row in ours] == printed
    for row in (row for row in ours if row["published"]):
        value, low, published = (float(row[key]) for key in ("value", "ci_low", "published"))
        assert float(row["difference"]) == pytest.approx(value - published)
        assert float(row["difference_low"]) == pytest.approx(low - published)
        assert f"{value - published:+.1f} ({low - published:+.1f} to " in text
    assert all(row["value"] == "" for row in rows if row not in ours)


@pytest.mark.parametrize(
    ("name", "change"), [("jhmdb", {}), ("hmdb51", {"caveats": ["subset of 9 out of 6,766"]})]
)
def test_a_score_on_other_data_is_not_compared_with_the_published(name, change):
    text, rows = drawn(name, change)
    ours, published = text.split("Not our results")
    assert "61.1" in published
    assert "Published |" not in ours
    assert ours.count("the iDT baseline") == 1
    assert not any(row["difference"] or (row["value"] and row["published"]) for row in rows)


def test_the_caption_says_which_rows_are_scaled_down():
    text, _ = drawn("hmdb51", targets={"peng": {"super_words": 16}})
    assert "Peng's Table 5, and so here: words for super vectors 16 (paper: 512)." in text
    assert "Lan's Table 4, and so" not in text
    text, _ = drawn("hmdb51", targets={"lan": {"training_volumes": 100}})
    assert "Lan's Table 4, and so here: training volumes 100" in text
    assert "Lan's Table 1, and so" not in text  # the baseline has no network


def test_in_the_demo_it_only_scores_the_baseline_without_the_cap_of_lans_tables():
    plan = plan_for({}, **read_file(HOME / "config/config.yaml"))
    plan.assumed |= dict.fromkeys(["synthetic", "synthetic_multi"], MANIFEST)
    tables = map(plan.final, ["peng_table5", "lan_table1", "lan_table4"])
    jobs = jobs_for(plan, "headline", after=tables)
    assert {job.stage for job in jobs} == {"encode", "pool", "fuse", "classify", "report"}
    encoded = [result.settings for job in jobs if job.stage == "encode" for result in job.results]
    assert {(settings.features.cap, settings.features.tracking) for settings in encoded} == {
        (None, None)
    }
    assert "headline" in plan.study.shown


def test_a_study_of_one_paper_gets_it_only_on_request():
    datasets = {"hmdb51": {"format": "hmdb51"}}
    assert "headline" not in read_study({"datasets": datasets, "papers": ["peng"]}).shown
    assert "headline" in read_study({"datasets": datasets, "papers": ["headline"]}).shown


@pytest.mark.slow
def test_the_study_of_hmdb51_tests_every_claim_that_it_can_within_its_budgets(tmp_path):
    def total(goals):
        _, seconds, disk = np.sum([*by_stage(jobs_left(plan, goals)).values()], axis=0)
        return seconds / 3600, disk / 1e9

    with chdir(tmp_path):
        plan = plan_for({"hmdb51": SIZES["hmdb51"].manifest()}, **read_file(HMDB51))
        (hours, gigabytes), (all_hours, _) = total(["headline"]), total(plan.study.shown)
    assert hours <= 20
    assert gigabytes <= 100
    assert all_hours <= 50
    claims = plan.final("claims").settings.options["claims"]
    tested = {claim["name"] for claim in claims if "untestable" not in claim["tests"]["hmdb51"]}
    assert {claim.name for claim in CLAIMS} - tested == {"transfer"}
