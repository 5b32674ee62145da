from dataclasses import fields

import pytest
import yaml
from helpers import write_study

from actionwords.errors import InputError
from actionwords.home import HOME
from actionwords.study.config import read_study
from actionwords.study.recipe import Recipe

OWN = {"mine": {"format": "folders", "path": "videos"}}


def recipe(**settings):
    study = read_study({"datasets": OWN, "experiments": {"e": settings}})
    return study.cells(study.targets["experiments"])["e"]


def test_the_demo_is_used_only_without_data_sets():
    assert list(read_study({"seed": 3}).datasets) == ["synthetic", "synthetic_multi"]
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
        *(f.name for f in fields(Recipe)),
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
        ({"C": "1e2"}, "should be a positive number"),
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
        ({"datasets": ["theirs"]}, "'theirs' is no data set"),
    ],
)
def test_mistakes_in_an_experiment_are_named(settings, message):
    with pytest.raises(InputError, match=f"experiments: e.*{message}"):
        recipe(**settings)


def test_no_study_overwrites_the_published_snapshot(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert read_study({"study": "snapshot"}).name == "snapshot"
    monkeypatch.chdir(HOME)
    with pytest.raises(InputError, match="another name"):
        read_study({"study": "snapshot"})
