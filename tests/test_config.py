from dataclasses import fields

import pytest
import yaml
from helpers import write_study

from actionwords.commands.run import checked
from actionwords.errors import InputError
from actionwords.home import HOME
from actionwords.recipes.recipe import Recipe
from actionwords.study.config import read_study
from actionwords.study.files import read_file

OWN = {"mine": {"format": "folders", "path": "videos"}}


def recipe(**settings):
    study = read_study({"datasets": OWN, "experiments": {"e": settings}})
    return study.cells(study.targets["experiments"])["e"]


def test_the_demo_is_used_only_without_data_sets():
    assert list(read_study({"seed": 3}).datasets) == [
        "synthetic",
        "synthetic_multi",
        "synthetic_long",
    ]
    study = read_study({"datasets": OWN})
    assert list(study.datasets) == ["mine"]
    assert list(study.cells(study.targets["experiments"])) == ["baseline"]
    assert study.shown == ["experiments"]


def test_paths_are_relative_to_the_file_that_holds_them(tmp_path):
    (tmp_path / "more").mkdir()
    files = [
        write_study(tmp_path / "a.yaml", datasets=OWN),
        write_study(tmp_path / "more/b.yaml", seed=1),
    ]
    study = read_study({"datasets": OWN, "seed": 1}, files)
    assert study.datasets["mine"].source.path == str(tmp_path / "videos")


def test_defaults_are_the_baseline():
    assert recipe() == recipe(
        features="idt",
        descriptors=["hog", "hof", "mbhx", "mbhy"],
        encoder="fv",
        pooling="sum",
        power=True,
        norm="l2",
        fusion="representation",
        C=100,
    )


def test_the_schema_names_every_setting_of_a_recipe():
    schema = yaml.safe_load((HOME / "workflow/schemas/config.schema.yaml").read_text())
    assert set(schema["$defs"]["experiment"]["properties"]) == {
        "from",
        "datasets",
        "grid",
        *(
            f.name
            for f in fields(Recipe)
            if f.name not in ("guide", "optional", "as_local", "half_precision")
        ),
    }


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"dataset": OWN}, "'dataset' is no setting. Did you mean 'datasets'"),
        (
            {"datasets": {"a": {"format": "csv", "paht": "x"}}},
            "datasets: a`: 'paht' is no setting. Did you mean 'path'",
        ),
        ({"datasets": {"a": {"format": "csv"}}}, "'path' is a required"),
        ({"datasets": {"../a": OWN["mine"]}}, "should be a name"),
        ({"datasets": {"a": {**OWN["mine"], "group_pattern": "("}}}, "group_pattern"),
        (
            {"datasets": {"a": {"format": "kth", "independent": True}}},
            "no meaning with `format: kth`",
        ),
        ({"datasets": {"a": {**OWN["mine"], "precomputed": "idt", "max_fps": 5}}}, "no effect"),
        ({"datasets": {"a": {**OWN["mine"], "crop": [1, 2]}}}, r"\[left, top, width, height\]"),
        ({"papers": ["pong"]}, "'pong' is no paper or target"),
    ],
)
def test_mistakes_in_a_study_are_named(config, message):
    with pytest.raises(InputError, match=message):
        read_study(config)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wrods": 3}, "'wrods' is no setting. Did you mean 'words'"),
        ({"words": 0}, "words`: 0 should be a positive whole number"),
        ({"C": "many"}, "should be a positive number"),
        ({"C": float("nan")}, "C`: nan should be an ordinary number"),
        ({"words": 8.5}, "8.5 should be a positive whole number"),
        ({"words": 64, "codebook_samples": 8}, "too few for a codebook of 64 words"),
        ({"encoder": "vald"}, "Did you mean 'vlad'"),
        ({"descriptors": ["sift"]}, "'sift' is no descriptor of idt"),
        ({"encoder_options": {"k": 3}}, "'k' is no option of fv"),
        ({"encoder": "llc", "encoder_options": {"k": 2.5}}, "k must be a positive whole number"),
        ({"feature_options": {"patch": 4}}, "patch must be at least 8"),
        ({"pooling": "max"}, "fv is a super vector"),
        ({"encoder": ["fv", "vq"], "intra": True}, "vq has one value for each word"),
        ({"pca": False, "whiten": True}, "Whitening is part of PCA"),
        ({"pca": 100}, "more than the 96 values of hog"),
        ({"score_mean": "arithmetic"}, "only with `fusion: score`"),
        ({"grid": {"wrods": [1, 2]}}, "'wrods' is no setting"),
        ({"grid": {"words": [1, 0]}}, "0 should be a positive whole number"),
        ({"grid": {"words": [1, 2]}, "words": 3}, "both in the grid and beside it"),
        ({"channels": [{"features": "dt", "C": 1}]}, "given for the whole experiment"),
        ({"mirror": "auto"}, "chosen by `classifier: ridge`"),
        ({"mirror": True, "features": "stip"}, "only the hand-crafted descriptors of idt and dt"),
        ({"from": "motion", "C": 1}, "takes no `C`"),
        ({"from": "moton"}, "Did you mean 'motion'"),
        ({"features": "network"}, "needs the setting `network`"),
        ({"datasets": ["theirs"]}, "'theirs' is no data set"),
    ],
)
def test_mistakes_in_an_experiment_are_named(settings, message):
    with pytest.raises(InputError, match=f"experiments: e.*{message}"):
        recipe(**settings)


