"""What the claims compare, and how often their intervals and verdicts are right."""

from dataclasses import replace

import numpy as np
import pytest
from plans import made_up, plan_for, videos

from actionwords.datasets.folds import given_splits, instead_of_given_splits
from actionwords.evaluation.bootstrap import Bootstrap
from actionwords.evaluation.verdict import judge
from actionwords.figures.claim_verdicts import EVERY_SET, Judge
from actionwords.figures.results import Data, Results
from actionwords.papers.claim import published_effects
from actionwords.papers.claims import CLAIMS
from actionwords.recipes.recipe import Recipe
from actionwords.study.config import read_study

BY_NAME = {claim.name: claim for claim in CLAIMS}
LONG = given_splits(videos(range(36), frames=100))


@pytest.fixture(scope="module")
def told():
    """What the report of claims is told, on the paper's two hardest sets and UCF101."""
    short = replace(given_splits(videos(range(40, 76), frames=30)), multi_label=True)
    plan = plan_for({"hmdb51": LONG, "ucf101": LONG, "hollywood2": short})
    settings, defaults = plan.final("claims").settings, Recipe().settings
    datasets = {
        data.name: {
            "recipes": {c: defaults | r for c, r in zip(data.cells, data.recipes, strict=True)}
        }
        for data in settings.datasets
    }
    return {c["name"]: c["tests"] for c in settings.options["claims"]}, datasets


def test_each_claim_varies_what_it_names_and_nothing_else(told):
    tests, datasets = told
    expected = {
        **dict.fromkeys(["super-vectors"], "encoder intra words"),
        **dict.fromkeys(["fv-leads", "soft-assignment"], "encoder"),
        **dict.fromkeys(["representation-fusion", "stip-fusion", "stip-fusion-super"], "fusion"),
        **dict.fromkeys(
            ["strides", "best-field", "descriptor-size", "second-layer"], "descriptor_options"
        ),
        **dict.fromkeys(["hybrid", "hybrid-without-intra"], "encoder"),
        **dict.fromkeys(["l2-fixed-c", "l2-tuned-c"], "norm"),
        **dict.fromkeys(["saturation", "saturation-super"], "words"),
        **dict.fromkeys(["rank-fusion", "rank-fusion-needs-mir"], "rerank"),
        **dict.fromkeys(
            ["lop-beats-hog", "lof-between", "learned-adds"], "descriptor_options descriptors"
        ),
        **{name: name for name in ("power", "intra", "xyt", "mifs")},
        "whitening": "pca",
        "mir": "iterations",
        "sum-power-l2": "norm pooling power",
        "mifs-equal-count": "mifs",
        "idt-beats-stip": "descriptors features intra",
        "transfer": "learned_on",
    }
    varied = {}
    for name, by_dataset in tests.items():
        if BY_NAME[name].metric == "time":
            continue
        dataset = "ucf101" if "contrasts" in by_dataset["ucf101"] else "hmdb51"
        recipes = datasets[dataset]["recipes"]
        fields = {
            field
            for sides in by_dataset[dataset]["contrasts"]
            for field in recipes[sides[0][0]]
            if len({frozenset(str(recipes[cell][field]) for cell in side) for side in sides}) > 1
        }
        varied[name] = " ".join(sorted(fields))
    assert varied == expected


def test_sizes_and_data_sets_are_compared_in_the_right_order(told):
    tests, datasets = told
    [[largest, smallest]] = tests["strides"]["hmdb51"]["contrasts"]
    assert (largest[0], smallest[0]) == ("lan_fig3/lop/16x5", "lan_fig3/lop/4x2")
    [[last, before]] = tests["saturation"]["ucf101"]["contrasts"]
    assert (last[-1], before[-1]) == ("peng_fig6/idt/vq/20000", "peng_fig6/idt/vq/8000")
    assert len(last) == len(before) == 6
    assert tests["transfer"]["hmdb51"]["contrasts"] == [
        [["lan_table5/hollywood2"], ["lan_table5/hmdb51"]]
    ]
    [[tuned, _]] = tests["l2-tuned-c"]["ucf101"]["contrasts"]
    assert {datasets["ucf101"]["recipes"][cell]["C"] for cell in tuned} == {"cv"}


def test_fv_is_judged_on_the_figure_that_the_paper_cites(told):
    contrasts = told[0]["fv-leads"]["hmdb51"]["contrasts"]
    assert contrasts[3] == [
        [f"peng_fig6/idt/{encoder}/{words}" for words in (16, 32, 64, 128, 256, 512)]
        for encoder in ("fv", "svc")
    ]


def test_the_random_second_layer_keeps_the_studys_other_network_options():
    plan = plan_for({"hmdb51": LONG}, papers=["lan_table1"], targets={"lan": {"width": 20}})
    [data] = plan.final("claims").settings.datasets
    recipes = dict(zip(data.cells, data.recipes, strict=True))
    learned, random = (recipes[f"lan_table1/lof{end}"] for end in ("", " second_layer=random"))
    assert learned["descriptor_options"]["width"] == 20
    assert random["descriptor_options"] == learned["descriptor_options"] | {
        "second_layer": "random"
    }


def test_every_comparison_of_several_has_a_name():
    for claim in CLAIMS:
        assert len(claim.parts) == (len(claim.contrasts) if len(claim.contrasts) > 1 else 0)


