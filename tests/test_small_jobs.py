"""Small results share a job, and large ones do not. Sharing changes no result."""

import shutil
from collections import Counter

import numpy as np
from plans import jobs_for, plan_for, videos
from project import SMALL

from actionwords.datasets.folds import given_splits
from actionwords.plan import schedule
from actionwords.stages.inputs import read_fitted
from actionwords.stages.settings import Input
from actionwords.support.storage import write_archive


def test_only_small_vocabularies_share_a_job():
    def jobs(count, frames, words):
        manifest = given_splits(videos(range(count), frames=frames, size=(320, 240)))
        plan = plan_for({"hmdb51": manifest}, experiments={"e": {"words": words}})
        counts = Counter(job.stage for job in jobs_for(plan, "experiments"))
        return counts["pca"], counts["codebook"]

    assert jobs(24, 17, 4) == (3, 3)  # one for each split's training videos
    assert jobs(600, 200, 256) == (12, 12)  # one for each descriptor and split


def test_vocabularies_of_one_job_give_the_scores_of_separate_jobs(squares, monkeypatch):
    experiments = {"e": {**SMALL, "descriptors": ["hog", "mbhx", "mbhy"], "words": 2}}
    together = squares.build(experiments=experiments)
    scores = together.scores()
    for stage in ("pca", "codebook", "encode", "classify", "report"):
        shutil.rmtree(squares.folder / "results" / stage)
    monkeypatch.setattr(schedule, "LONG_ENOUGH", {"pca": 0, "codebook": 0})
    apart = squares.build(experiments=experiments)
    assert [(built.jobs["pca"], built.jobs["codebook"]) for built in (together, apart)] == [
        (1, 1),
        (3, 3),
    ]
    np.testing.assert_equal(apart.scores(), scores)


def test_a_codebook_of_an_earlier_release_is_read(tmp_path):
    with write_archive(tmp_path / "old.npz", "codebook") as archive:
        archive.add({"codebook/words": np.eye(2)})
    arrays = read_fitted(Input("0" * 16, str(tmp_path / "old.npz")), "codebook")
    np.testing.assert_equal(arrays, {"codebook/words": np.eye(2)})
