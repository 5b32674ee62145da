"""The raster plot, which shows every bout of every subject on a time axis."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from actionwords.commands.summarising.colours import palette, shown
from actionwords.figures.style import FAINT, INK, PALE, WIDE
from actionwords.summary.sessions import ACTOR, Experiment, Session

ROW, LABELLED_ROW, TALLEST = 0.2, 0.085, 14  # inches
FILLED = 0.8  # the share of its height that a row's bars take
UNOBSERVED: dict[str, Any] = {
    "facecolor": "white",
    "edgecolor": FAINT,
    "hatch": "//////",
    "linewidth": 0,
}
NO_BOUT: dict[str, Any] = {"facecolor": PALE, "linewidth": 0}


def raster(experiment: Experiment, condition: str | None) -> Figure:
    """Draw a row for each session, with its bouts in the colours of their classes.

    The rows are gathered by condition and subject. Classes that occur at the same time get
    separate lanes within a row, so that no bout hides another.

    Args:
        condition: the sheet's column by which the rows are gathered, if there is one.
    """
    groups = _by_condition(experiment, condition)
    lanes = _lanes(experiment)
    lane_count = int(lanes.max()) + 1
    sessions = [session for members in groups.values() for session in members]
    # Each condition is set off by a line for its name.
    heading = max(1.0, len(sessions) / 80) * bool(condition)
    group_of = np.repeat(range(len(groups)), [len(members) for members in groups.values()])
    tops = np.arange(len(sessions)) + (group_of + 1) * heading
    height = min(max(ROW, 0.05 * lane_count) * (tops[-1] + 1), TALLEST)
    figure = Figure((WIDE, height + 0.8), layout="constrained")
    axes = figure.subplots()

    longest = max(max(session.extents[-1, 1] for session in sessions), 1)
    unit, unit_name = (3600, "h") if longest > 18000 else (60, "min") if longest > 600 else (1, "s")
    rows = list(zip(tops, sessions, strict=True))
    observed = [(top, session.observed / unit) for top, session in rows]
    unobserved = [(top, session.unobserved / unit) for top, session in rows]
    _bars(axes, observed, FILLED, NO_BOUT)
    _bars(axes, unobserved, FILLED, UNOBSERVED)
    keys = []
    for label, colour in enumerate(palette(len(experiment.classes))):
        lane = FILLED / lane_count
        bouts = [
            (top + lanes[label] * lane, _spans(session, label) / unit) for top, session in rows
        ]
        _bars(axes, bouts, lane, {"facecolor": colour, "linewidth": 0})
        keys.append(Patch(color=colour, label=shown(experiment.classes[label], 24)))
    keys.append(Patch(label="no bout", **NO_BOUT))
    if any(len(spans) for _, spans in unobserved):
        keys.append(Patch(label="not observed", **UNOBSERVED))

    if condition:
        for number, name in enumerate(groups):
            title = shown(f"{condition}: {name or '(none)'}", 90, 1)
            axes.text(0, tops[group_of == number][0] - 0.15, title, weight="bold", color=INK)
    if height / (tops[-1] + 1) >= LABELLED_ROW:
        axes.set_yticks(tops + FILLED / 2, _row_names(sessions))
    else:
        axes.set(yticks=[], ylabel=f"{len(sessions):,} sessions, in the order of the sheet")
    axes.set(xlim=(0, longest / unit), ylim=(tops[-1] + 1, -0.1))
    axes.set_xlabel(f"Time since the session began ({unit_name})")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    widest = max(len(line) for name in experiment.classes for line in shown(name, 24).splitlines())
    columns = min(len(keys), int((WIDE - 1) / (0.35 + 0.06 * widest)))
    figure.legend(handles=keys, loc="outside upper center", ncols=columns)
    return figure


def _by_condition(experiment: Experiment, condition: str | None) -> dict[str, list[Session]]:
    """Gather the sessions by their condition, and within it by their subject, in the sheet's order.

    A session whose condition changes is listed under all of its conditions, joined by "then".
    """
    groups: dict[str, dict[str, list[Session]]] = {}
    for session in experiment.sessions:
        values = (one.row.columns.get(condition or "", "") for one in session.recordings)
        name = " then ".join(dict.fromkeys(values))
        groups.setdefault(name, {}).setdefault(session.subject, []).append(session)
    return {
        name: [session for sessions in subjects.values() for session in sessions]
        for name, subjects in groups.items()
    }


def _row_names(sessions: list[Session]) -> list[str]:
    """Name each row by its subject, its session if any subject has several, and its actor."""
    has_repeats = len({session.subject for session in sessions}) < len(sessions)
    names = []
    for session in sessions:
        played = session.name if has_repeats and session.name != session.subject else ""
        actor = session.recordings[0].row.columns.get(ACTOR)
        names.append(": ".join(filter(None, [session.subject, played, actor])))
    return [name if len(name) <= 44 else f"{name[:16]}…{name[-27:]}" for name in names]


def _lanes(experiment: Experiment) -> np.ndarray:
    """Give each class the first lane, (classes,), that holds no class which it ever overlaps."""
    overlaps = np.zeros((len(experiment.classes),) * 2, bool)
    for session in experiment.sessions:
        label, start, end, _ = session.pieces
        for number in np.unique(label):
            # A bout overlaps one of this class unless as many of those ended as started before it.
            started = start[label == number].searchsorted(end)
            ended = end[label == number].searchsorted(start, "right")
            overlaps[number, label[started > ended]] = True
    lanes = np.zeros(len(overlaps), int)
    for number in range(1, len(lanes)):
        lanes[number] = min(set(range(number + 1)) - set(lanes[:number][overlaps[number, :number]]))
    return lanes


def _spans(session: Session, label: int) -> np.ndarray:
    """List the start and the end of each of a session's bouts of one class, as (bouts, 2)."""
    return np.column_stack([session.bouts.start, session.bouts.end])[session.bouts.label == label]


def _bars(axes: Axes, rows: list[tuple[float, np.ndarray]], height: float, style: dict) -> None:
    """Draw a bar for each (start, end) of some rows, each of which is given with its top edge.

    All bars form a single path, which is drawn much sooner than a patch for each bar.
    """
    spans = np.concatenate([spans for _, spans in rows])
    tops = np.repeat([top for top, _ in rows], [len(spans) for _, spans in rows])
    corners = np.stack([spans[:, [0, 1, 1, 0]], tops[:, None] + [0, 0, height, height]], axis=2)
    if len(corners):
        path = Path.make_compound_path_from_polys(corners)
        axes.add_artist(PathPatch(path, snap=False, in_layout=False, **style))
