"""Scores where the annotation or the test set leaves something out."""

from dataclasses import replace

import numpy as np
import pytest

from actionwords.commands.terminal import Terminal
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.detection.annotation import Annotation
from actionwords.figures.experiments import experiments
from actionwords.figures.results import Cell, Data, Results
from actionwords.index.stored import Index
from actionwords.recipes.recipe import Recipe

TIMES = np.arange(1001) / 10


def tallies(video, classes, found):
    """Count frames and bouts of a recording of 100 s at 10 frames/s."""
    bouts = np.reshape([(0, start, end, 1) for start, end in found], (-1, 4))
    index = Index(TIMES, np.zeros(200, np.uint8), np.empty((200, 0)), {})
    return Annotation(video, classes, False, index).tallies(bouts)


@pytest.mark.parametrize(
    ("found", "right", "judged"),
    [
        ([(10, 12)], 1, 1),
        ([(9.5, 12.5)], 1, 1),
        ([(0, 40)], 0, 1),  # cut to the marked time, this would be perfect
        ([(11.5, 30)], 0, 1),
        ([(20, 25)], 0, 0),  # nobody watched this time
        ([(51, 53)], 0, 1),
        ([(59.5, 64)], 0, 0),
        ([(45, 90)], 0, 1),
    ],
)
def test_under_a_partial_annotation_bouts_are_scored_as_detected(found, right, judged):
    video = Video("a", "a", ["rear"], bouts=[["rear", 10, 12], ["", 50, 60]], partial=True)
    assert tallies(video, ["rear"], found)[0, 1].tolist() == [right, 1, judged]


@pytest.mark.parametrize("recordings", [False, True])
def test_a_class_without_a_score_is_named_wherever_the_mean_is_shown(tmp_path, capsys, recordings):
    """The class `blink` has no test clip, or only a bout that lies between two frames."""
    bouts = [["blink", 3.06, 3.09], ["rear", 10, 12]] * recordings
    labels = ["blink", "rear"] if recordings else ["rear"]
    videos = [Video("a", "a", ["blink", "rear"], "1"), Video("b", "b", labels, "2", bouts=bouts)]
    manifest = Manifest(videos, [Fold([0], [1])], "one given split", False, recordings=recordings)
    scores = tallies(videos[1], manifest.classes, [])[None] if recordings else np.array([[0, 1.0]])
    answers = np.empty((0, 5)) if recordings else scores > 0
    cell = Cell([[scores]], np.ones((2, 2)), [[answers]], truth=[np.empty((0, 4))])
    cell = replace(cell, known=[np.array([[1, 0, 100]])], always=[scores])
    data = Data("mice", "csv", manifest, recipes={"e": Recipe().settings}, cells={"e": cell})
    files = experiments(Results("experiments", 0, {}, {}, {}, [data]))
    assert files[".csv"].splitlines()[2].split(",")[6] == "blink"
    assert "means over classes leave out blink" in files[".md"]
    (table := tmp_path / "experiments.csv").write_text(files[".csv"])
    terminal = Terminal()
    terminal.files = [str(table)]
    terminal.conclude()
    assert "leaves out blink" in capsys.readouterr().out
