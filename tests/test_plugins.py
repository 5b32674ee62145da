import numpy as np
from helpers import actionwords
from project import SMALL

PLUGIN = '''
from dataclasses import dataclass

import numpy as np

from actionwords.encoding.encoder import Encoder
from actionwords.learning.descriptor import Descriptor


@dataclass(frozen=True)
class Ranks(Encoder):
    """The i-th nearest word gets 1 / i."""

    k: int = 3
    name = "ranks"

    def codes(self, block):
        nearest = block.nearest(self.k)
        return block.sparse(nearest, np.ones(nearest.shape) / np.arange(1, nearest.shape[1] + 1))


class MeanFlow(Descriptor):
    """Each frame's mean flow, less the training volumes' mean."""

    name, stream = "mean-flow", "flow"

    def fit(self, volumes, y=None):
        self.centre_ = np.concatenate([chunk.mean(axis=(3, 4)) for chunk in volumes]).mean(axis=0)
        return self

    def transform(self, volumes):
        return (volumes.mean(axis=(3, 4)) - self.centre_).reshape(len(volumes), -1)
'''


def test_a_plugin_adds_methods_and_no_finished_job_runs_again(project):
    (project.folder / "mine.py").write_text(PLUGIN)
    finished = {path: path.stat().st_mtime_ns for path in project.folder.glob("results/*/*/*.npz")}
    experiments = {
        "e": SMALL,
        "encoder": {**SMALL, "encoder": "ranks", "words": 12, "encoder_options": {"k": 2}},
        "descriptor": {**SMALL, "descriptors": "mean-flow", "pca": 2},
    }
    jobs = project.run(experiments=experiments, plugins=["mine.py"]).jobs
    assert (jobs["extract"], jobs["pca"], jobs["encode"], jobs["classify"]) == (0, 1, 2, 2)
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert min(float(row["value"]) for row in project.report()) > 80

    project.run(
        "reports/s/models/squares-descriptor.npz", experiments=experiments, plugins=["mine.py"]
    )
    arguments = "predict", "reports/s/models/squares-descriptor.npz", project.rows[0][0]
    assert "needs the plugins" in actionwords(*arguments, cwd=project.folder, check=False).stderr
    assert ",right," in actionwords(*arguments, "--plugin", "mine.py", cwd=project.folder).stdout


def test_descriptors_encoded_in_passing_score_like_stored_ones(project):
    network = {"descriptor_options": {"width": 8, "size": 8, "steps": 5}, "training_volumes": 200}
    experiments = {
        "e": {
            "features": "dt",
            "descriptors": ["lop", "hof"],
            "words": 2,
            "mifs": True,
            "feature_options": {"length": 6},
            **network,
        }
    }
    dataset = {"max_descriptors_per_video": None, "shards": 1}
    jobs = project.run(experiments=experiments, dataset=dataset).jobs
    assert (jobs["describe"], jobs["encode"]) == (0, 1)
    passing = project.scores()
    assert (
        project.run(experiments=experiments, dataset={**dataset, "store": True}).jobs["describe"]
        == 4
    )
    np.testing.assert_allclose(project.scores(), passing, atol=1e-5)
