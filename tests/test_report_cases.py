"""What release 0.3.0's report got wrong. All scores here are made up."""

import csv
import io
import re
from dataclasses import replace
from functools import partial
from html import unescape
from types import SimpleNamespace

import numpy as np
import pandas as pd
import plans
import pytest
from browser import check_page, needs_chromium, open_page
from outcomes import of_clips
from plans import plan_for, videos

from actionwords.datasets.folds import given_splits
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.figures import claim_verdicts, effects, lan_tables
from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.page import _tables
from actionwords.figures.page import page as render_page
from actionwords.figures.results import Cell, Data, Results
from actionwords.figures.text import frame_table, markdown
from actionwords.papers.claims import CLAIMS
from actionwords.revisions.components import resolve
from actionwords.stages.report import load_results

NAMES = ("jhmdb", "ut-interaction")
PAPERS = ["peng_table2", "peng_table3", "peng_table4", "peng_fig9", "lan_table1", "lan_table4"]
TESTED = [Video(f"v{i}", "", ["ab"[i % 2]], f"g{i // 4}") for i in range(24)]
MANIFEST = Manifest(TESTED, [Fold([], [*range(24)])], "one split", False)
MANIFESTS = {
    name: replace(MANIFEST, videos=[replace(video, salt=name + video.id) for video in TESTED])
    for name in NAMES
}
made_up = partial(plans.made_up, manifests=MANIFESTS)


@pytest.fixture(scope="module")
def plan():
    manifest = given_splits(videos(range(36), frames=40))
    small = {"peng": {"super_words": 16}}
    return plan_for(dict.fromkeys(NAMES, manifest), papers=PAPERS, targets=small)


@pytest.fixture(scope="module")
def folder(plan, tmp_path_factory):
    """Write a report on two data sets, with the claims and some tables and figures."""
    folder, files = tmp_path_factory.mktemp("report"), {}
    for name in ("experiments", "claims", "peng_fig9", "lan_table1", "lan_table4"):
        for end, content in resolve(plan.study.targets[name].draw)(made_up(plan, name)).items():
            files[name * (end[0] in "._") + end] = getattr(content, "encode", lambda c=content: c)()
    facts = dict(plan.final("index").settings.facts, configuration="")
    targets = [target for target in facts.pop("targets") if f"{target['name']}.md" in files]
    targets[0]["command"] = "./run experiments"
    files["index.html"] = render_page(
        made_up(plan, "experiments"), targets, files, caveats=[], times=pd.DataFrame(), **facts
    ).encode()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def rows_of(file):
    return list(csv.DictReader(io.StringIO(file.read_text())))


def visible(folder):
    """Give the page's text, without commands, which must spell names as the configuration does."""
    html = (folder / "index.html").read_text()
    return unescape(re.sub(r"(?s)<(pre|style).*?</\1>|<.*?>", " ", html))


def test_a_caption_names_a_change_of_the_frames():
    def caption(**preparation):
        shrunk = [replace(video, preparation=preparation) for video in TESTED]
        manifest = replace(MANIFEST, videos=shrunk)
        return about_data(Results("", 0, {}, {}, {}, [Data("jhmdb", "jhmdb", manifest)]))

    assert "short side of 120 pixels" in caption(short_side=120)
    assert "cropped; frames dropped to reach 15 a second" in caption(crop=[0, 0, 9, 9], max_fps=15)
    assert "frames" not in caption()


def test_a_caption_says_which_experiments_have_no_cap(plan):
    recipe = made_up(plan, "experiments").data[0].recipes["baseline"]

    def caption(**caps):
        recipes = {name: {**recipe, "max_descriptors_per_video": cap} for name, cap in caps.items()}
        cells = {
            name: Cell([[np.zeros((24, 2))]], np.tile([cap or 900, 900], (24, 1)))
            for name, cap in caps.items()
        }
        data = Data("jhmdb", "jhmdb", MANIFEST, recipes=recipes, cells=cells)
        return about_data(Results("", 0, {}, {}, {}, [data]))

    assert "at most 500 descriptors a video (no cap in full)." in caption(quick=500, full=None)
    assert "(no cap in 4 of the experiments)" in caption(quick=500, **dict.fromkeys("abcd"))
    assert "at most 500 descriptors a video." in caption(quick=500)
    assert "cap" not in caption(full=None)


