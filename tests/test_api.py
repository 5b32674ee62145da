"""The names that `import actionwords` offers."""

import doctest
import importlib
import pickle
import re

import numpy as np
import pytest
from helpers import film
from sklearn.base import clone
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import actionwords
from actionwords import LOF, LOP, BagOfWords, OneVsRest
from actionwords.home import HOME


@parametrize_with_checks([OneVsRest(1), OneVsRest(1, "precomputed")])
def test_the_classifier_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [BagOfWords(), LOP(), LOF()], ids=type)
def test_estimators_of_other_input_pass_the_checks_that_need_no_data(estimator):
    """The others feed a row for each sample. These take a set of rows, or a volume."""
    for name in (
        *("estimator_cloneable", "estimator_repr", "no_attributes_set_in_init", "set_params"),
        *(
            "parameters_default_constructible",
            "get_params_invariance",
            "mixin_order",
            "valid_tag_types",
        ),
    ):
        getattr(estimator_checks, f"check_{name}")(type(estimator).__name__, estimator)


def test_a_clone_keeps_its_seed_and_a_pickle_its_fit(rng):
    assert clone(LOP(random_state=5)).random_state == 5
    videos = [rng.random((40, 6)) for _ in range(3)]
    bag = BagOfWords("vlad", 2).fit(videos)
    np.testing.assert_equal(
        pickle.loads(pickle.dumps(bag)).transform(videos), clone(bag).fit_transform(videos)
    )


def test_every_export_is_on_the_api_page():
    assert set(actionwords.__all__) == actionwords._MODULES.keys()
    page = (HOME / "docs/api.md").read_text()
    assert [name for name in actionwords.__all__ if not re.search(f"`{name}[`(]", page)] == []


@pytest.mark.parametrize(
    "module", sorted(set(actionwords._MODULES.values()) - {"actionwords.errors"})
)
def test_the_examples_in_docstrings(module, first_squares, tmp_path, monkeypatch):
    model = first_squares.build("models/squares-e").files["models/squares-e"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.npz").write_bytes(model.read_bytes())
    film(tmp_path / "wave.avi")
    failed, attempted = doctest.testmod(importlib.import_module(module), extraglobs={"np": np})
    assert attempted
    assert not failed
