"""The measures of a summary, against values worked out by hand and against counting in ticks."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from actionwords.datasets.sheet import SheetRow
from actionwords.errors import InputError
from actionwords.summary.measures import bouts_table, summary_table, transitions_table
from actionwords.summary.recording import Recording
from actionwords.summary.sessions import Experiment
from actionwords.support.stretches import runs

MEASURES = ["count", "total", "share", "mean", "latency", "rate", "observed", "truncated"]
TICK = 0.25  # seconds; the random cases change only at whole ticks


def spans(pairs):
    return np.array(pairs, float).reshape(-1, 2)


def recording(name, seconds, observed=None, subject="m1", session="", columns=None, **bouts):
    row = SheetRow(Path("/videos", name), None, session, subject, columns or {})
    observed = spans([(0, seconds)] if observed is None else observed)
    return Recording(row, (0, seconds), observed, {k: spans(v) for k, v in bouts.items()})


def measured(recordings, label, bin_seconds=None, columns=MEASURES):
    """List one class's rows of the summary, with None for a missing value."""
    table = summary_table(Experiment(recordings), bin_seconds)
    rows = table.loc[table["label"] == label, columns].astype(object).to_numpy().tolist()
    return [[None if pd.isna(value) else value for value in row] for row in rows]


def transitions(recordings):
    table = transitions_table(Experiment(recordings)).dropna(subset="count")
    return {(a, b): (n, p) for a, b, n, p in table.iloc[:, -4:].to_numpy() if n}


def test_every_measure_of_one_recording():
    mouse = [recording("a", 100, groom=[(10, 20), (55, 75), (90, 100)], rear=[])]
    assert measured(mouse, "groom") == [[3, 40, 0.4, 13.333333, 10, 1.8, 100, 1]]
    assert measured(mouse, "rear") == [[0, 0, 0, None, None, 0, 100, 0]]


def test_a_bout_is_counted_where_it_starts_and_its_seconds_where_they_lie():
    mouse = [recording("a", 100, groom=[(10, 20), (30, 33), (55, 95)])]
    assert measured(mouse, "groom", 30, ["bin_start", "bin_end", *MEASURES]) == [
        [0, 30, 1, 10, 0.333333, 10, 10, 2, 30, 0],
        [30, 60, 2, 8, 0.266667, 21.5, 0, 4, 30, 0],
        [60, 90, 0, 30, 1, None, None, 0, 30, 0],
        [90, 120, 0, 5, 0.5, None, None, 0, 10, 0],
    ]


def test_unobserved_time_is_missing_and_not_zero():
    mouse = [recording("a", 60, [(0, 15), (45, 60)], groom=[(10, 50)], rear=[(55, 57)])]
    assert measured(mouse, "groom") == [[2, 10, 0.333333, 5, 10, 4, 30, 2]]
    # The first rearing may have happened while nobody looked, so its latency is not known.
    assert measured(mouse, "rear") == [[1, 2, 0.066667, 2, None, 2, 30, 0]]
    assert measured(mouse, "rear", 20) == [
        [0, 0, 0, None, None, 0, 15, 0],
        [None, None, None, None, None, None, 0, None],
        [1, 2, 0.133333, 2, None, 4, 15, 0],
    ]


def test_a_class_that_was_not_looked_for_is_missing():
    mice = [recording("a", 10, groom=[(1, 2)]), recording("b", 10, subject="m2", rear=[])]
    assert measured(mice, "rear", None, ["subject", "count"]) == [["m1", None], ["m2", 0]]
    table = transitions_table(Experiment(mice))
    assert table["count"].isna().tolist() == [False, *[True] * 6, False]


def test_a_subjects_sessions_are_added_up_within_each_condition():
    saline, drug = {"condition": "saline"}, {"condition": "drug"}
    mouse = [
        recording("a", 10, columns=saline | {"notes": "calm"}, groom=[(2, 3), (8, 10)]),
        recording("b", 30, columns=drug, groom=[(1, 2)]),
        recording("c", 20, columns=saline | {"notes": "wild"}, groom=[(6, 12)]),
        recording("d", 30, columns=saline, groom=[]),
    ]
    assert measured(mouse, "groom", None, ["condition", *MEASURES]) == [
        ["saline", 3, 9, 0.15, 3, 4, 3, 60, 1],
        ["drug", 1, 1, 0.033333, 1, 1, 2, 30, 0],
    ]


