"""Colouring trajectories by whether they speak for or against the class that a model names."""

from functools import lru_cache

import numpy as np

from actionwords.commands.showing.captions import classes_at
from actionwords.commands.showing.trajectories import Colours
from actionwords.detection.evidence import cell_of, evidence
from actionwords.features.idt.describe import locate
from actionwords.features.idt.tracker import Step
from actionwords.features.pieces import STEP
from actionwords.model.timeline import Timeline

FOR, AGAINST, NEUTRAL = np.array([(0, 110, 255), (255, 170, 60), (190, 190, 190)])  # BGR
SHARED_STEPS = 3  # neighbouring steps that share one measurement of the evidence, to save time


def evidence_colours(timeline: Timeline, lag: float, start: float) -> Colours:
    """Make the function that colours trajectories from orange (for the class) to blue (against).

    At each moment, the class is the likeliest one that the model detected, or the likeliest of all
    if it detected none. Trajectories are grey where frames are missing or the picture is black.

    Args:
        lag: the frames by which a trajectory's middle precedes its end.
        start: the time in the recording, in seconds, from which the drawn trajectories' frames are
            counted.
    """
    last_step, first_frame = (
        len(timeline.probabilities) - 1,
        timeline.index.times.searchsorted(start),
    )
    extent = next(iter(timeline.views.values())).channels[0].features.entry["extent"]

    @lru_cache(4)
    def evidence_by_cell(step: int, label: int) -> dict[int, float]:
        weights = {view: matrix[:, label] for view, matrix in timeline.weights.items()}
        return evidence(timeline.views, weights, step, timeline.lengths[label])

    def colours(ended: Step) -> np.ndarray:
        step = min(max(int(first_frame) + ended.frame - int(lag), 0) // STEP, last_step)
        by_cell: dict[int, float] = {}
        if timeline.index.observed[step] and len(ended.level):
            measured_step = min(step - step % SHARED_STEPS + SHARED_STEPS // 2, last_step)
            by_cell = evidence_by_cell(measured_step, classes_at(timeline, step)[0])
        place = locate(ended)
        cells = cell_of(place["x"], place["y"], extent).tolist()
        strongest = max([1e-9, *map(abs, by_cell.values())])
        strength = np.array([by_cell.get(cell, 0) for cell in cells])[:, None] / strongest
        return NEUTRAL + abs(strength) ** 0.5 * (np.where(strength > 0, FOR, AGAINST) - NEUTRAL)

    return colours
