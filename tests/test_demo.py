import numpy as np
from helpers import actionwords, read_csv

from actionwords.datasets.demo import generate
from actionwords.digests import file_digest


def test_clips_follow_from_the_seed(tmp_path):
    first, second = (generate(tmp_path / name, 3, True) for name in "ab")
    assert [file_digest(video.path) for video in first] == [
        file_digest(video.path) for video in second
    ]
    assert len({file_digest(video.path) for video in first}) == 12
    assert {len(video.labels) for video in first} == {1, 2}


def test_methods_score_differently_between_chance_and_perfect(tmp_path):
    actionwords("run", "experiments", cwd=tmp_path)
    rows = read_csv(tmp_path / "reports/demo/experiments.csv")
    for dataset, metric, chance in (
        ("synthetic", "accuracy", 100 / 6),
        ("synthetic_multi", "map", 35),
    ):
        values = [
            float(row["value"])
            for row in rows
            if (row["dataset"], row["metric"]) == (dataset, metric)
        ]
        assert len(set(values)) == 3
        assert chance + 10 < np.min(values) < np.max(values) - 10 < 90
    assert "synthetic clips" in (tmp_path / "reports/demo/experiments.md").read_text()