def test_claims_about_time_use_the_figures_own_measurement(rng):
    plan = plan_for({"ucf101": LONG}, papers=["peng_fig7"])
    settings = plan.final("claims").settings
    [planned], [figure] = settings.datasets, plan.final("peng_fig7").settings.datasets
    assert planned.exhibits[""].key == figure.exhibits[""].key
    assert not planned.scores

    cost = {"vlad": 1, "svc": 2, "fv": 8, "vq": 16, "sa-k": 64, "llc": 32}
    lengths = rng.uniform(1, 9, 50)
    exhibits = {
        cell: np.outer(lengths * rng.uniform(0.9, 1.1, 50), [cost[cell.split("/")[1]], 1])
        for cell in figure.cells
    }
    data = Data("ucf101", "ucf101", LONG, exhibits=exhibits)
    table = Judge(Results("claims", 0, settings.options, {}, {}, [data])).verdicts()
    assert table["effect"].tolist() == pytest.approx([2, -1, (15 - 4) / 3], abs=0.02)
    assert table["verdict"].tolist() == ["supported", "contradicted", "supported"]
    assert table["effect"].between(table["ci_low"], table["ci_high"], "neither").all()


def test_the_same_clips_count_once_over_all_data_sets():
    official = given_splits([replace(video, roles=video.roles[:2]) for video in LONG.videos])
    manifests = {
        "jhmdb": official,
        "ut-interaction": given_splits(videos(range(40, 76), frames=100)),
        "kth": instead_of_given_splits(official.videos, 3, 0),
    }
    targets = {"lan_table2": {"datasets": ["ut-interaction", "kth"]}}
    plan = plan_for(manifests, papers=["lan_table1", "lan_table2"], targets=targets)
    table = Judge(made_up(plan, "claims", manifests)).verdicts().set_index(["claim", "dataset"])
    rows = table.loc["lop-beats-hog"]
    assert rows["effect"].nunique() == 4
    assert rows["effect"][EVERY_SET] == pytest.approx(
        rows["effect"][["kth", "ut-interaction"]].mean()
    )
    assert rows["reason"][EVERY_SET] == "J-HMDB is left out, because it shares clips with KTH"
    assert list(table.loc["xyt"].index) == [EVERY_SET, "ut-interaction", "kth"]


def test_a_grid_that_ends_at_8000_words_cannot_test_saturation():
    [(larger, _)] = BY_NAME["saturation"].contrasts
    assert not larger.select([f"peng_fig6/idt/vq/{words}" for words in (1000, 3000, 8000)], "")
    assert not larger.select([f"peng_fig6/idt/vq/{words}" for words in (1000, 9000, 20000)], "")


def test_what_a_data_set_cannot_test_has_its_reason(told):
    reasons = {name: tests["hollywood2"].get("untestable") for name, tests in told[0].items()}
    assert "30 frames" in reasons["mifs"]
    assert "no accuracy" in reasons["rank-fusion"]
    assert "does not run these methods" in reasons["whitening"]
    assert reasons["xyt"] is None


def test_papers_decides_which_claims_all_judges():
    def study(*papers):
        return read_study({"datasets": {"a": {"format": "demo"}}, "papers": list(papers)})

    assert [claim.name for claim in study("lan_table2").claims] == [
        "xyt",
        "mifs",
        "mifs-equal-count",
    ]
    assert study("lan_table2").shown == ["experiments", "lan_table2", "claims"]
    assert (study().shown, study().claims) == (["experiments"], CLAIMS)


def test_published_effects_come_from_the_papers_tables():
    assert published_effects(BY_NAME["transfer"]) == pytest.approx(
        {"hmdb51": 56.0 - 56.1, "hollywood2": 59.3 - 61.1}
    )
    assert published_effects(BY_NAME["rank-fusion"])["hmdb51"] == pytest.approx(67.0 - 66.5)
    assert published_effects(BY_NAME["hybrid"]).keys() == {"hmdb51", "ucf50", "ucf101"}
    assert not published_effects(BY_NAME["l2-tuned-c"])


@pytest.mark.parametrize(
    ("effects", "margin", "verdict"),
    [
        ([3], None, "supported"),
        ([1], None, "inconclusive"),
        ([-3], None, "contradicted"),
        ([9, 1], None, "inconclusive"),
        ([9, -4], None, "contradicted"),
        ([-2.2, 9, 9, 9, 9, 9], None, "inconclusive"),  # one in six may be chance
        ([0.5], 3, "supported"),
        ([2], 3, "inconclusive"),
        ([-6], 3, "contradicted"),
    ],
)
def test_verdicts(rng, effects, margin, verdict):
    bootstrap = Bootstrap(np.arange(500), np.arange(500), 0, 1)
    found = judge(effects, [rng.normal(e, 1, 20_000) for e in effects], bootstrap, margin)
    assert (found.verdict, found.effect) == (verdict, min(effects))
    assert found.detectable == pytest.approx(2.8, abs=0.15)


@pytest.mark.parametrize(
    ("effect", "verdict"), [(9, "supported"), (-1, "inconclusive"), (-5, "contradicted")]
)
def test_a_claim_of_little_loss_is_not_contradicted_by_a_gain(rng, effect, verdict):
    bootstrap = Bootstrap(np.arange(500), np.arange(500), 0, 1)
    assert judge([effect], [rng.normal(effect, 1, 9000)], bootstrap, loss=2).verdict == verdict
