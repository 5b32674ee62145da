"""The papers' targets, as data."""

import re
from dataclasses import replace

import numpy as np
import pytest

from actionwords.datasets.folds import given_splits
from actionwords.datasets.manifest import Video
from actionwords.encoding.codebook import KINDS
from actionwords.errors import InputError
from actionwords.figures import lan_tables, peng_tables
from actionwords.figures.captions import changes
from actionwords.figures.results import Cell, Data, Results
from actionwords.papers.targets import TARGETS, published
from actionwords.study.config import read_study

BENCHMARKS = {name: {"format": name} for name in ("hmdb51", "ucf101", "ucf50", "hollywood2")}
STUDY = read_study({"datasets": BENCHMARKS})
SUPER = {"fv", "svc", "svc-k", "svc-all", "vlad", "vlad-k", "vlad-all"}


def cells(target):
    return STUDY.cells(TARGETS[target])


def summary(target, *names):
    return {tuple(getattr(recipe, name) for name in names) for recipe in cells(target).values()}


def test_each_target_has_the_papers_data_sets():
    three, four, hard = ["hmdb51", "ucf101", "ucf50"], list(BENCHMARKS), ["hmdb51", "hollywood2"]
    expected = {
        "peng_table2": ["hmdb51"],
        "peng_table3": ["ucf50"],
        "peng_table5": three,
        "peng_fig6": three,
    }
    expected |= {
        name: ["ucf101"]
        for name in ("peng_table4", "peng_fig5", "peng_fig7", "peng_fig8", "peng_fig9")
    }
    expected |= {f"lan_table{i}": four for i in range(1, 5)}
    expected |= dict.fromkeys(("lan_table5", "lan_fig3", "lan_fig4", "lan_fig5"), hard)
    assert {
        name: [each.name for each in STUDY.datasets_of(TARGETS[name])] for name in expected
    } == expected


def test_peng_figures():
    assert (KINDS["kmeans"][1], KINDS["gmm"][1]) == (100_000, 256_000)
    for figure in range(5, 10):
        assert summary(f"peng_fig{figure}", "fusion", "C") == {("descriptor", 100)}
    assert summary("peng_fig5", "features", "pooling", "power", "norm") == {
        ("stip", "sum", 0.5, "l2")
    }
    assert summary("peng_fig5", "encoder", "pca") == {
        ((e,), pca) for e in ("fv", "llc", "vq") for pca in (False, True)
    }
    assert summary("peng_fig6", "encoder", "pooling", "power", "norm") == {
        (("vq",), "sum", 1, "l1"),
        *(((e,), "max", 1, "l2") for e in ("sa-k", "llc")),
        *(((e,), "sum", 0.5, "l2") for e in ("fv", "vlad", "svc")),
    }
    assert {
        "stip/fv/16",
        "idt/svc/512",
        "stip/vq/1000",
        "stip/llc/10000",
        "idt/sa-k/8000",
        "idt/vq/20000",
    } <= cells("peng_fig6").keys()
    assert cells("peng_fig7") == cells("peng_fig6")
    for figure, features in (("peng_fig8", "stip"), ("peng_fig9", "idt")):
        assert len(summary(figure, "encoder", "pooling", "intra", "power", "norm")) == 80
        assert summary(figure, "features", "words", "pooling", "intra") == {
            (features, *rest)
            for rest in [
                (512, "sum", False),
                (512, "sum", True),
                (8000, "sum", False),
                (8000, "max", False),
            ]
        }


def test_peng_tables():
    assert cells("peng_table2") == cells("peng_table3") == cells("peng_table4")
    assert summary("peng_table4", "pooling", "power", "norm") == {("sum", 0.5, "l2")}
    for name, recipe in cells("peng_table4").items():
        features, _, encoder = name.split("/")
        assert recipe.words == (512 if encoder in SUPER else 8000)
        assert recipe.intra == (features == "idt" and encoder in SUPER)
    hybrid = cells("peng_table5")["hybrid"]
    assert (hybrid.encoder, hybrid.intra, hybrid.fusion) == (
        ("fv", "svc-k"),
        True,
        "representation",
    )
    sizes = [STUDY.methods.size(channel, projected=True) for channel in hybrid.each_channel]
    assert sum(hybrid.words * (2 * d + 1 + d) for d in sizes) == 306_176


