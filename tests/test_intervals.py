"""How often intervals hold the truth, by simulation, and what they say of very little data."""

from unittest.mock import patch

import numpy as np
import pytest

from actionwords.classify.decision import top
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.evaluation.bootstrap import Bootstrap
from actionwords.evaluation.verdict import judge_together
from actionwords.figures import intervals
from actionwords.figures.experiments import experiments
from actionwords.figures.results import Cell, Data, Results
from actionwords.recipes.recipe import Recipe


def labelled(groups, clips, classes=4):
    """A manifest of test videos, and each one's group."""
    group = np.arange(groups * clips) // clips
    videos = [
        Video(str(i), "", [f"{i % classes:02}"], f"g{g}", salt=str(i)) for i, g in enumerate(group)
    ]
    return Manifest(videos, [Fold([], list(range(len(videos))))], "", False), group


def data(manifest, **cells):
    """Each cell is a list of scores, one for each seed."""
    counts, recipe = np.ones((len(manifest.videos), 2)), Recipe().settings
    made = {
        name: Cell([[each] for each in seeds], counts, [[top(each)] for each in seeds])
        for name, seeds in cells.items()
    }
    return Data("d", "csv", manifest, "", dict.fromkeys(cells, recipe), made)


def answers(truth, right):
    return 1.0 * np.where(right[:, None], truth, np.roll(truth, 1, axis=1))


def coverage(manifest, simulate, expected, metric="accuracy", trials=300):
    """The share of intervals for a less b that hold the expected value, or the mean one."""
    bootstrap, found = Bootstrap(manifest.units, manifest.splits[0], 0, 500), []
    with patch.object(intervals, "Bootstrap", lambda *_: bootstrap):
        for _ in range(trials):
            a, b = simulate()
            gain, draws = intervals.Intervals(data(manifest, a=a, b=b), 0).difference(
                "a", "b", metric
            )
            found.append([gain, *bootstrap.interval(draws)])
    gain, low, high = np.transpose(found)
    expected = gain.mean() if expected is None else expected
    return np.mean((low <= expected) & (expected <= high))


@pytest.mark.parametrize(
    ("groups", "clips", "gain", "spread", "disputed"),
    [
        (25, 8, 0.05, 0.05, 0.24),
        (25, 8, 0.01, 0, 0.012),  # so few disputed videos that a sample often has none
        (25, 8, 0, 0.15, 0.4),
        (6, 12, 0, 0.1, 0.3),
        (240, 1, 0.03, 0, 0.2),
    ],
)
def test_intervals_cover_a_difference_in_accuracy(rng, groups, clips, gain, spread, disputed):
    """Each group has its own gain, and only one of the methods gets a disputed video right."""
    manifest, group = labelled(groups, clips)

    def simulate():
        own, luck = rng.normal(gain, spread, groups)[group], rng.random(len(group))
        wins = luck < (disputed + own) / 2
        return ([answers(manifest.truth, each | (luck > disputed))] for each in (wins, ~wins))

    assert coverage(manifest, simulate, 100 * gain) >= 0.92  # 95%, less 2.4 standard errors


def test_intervals_cover_a_difference_in_map(rng):
    manifest, group = labelled(25, 8)
    truth = manifest.truth

    def simulate():
        common = truth * rng.normal(1.5, 0.4, 25)[group, None] + rng.normal(size=truth.shape)
        return ([common + lead * truth + 0.5 * rng.normal(size=truth.shape)] for lead in (0.2, 0))

    assert 0.92 <= coverage(manifest, simulate, None, "map", 200) < 1


def test_intervals_cover_a_difference_when_the_seed_matters_most(rng):
    """Two methods are equal, but a seed moves either by 6 points. One seed alone misleads."""
    manifest, _ = labelled(400, 1)

    def simulate(seeds):
        luck = rng.random(400)
        return (
            [answers(manifest.truth, luck < level) for level in rng.normal(0.7, 0.06, seeds)]
            for _ in "ab"
        )

    assert coverage(manifest, lambda: simulate(3), 0) >= 0.92
    assert coverage(manifest, lambda: simulate(1), 0, trials=50) < 0.6


@pytest.mark.parametrize("groups", [1, 2, 4])
def test_few_groups_get_no_interval_and_no_winner(groups):
    manifest, _ = labelled(groups, 100)
    right = np.arange(100 * groups) % 5
    cells = {name: [answers(manifest.truth, right < n)] for name, n in (("a", 2), ("b", 4))}
    files = experiments(Results("experiments", 0, {}, {}, {}, [data(manifest, **cells)]))
    assert "d,b,accuracy,80.0,,,,25.0,always the same class\n" in files[".csv"]
    assert "d,b,a,accuracy,40.0,,,cannot tell" in files["_differences.csv"]
    assert f"an interval needs 5 test groups, not {groups}" in files[".md"]


@pytest.mark.parametrize("metric", ["accuracy", "map"])
def test_a_perfect_score_on_24_videos_may_be_luck(metric):
    manifest, _ = labelled(24, 1)
    found = intervals.Intervals(data(manifest, a=[1.0 * manifest.truth]), 0).score("a", metric)
    assert found == pytest.approx((100, 86.2, 100), abs=0.1)


def test_map_lies_within_its_interval_with_one_test_video_a_class(rng):
    manifest, _ = labelled(20, 1, classes=20)
    for _ in range(10):
        scores = manifest.truth + rng.normal(size=(20, 20))
        value, low, high = intervals.Intervals(data(manifest, a=[scores]), 0).score("a", "map")
        assert low + 5 < value < high - 5


@pytest.mark.parametrize(
    "sets",  # for each: its groups, their clips, the true gain, and the share of disputed videos
    [
        [(150, 2, 0.02, 0.2), (20, 6, 0.06, 0.1)],
        [(25, 8, 0.05, 0.3), (25, 8, -0.05, 0.3)],  # of one shape, and so with the same resamples
        [(100, 4, 0, 0.2), (8, 8, 0, 0.02), (40, 4, 0, 0.1)],
    ],
)
def test_the_interval_over_several_data_sets_holds_their_mean_effect(rng, sets):
    manifests = [labelled(groups, clips) for groups, clips, *_ in sets]
    bootstraps = [Bootstrap(each.units, each.splits[0], 0, 500) for each, _ in manifests]
    expected, found = 100 * np.mean([each[2] for each in sets]), []
    for _ in range(400):
        effects, draws = [], []
        for (manifest, group), bootstrap, each in zip(manifests, bootstraps, sets, strict=True):
            groups, _, gain, disputed = each
            own = gain + 0.5 * (disputed - abs(gain)) * rng.uniform(-1, 1, groups)[group]
            luck = rng.random(len(group))
            wins, split = luck < (disputed + own) / 2, luck < disputed
            a, b = (answers(manifest.truth, right | ~split) for right in (wins, ~wins))
            with patch.object(intervals, "Bootstrap", lambda *_, same=bootstrap: same):
                both = intervals.Intervals(data(manifest, a=[a], b=[b]), 0)
            effect, values = both.difference("a", "b", "accuracy")
            effects.append([effect])
            draws.append([values])
        found.append(judge_together(effects, draws, bootstraps)[1:3])
    low, high = np.transpose(found)
    assert 0.93 <= np.mean((low <= expected) & (expected <= high)) < 1
