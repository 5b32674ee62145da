import re

import numpy as np
from helpers import actionwords
from project import SMALL

PLUGIN = '''
from dataclasses import dataclass

import numpy as np

from neighbour import SCALE

from actionwords import Descriptor, Encoder, Extractor


@dataclass(frozen=True)
class Ranks(Encoder):
    """The i-th nearest word gets 1 / i."""

    k: int = 3
    name = "ranks"

    def codes(self, block):
        nearest = block.nearest(self.k)
        return block.sparse(nearest, np.ones(nearest.shape) / np.arange(1, nearest.shape[1] + 1))


@dataclass(frozen=True)
class Change(Extractor):
    """How each frame's change goes with its gradient."""

    name, place, descriptors = "change", ("frame",), {"products": 2}

    def stream(self, clip):
        frames = np.float32(list(clip))[..., 0]
        dt, dy, dx = np.gradient(frames)
        products = np.stack([(dt * dx).mean(axis=(1, 2)), (dt * dy).mean(axis=(1, 2))], 1)
        yield {"frame": np.arange(len(frames), dtype=np.float32), "products": SCALE * products}


class MeanFlow(Descriptor):
    """Each frame's mean flow, less the training volumes' mean."""

    name, stream = "mean-flow", "flow"

    def fit(self, volumes, y=None):
        self.centre_ = np.concatenate([chunk.mean(axis=(3, 4)) for chunk in volumes]).mean(axis=0)
        return self

    def transform(self, volumes):
        return (volumes.mean(axis=(3, 4)) - self.centre_).reshape(len(volumes), -1)
'''


def test_a_plugin_adds_methods_and_an_edit_to_what_it_imports_is_noticed(project):
    (project.folder / "mine.py").write_text(PLUGIN)
    (project.folder / "neighbour.py").write_text("SCALE = 1")
    finished = {path: path.stat().st_mtime_ns for path in project.folder.glob("results/*/*.npz")}
    source = {"features": "change", "pca": False, "encoder": "vlad", "words": 1}
    experiments = {
        "e": SMALL,
        "encoder": {**SMALL, "encoder": "ranks", "words": 12, "encoder_options": {"k": 2}},
        "descriptor": {**SMALL, "descriptors": "mean-flow", "pca": 2},
        "source": source,
    }
    model = "reports/s/models/squares-descriptor.npz"
    jobs = project.run("experiments", model, experiments=experiments, plugins=["mine.py"]).jobs
    assert jobs["extract"] == 2  # the plugin's own
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert min(float(row["value"]) for row in project.report()) > 80

    def predict(*more):
        return actionwords(
            "predict", model, project.rows[0][0], *more, cwd=project.folder, check=False
        ).text

    assert "needs the plugins" in predict()
    assert ",right," in predict("--plugin", "mine.py")
    (project.folder / "neighbour.py").write_text("SCALE = 0.5")
    assert "The code of 'mean-flow' has changed" in predict("--plugin", "mine.py")
    assert ",right," in predict("--plugin", "mine.py", "--accept-edits")
    text = project.run(command="plan", experiments=experiments, plugins=["mine.py"]).stdout
    assert re.search(r"extract +2 .* code of features change edited", text)


def test_descriptors_that_are_tracked_again_score_like_stored_ones(squares):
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
    tracked = squares.build(experiments=experiments, dataset=dataset)
    assert (tracked.jobs["describe"], tracked.jobs["encode"]) == (0, 1)
    stored = squares.build(experiments=experiments, dataset={**dataset, "store": True})
    assert stored.jobs["describe"] == 4
    np.testing.assert_allclose(stored.scores(), tracked.scores(), atol=1e-5)


def test_under_a_cap_descriptors_that_are_never_stored_score_like_stored_ones(squares):
    learned = {**SMALL, "descriptors": "lof", "training_volumes": 300}
    learned |= {"descriptor_options": {"width": 4, "size": 4, "steps": 2}, "pca": 2}
    experiments = {"e": {**learned, "mifs": True}, "plain": learned}
    dataset = {"max_descriptors_per_video": 20, "shards": 1}
    tracked = squares.build(experiments=experiments, dataset={**dataset, "store": "never"})
    # Both experiments share each pass, though only one needs the further frame steps.
    assert (tracked.jobs["describe"], tracked.jobs["pca"], tracked.jobs["encode"]) == (0, 1, 1)
    stored = squares.build(experiments=experiments, dataset=dataset)
    for name in experiments:
        np.testing.assert_allclose(stored.scores(name), tracked.scores(name), atol=1e-4)