def test_a_bout_crosses_between_the_files_of_a_session_only():
    files = [
        recording("1", 6, session="s", shake=[(4, 5.96)]),
        recording("2", 6, session="s", shake=[(0, 6)]),
        recording("3", 6, session="s", shake=[(0, 1), (1, 2)]),
    ]
    assert measured(files, "shake") == [[2, 9.96, 0.553333, 4.98, 4, 6.666667, 18, 0]]
    bouts = bouts_table(Experiment(files))
    assert bouts[["start", "end", "duration"]].to_numpy().tolist() == [[4, 13, 8.96], [13, 14, 1]]
    apart = [replace(file, row=replace(file.row, session="")) for file in files]
    assert measured(apart, "shake", None, ["count", "total"]) == [[4, 9.96]]
    files[1] = replace(files[1], row=replace(files[1].row, subject="m2"))
    assert measured(files, "shake", None, ["subject", "observed"]) == [["m1", 12], ["m2", 6]]


def test_a_condition_may_change_within_a_session():
    files = [
        recording("1", 10, session="s", columns={"condition": "before"}, dig=[(8, 10)]),
        recording("2", 10, session="s", columns={"condition": "after"}, dig=[(0, 1), (4, 5)]),
    ]
    assert measured(files, "dig", 15, ["condition", "bin_start", "count", "total", "latency"]) == [
        ["before", 0, 1, 2, 8],
        ["after", 0, 1, 2, 4],
        ["after", 15, 0, 0, None],
    ]
    assert transitions(files) == {}


def test_transitions_pass_over_background_but_not_over_unobserved_time():
    bouts = {"a": [(0, 1), (5, 6), (7, 8), (9, 10), (22, 23)], "b": [(1, 2), (11, 12), (20, 21)]}
    assert transitions([recording("x", 30, [(0, 13), (19, 30)], **bouts)]) == {
        ("a", "a"): (2, 0.5),
        ("a", "b"): (2, 0.5),
        ("b", "a"): (2, 1),
    }


def test_absurdly_short_bins_are_refused():
    with pytest.raises(InputError, match="Give a longer --bin"):
        measured([recording("a", 1e5, groom=[])], "groom", 0.001)


def random_ticks(rng):
    """Draw which ticks are observed, and in which ticks each of three classes is active."""
    ticks = rng.integers(40, 400)
    observed = (rng.random(ticks) < 0.03).cumsum() % 3 < 2
    return observed, {label: (rng.random(ticks) < 0.15).cumsum() % 2 == 1 for label in "abc"}


def cut_into_files(observed, active, cuts=()):
    return [
        recording(
            str(first),
            (end - first) * TICK,
            runs(observed[first:end]) * TICK,
            session="s",
            **{label: runs(ticks[first:end]) * TICK for label, ticks in active.items()},
        )
        for first, end in pairwise([0, *cuts, len(observed)])
    ]


@pytest.mark.parametrize("seed", range(25))
def test_bins_agree_with_counting_ticks_and_add_up_to_the_totals(seed):
    rng = np.random.default_rng(seed)
    (observed, active), width = random_ticks(rng), rng.integers(1, 60)
    experiment = Experiment(cut_into_files(observed, active))
    binned, whole = summary_table(experiment, width * TICK), summary_table(experiment)
    firsts = np.arange(0, len(observed), width)
    for label, ticks in active.items():
        seen, rows = ticks & observed, binned[binned["label"] == label]
        onsets = seen & ~np.r_[False, seen[:-1]]
        counted = np.add.reduceat(np.array([onsets, seen * TICK, observed * TICK]), firsts, axis=1)
        counted[:2, counted[2] == 0] = np.nan
        sums = rows[["count", "total", "observed"]].to_numpy(float, na_value=np.nan)
        np.testing.assert_allclose(sums.T, counted, atol=1e-6)
    additive = ["count", "total", "observed", "truncated"]
    added = binned.groupby("label")[additive].sum().to_numpy(float)
    np.testing.assert_allclose(added, whole[additive].to_numpy(float), atol=1e-5)
    lengths = (binned["mean"] * binned["count"]).groupby(binned["label"]).sum()
    np.testing.assert_allclose(lengths.to_numpy(float), whole["total"], atol=1e-3)


@pytest.mark.parametrize("seed", range(25))
def test_cutting_a_recording_into_a_session_of_files_changes_no_table(seed):
    rng = np.random.default_rng(seed)
    observed, active = random_ticks(rng)
    cuts = np.unique(rng.integers(1, len(observed), rng.integers(1, 12)))
    whole, cut = (Experiment(cut_into_files(observed, active, at)) for at in ((), cuts))
    bin_seconds = rng.uniform(1, 20)
    for table in (
        summary_table,
        lambda experiment: summary_table(experiment, bin_seconds),
        transitions_table,
        bouts_table,
    ):
        pd.testing.assert_frame_equal(table(whole), table(cut), atol=1e-5)
