"""Whether a detector gives each recording the same counts and durations as the annotator does.

Where a second person coded some recordings, that person is compared with the annotator in the same
way. Their agreement is the ceiling: a detector cannot be shown to do better than that.
"""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actionwords.detection.bouts import intersection, merged
from actionwords.detection.outcome import tally_in_seconds
from actionwords.evaluation.agreement import Agreement, grouped_agreement
from actionwords.figures.results import Data
from actionwords.figures.style import BLUE, FAINT, INK, WIDTH, YELLOW, panels

#: Who is compared with the annotator. The last two cover only the time that both people coded.
DETECTOR, SECOND_CODER, DETECTOR_THERE = "detector", "second coder", "detector where both coded"
#: The measures of a recording that are compared, with their names in figures.
MEASURES = {"count": "number of bouts", "duration": "total seconds"}
TALLIES = ["matched_duration", "annotated_duration", "answered_duration"]
TALLIES += ["matched_count", "annotated_count", "answered_count"]
RECORDING_COLUMNS = ["rater", "path", "group", "class", "known", *TALLIES]
AGREEMENT_COLUMNS = ["class", "rater", "measure", "recordings", "annotated_mean", "f1"]
AGREEMENT_COLUMNS += Agreement._fields


def by_recording(data: Data, cell: str) -> pd.DataFrame:
    """Tabulate how often and for how long each rater saw each class in each test recording.

    A recording in which no time is known has no rows. Durations and `known` are in seconds. The
    table's index holds the number of each recording's group (its subject or scene).

    Args:
        cell: the name of the experiment. Its first seed is used.
    """
    manifest, rows, units = data.manifest, [], []
    for i in np.sort(np.concatenate(manifest.splits)):
        video = manifest.videos[i]
        for rater, known, tallies in _comparisons(data, cell, i):
            if seconds := np.diff(known).sum():
                units += [manifest.units[i]] * len(tallies)
                rows += [
                    [rater, video.id, video.group or "", name, seconds, *tally.ravel()]
                    for name, tally in zip(manifest.classes, tallies, strict=True)
                ]
    table = pd.DataFrame(rows, units, RECORDING_COLUMNS)
    return table.astype({name: int for name in TALLIES if name.endswith("count")})


def _comparisons(data: Data, cell: str, i: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each rater of recording `i`, with the time that is compared and `tally_in_seconds`."""
    outcome, video, classes = data.cells[cell], data.manifest.videos[i], data.manifest.classes
    pairs, known = [outcome.bouts(0, i, j) for j in range(len(classes))], outcome.known_time(i)
    annotated, detected = [true for true, _ in pairs], [found[:, :2] for _, found in pairs]
    yield DETECTOR, known, tally_in_seconds(annotated, detected, known)
    if not (coding := video.second_coding):
        return
    extent = np.array([video.span or (0, video.seconds)])
    second = [
        intersection(merged([bout[1:] for bout in coding["bouts"] if bout[0] == name]), extent)
        for name in classes
    ]
    if coding["partial"]:
        known = intersection(known, merged([bout[1:] for bout in coding["bouts"]]))
    yield SECOND_CODER, known, tally_in_seconds(annotated, second, known)
    yield DETECTOR_THERE, known, tally_in_seconds(annotated, detected, known)


def agreement_table(recordings: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each rater's agreement with the annotator, for each class and measure.

    The column `f1` is the F1 score in percent: of bouts in the row of the count, and of time in the
    row of the duration.

    Args:
        recordings: the table that `by_recording` makes.
    """
    rows = []
    for (name, rater), table in recordings.groupby(["class", "rater"], sort=False):
        for measure in MEASURES:
            annotated, answered = _values(table, measure)
            found = grouped_agreement(annotated, answered, table.index.to_numpy())
            f1 = 200 * table[f"matched_{measure}"].sum() / ((annotated + answered).sum() or np.nan)
            rows.append([name, rater, measure, len(table), annotated.mean(), f1, *found])
    return pd.DataFrame(rows, columns=AGREEMENT_COLUMNS)


def agreement_figure(name: str, recordings: pd.DataFrame, statistics: pd.DataFrame) -> Figure:
    """Draw one class's Bland-Altman plots, for the number of bouts and for their total duration.

    Each point is a recording. It shows a rater's difference from the annotator, against the mean of
    their two values. Lines mark the detector's bias and its limits of agreement.

    Args:
        name: the class.
        recordings, statistics: the tables that `by_recording` and `agreement_table` make.
    """
    figure, [both_axes] = panels(1, 2, 1.75, WIDTH)
    recordings = recordings[recordings["class"] == name]
    statistics = statistics[(statistics["class"] == name) & (statistics["rater"] == DETECTOR)]
    styles: dict[str, dict[str, Any]] = {
        DETECTOR: {"color": BLUE, "marker": "o", "lw": 0},
        SECOND_CODER: {"color": YELLOW, "marker": "x", "lw": 0.9},
    }
    for axes, (measure, words) in zip(both_axes, MEASURES.items(), strict=True):
        axes.axhline(0, color=FAINT, lw=0.5)
        for rater, style in styles.items():
            annotated, answered = _values(recordings[recordings["rater"] == rater], measure)
            points = np.column_stack([(annotated + answered) / 2, answered - annotated])
            # Recordings with equal values share a point, whose area grows with their number.
            places, counts = np.unique(points.round(6), axis=0, return_counts=True)
            if len(places):
                axes.scatter(*places.T, 9 * np.sqrt(counts), alpha=0.75, label=rater, **style)
        [row] = statistics[statistics["measure"] == measure].itertuples()
        for height, dashes in ((row.bias, "-"), (row.limit_low, "--"), (row.limit_high, "--")):
            axes.axhline(height, color=INK, lw=0.6, ls=dashes)
        axes.set_title(words + f", ICC {row.icc:z.2f}" * (not np.isnan(row.icc)))
        axes.set_xlabel("mean of the two")
        axes.margins(0.1)
        axes.locator_params(nbins=4)
        if measure == "count":
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    both_axes[0].set_ylabel("difference from annotator")
    figure.suptitle(textwrap.shorten(name, 50, placeholder="…"), size=8, weight="bold")
    if (recordings["rater"] == SECOND_CODER).any():
        legend = both_axes[0].get_legend_handles_labels()
        figure.legend(*legend, loc="outside lower center", ncols=2)
        figure.set_figheight(2)
    return figure


def _values(table: pd.DataFrame, measure: str) -> tuple[np.ndarray, np.ndarray]:
    """Read the annotator's and the other rater's values of a measure, each (recordings,)."""
    annotated, answered = table[f"annotated_{measure}"], table[f"answered_{measure}"]
    return annotated.to_numpy(float), answered.to_numpy(float)