def test_numbers_are_read_as_they_were_meant():
    read = recipe(words=8.0, C="1e-4", encoder="llc", encoder_options={"ridge": "1e-3"})
    assert (repr(read.words), read.C, read.encoder_options) == ("8", 1e-4, {"ridge": 1e-3})


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"seed: 1\nstudy: a\nseed: 2", "line 3: `seed` is given on line 1 too"),
        (b'seed: 1\ngroup_pattern: "^(s\\d+)"', "line 2: .*single quotes"),
        (b'path: "C:\\new"', "line 1: a backslash.*single quotes"),
        (b"seed: 1\ncredit: M\xfcller", "line 2: this is not UTF-8"),
        (b"datasets:\n\ta: 1", "line 2: .*Indent with spaces"),
        (b"seed: 010", "line 1: 010 is ambiguous"),
        (b"- a", "should hold settings"),
        (b"", "should hold settings"),
        (b"a: &a [*a]", "alias holds itself"),
        pytest.param(ALIASES.encode(), "aliases expand", id="aliases"),
    ],
)
def test_a_faulty_file_gets_one_line_with_the_place_and_the_cure(tmp_path, text, message):
    (tmp_path / "s.yaml").write_bytes(text)
    with pytest.raises(InputError, match=rf"^\S*s\.yaml.*{message}[^\n]*$"):
        read_file(tmp_path / "s.yaml")


def test_targets_may_follow_the_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path / "mine.yaml", seed=1)
    given = "claims --configfile mine.yaml models -c 2 --config seed=2 peng"
    expected = "claims models peng --configfile mine.yaml -c 2 --config seed=2"
    assert checked(given.split()) == expected.split()
    with pytest.raises(InputError, match=r"mien\.yaml is not a file"):
        checked(["--configfile=mien.yaml"])


def test_a_scale_that_suits_only_some_targets_stops_only_the_others():
    config = {"datasets": OWN, "targets": {"peng": {"codebook_samples": 8000, "words": 64}}}
    assert read_study(config).shown == ["experiments"]
    with pytest.raises(InputError, match=r"peng_fig6.*8000` is too few for a codebook of 10000"):
        read_study({**config, "papers": ["peng"]})


def test_no_study_overwrites_the_published_snapshot(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert read_study({"study": "snapshot"}).name == "snapshot"
    monkeypatch.chdir(HOME)
    with pytest.raises(InputError, match="another name"):
        read_study({"study": "snapshot"})