@pytest.mark.parametrize(
    ("target", "store", "clips", "is_sampled"),
    [
        ("headline", "never", 900, True),
        ("lan_table1", False, 900, True),
        ("lan_table1", True, 900, False),
        ("lan_table1", "never", 90, False),
        ("peng_table2", "never", 900, False),
    ],
)
def test_a_caption_says_if_codebooks_see_only_some_videos(
    tmp_path, target, store, clips, is_sampled
):
    manifest = given_splits(videos(range(clips), frames=40))
    manifest.save(tmp_path / "manifest.json")
    datasets = {"hmdb51": {"format": "hmdb51", "store": store}}
    plan = plan_for({"hmdb51": manifest}, datasets=datasets, papers=[target])
    report = plan.final(target).settings
    saved = SimpleNamespace(path=tmp_path / "manifest.json")
    unscored = replace(report.datasets[0], manifest=saved, scores=[])
    caption = about_data(load_results(replace(report, datasets=[unscored])))
    assert ("fitted on a sample of 200 training videos" in caption) == is_sampled


@pytest.mark.parametrize("clips", [1, 6, 20])
def test_a_perfect_score_has_the_narrowest_interval_and_the_rule_is_stated(clips):
    truth, groups = "ab" * (10 * clips), [i // clips for i in range(20 * clips)]
    widths = []
    for wrong in range(4):
        answers = truth[1 : wrong + 1] + truth[wrong:]
        _, low, high = of_clips(truth, answers, groups).intervals.score("e", "accuracy")
        widths.append(high - low)
    assert widths[0] == min(widths) > 0
    assert "Wilson" in INTERVALS


def test_the_mistakes_shown_are_of_the_named_pairs_and_from_different_sources():
    """Six pairs are confused. The rarest one, which is not named, has the largest lead."""
    truth, answers = "aaaabbbbccccddddeeeeffffffff", "bbbbccbbddccaaddaaeeafffffff"
    counts = np.ones((28, 2))
    counts[4:6] = 0
    data = of_clips(truth, answers, [i // 2 for i in range(28)], counts).data
    data.cells["e"].scores[0][0][20, 0] = 9
    mistakes = Mistakes(data, "e")
    shown, named = mistakes.worst(), {pair[:2] for pair in mistakes.confused()}
    assert set(zip(shown["label"], shown["taken_for"], strict=True)) == named
    assert ("f", "a") not in named
    assert len({number // 2 for number in shown["number"]}) == len(shown) == 6
    assert shown["featureless"].tolist() == (shown["label"] == "b").tolist()


def test_the_stated_rule_gives_the_effect_over_all_data_sets(folder):
    rows = [row for row in rows_of(folder / "claims_details.csv") if row["claim"] == "lof-between"]
    together, *alone = (
        np.array(re.findall(r"[-+][\d.]+", row["comparisons"]), float) for row in rows
    )
    assert together == pytest.approx(np.mean(alone, axis=0), abs=0.1)
    assert float(rows[0]["effect"]) == pytest.approx(together.min(), abs=0.05)
    assert rows[0]["comparisons"] in visible(folder)
    assert "each comparison is first averaged" in visible(folder)


def test_each_compared_method_is_listed_once_with_its_side(folder):
    page = (folder / "index.html").read_text()
    listing = page.split('id="claim-idt-beats-stip"')[1].split("</details>")[0]
    rows = re.findall(r"<tr><th>.*?: (.*?)</th><td>(.*?)</td>", listing)
    assert f"The {len(rows)} methods" in listing
    assert len(set(rows)) == len(rows) == 2 * 3 * 10  # features, fusions and encoders
    assert {(name.split("/")[0], side) for name, side in rows} == {
        ("idt", "first"),
        ("stip", "second"),
    }


def test_published_tables_name_their_paper_and_each_columns_metric(folder, plan):
    for ending in ("md", "tex"):
        text = (folder / f"lan_table4.{ending}").read_text()
        published = text[text.index("Published by Lan et al. 2015") :]
        assert published.count("Hollywood2, mAP") > 1 < published.count("HMDB51, accuracy")
    assert "As the table before" not in text
    assert text.count("Table 4 of Lan et al. 2015") == 3
    assert "HMDB51, mAP" in lan_tables.iterations(made_up(plan, "lan_table3"))[".md"]


def test_the_scoreboard_says_whose_runs_it_shows_and_where_the_command_comes_from(folder):
    text = " ".join(visible(folder).split())
    assert "our run of Lan et al." in text
    assert "(Lan)" not in text
    assert "./run is the script at the top of a checkout" in text


def test_a_long_caption_folds_its_details_away_but_still_says_that_it_is_scaled_down():
    details = "Scaled down or changed: words 16. <b>mice</b>: " + "a long remark; " * 40
    html = _tables(markdown(f"After Table 1. {details}").encode())
    shown, folded = html.split("</summary>")
    assert shown.striptags() == "After Table 1.Scaled down or changed. Settings and data"
    assert folded.striptags() == details.strip()


def test_mifs_has_one_threshold(plan):
    [mifs] = (claim for claim in CLAIMS if claim.name == "mifs")
    caption = lan_tables.enhancements(made_up(plan, "lan_table2"))[".md"]
    assert f"under {mifs.frames} frames" in caption
    assert mifs.frames == 2 * 15 + 1  # a trajectory of 15 steps, of two frames each


def test_readers_see_published_names_and_no_negative_zero(folder):
    texts = [
        visible(folder),
        *((folder / f"{n}.md").read_text() for n in ("claims", "experiments")),
    ]
    for text in texts:
        assert "J-HMDB" in text
        assert not re.search(r"jhmdb|ut-interaction|(lan|peng)_(table|fig)|-0\.0\b", text)
    assert "Lan's Table 1" in texts[0]
    assert "Peng's Table 2" in texts[1]
    assert "-0.0" not in frame_table(pd.DataFrame({"effect": [-0.01]}))


def test_a_perfect_experiment_has_no_mistakes(folder, plan):
    results = made_up(plan, "experiments")
    for data in results.data:
        data.cells["baseline"] = Cell([[1.0 * MANIFEST.truth]], np.ones((24, 2)))
    files = {file.name: file.read_bytes() for file in folder.glob("experiments*")}
    facts = dict(plan.final("index").settings.facts, caveats=[], times=pd.DataFrame())
    page = render_page(results, facts.pop("targets")[:1], files, **facts)
    assert "There are no mistakes." in page


def test_the_claims_open_with_a_chart_of_every_effect_and_the_published_ones(folder, plan):
    page = (folder / "index.html").read_text()
    assert page.index('id="claims"') < page.index('src="claims.png"') < page.index('class="claim"')
    table = pd.read_csv(folder / "claims_details.csv")
    told = plan.final("claims").settings.options["claims"]
    lines = effects.effects_figure(table, told).axes[0].lines
    drawn = {
        (round(np.mean(line.get_ydata())), *line.get_xdata())
        for line in lines
        if len(line.get_xdata())
    }
    names = [claim["name"] for claim in told]
    tested = table[table["verdict"] != "untestable"]
    assert set(tested["dataset"]) == {claim_verdicts.EVERY_SET, *NAMES}
    for row in tested.itertuples():
        y = names.index(row.claim)
        assert {(y, row.effect), (y, row.ci_low, row.ci_high)} <= drawn
    y = names.index("lop-beats-hog")
    assert told[y]["published"]["hmdb51"] == pytest.approx(47.2 - 42.0)
    assert (y, *told[y]["published"].values()) in drawn


@needs_chromium
def test_wide_figures_and_the_scoreboard_are_readable_on_a_phone(folder):
    with open_page(folder / "index.html", 390) as page:
        page.add_style_tag(content="body { font-family: 'DejaVu Sans' }")
        for board in page.locator("#scores .scroll").all():
            assert board.evaluate("box => box.scrollWidth <= box.clientWidth")
        smallest_label = 6.5  # in points, in the narrow layouts
        for name in ("peng_fig9", "claims"):
            image = page.locator(f'img[src="{name}.png"]')
            assert image.evaluate("image => image.currentSrc").endswith("_narrow.png")
            assert image.bounding_box()["width"] <= 390
            scale = image.evaluate("image => image.clientWidth / image.naturalWidth")
            assert scale * smallest_label / 72 * 300 > 9  # pixels
        check_page(page, "light")