def test_lan():
    for target in (f"lan_table{i}" for i in range(1, 6)):
        assert summary(target, "encoder", "words", "power", "norm", "fusion") == {
            (("fv",), 256, 0.5, "l2", "representation")
        }
    combined = cells("lan_table2")["combined"]
    assert (len(combined.descriptors), combined.xyt, combined.steps, combined.training_volumes) == (
        7,
        True,
        (1, 2, 3, 4),
        200_000,
    )
    assert cells("lan_table3")["iteration4"] == combined.but(rerank="mir", iterations=4)
    assert [len(cells(f"lan_fig{i}")) for i in (3, 4, 5)] == [18] * 3
    default = repr(STUDY.methods.learned(combined)["lop"])
    for figure, cell in (("lan_fig3", "16x5"), ("lan_fig4", "16x5"), ("lan_fig5", "200")):
        assert repr(STUDY.methods.learned(cells(figure)[f"lop/{cell}"])["lop"]) == default


@pytest.mark.parametrize(
    "name",
    [
        "peng_table2",
        "peng_table3",
        "peng_table4",
        "lan_table1",
        "lan_table2",
        "lan_table3",
        "lan_table5",
    ],
)
def test_every_cell_has_a_published_number(name):
    numbers = published(name)
    assert set(numbers) == set(TARGETS[name].formats)
    assert all(each.keys() == cells(name).keys() for each in numbers.values())


def test_an_experiment_can_start_from_a_cell():
    experiments = {"rival": {"from": "peng_table4/idt/r-fusion/fv", "encoder": "vlad-k"}}
    study = read_study({"datasets": BENCHMARKS, "experiments": experiments})
    assert study.cells(study.targets["experiments"])["rival"] == cells("peng_table4")[
        "idt/r-fusion/vlad-k"
    ].but(calibrate=True)
    with pytest.raises(InputError, match="Did you mean 'idt/r-fusion/fv'"):
        read_study(
            {"datasets": BENCHMARKS, "experiments": {"e": {"from": "peng_table4/idt/rfusion/fv"}}}
        )
    with pytest.raises(InputError, match="'idt_grid' is no setting of peng_table2"):
        read_study({"datasets": BENCHMARKS, "targets": {"peng_table2": {"idt_grid": [4]}}})


def results(target, format, names=None):
    """Every cell gets one of two test videos right."""
    manifest = given_splits(
        [Video(str(i), "", ["ab"[i % 2]], roles=["test" if i > 1 else "train"]) for i in range(4)]
    )
    recipe = next(iter(cells(target).values())).but(max_descriptors_per_video=None).settings
    recipes = dict.fromkeys(names or cells(target), recipe)
    outcome = dict.fromkeys(recipes, Cell([[np.array([[1, 0], [1, 0]])]], np.ones((4, 2))))
    data = Data("mine", format, manifest, recipes=recipes, cells=outcome)
    return Results(target, 0, TARGETS[target].options, {}, published(target), [data])


def test_published_numbers_stand_beside_ours_only_on_their_own_data():
    own, other = (
        peng_tables.fusions(results("peng_table2", format)) for format in ("hmdb51", "csv")
    )
    assert "50.0 (60.22)" in own[".md"]
    assert "mine,idt/r-fusion/fv,accuracy,50.0,60.22," in own[".csv"]
    ours, theirs = other[".md"].split("HMDB51, accuracy. Published by Peng et al. 2014")
    assert "60.22" in theirs
    assert "60.22" not in ours
    [row] = (line for line in other[".csv"].splitlines() if ",60.22," in line)
    assert row.startswith("HMDB51 (published),idt/r-fusion/fv,,,60.22,")


def test_tables_mark_the_best_and_align_numbers():
    made = results("lan_table2", "csv")
    right = Cell([[np.eye(2)]], np.ones((4, 2)))
    made.data[0].cells["mifs"] = right
    files = lan_tables.enhancements(made)
    assert re.search(r"MIFS +\| +\*\*100.0\*\* \|", files[".md"])
    assert files[".md"].count("**50.0") == 0 < files[".md"].count("-:|")
    assert r"\textbf{100.0}" in files[".tex"]
    assert r"\begin{tabular}{lr}" in files[".tex"]


def test_transfer_says_that_it_needs_two_data_sets():
    table = lan_tables.transfer(results("lan_table5", "csv", ["mine"]))[".md"]
    assert table.count("needs a second data set") == 3


def test_a_caption_names_what_is_scaled_down():
    scaled = replace(results("peng_table5", "csv"), departures={"super_words": [16, 512]})
    assert "words for super vectors 16 (paper: 512)" in peng_tables.hybrid(scaled)[".md"]


@pytest.mark.parametrize(
    ("target", "setting", "whose"),
    [
        ("peng_fig6", "super_grid", "our default"),
        ("peng_fig7", "idt_grid", "our default"),
        ("peng_fig5", "words", "our default"),
        ("peng_fig8", "words", "paper"),
        ("lan_fig5", "sizes", "paper"),
    ],
)
def test_a_caption_calls_a_default_the_papers_only_if_the_paper_states_it(target, setting, whose):
    [phrase] = changes(target, {setting: [[4], TARGETS[target].options[setting]]})
    assert f"({whose}" in phrase
