"""Writing the tables and the plots of a summary into an output folder."""

import io
from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from actionwords.commands.detecting.own_files import OwnFiles
from actionwords.commands.summarising.by_condition import MEASURES, by_condition, over_time
from actionwords.commands.summarising.raster import raster
from actionwords.datasets.own.columns import plain
from actionwords.errors import require
from actionwords.figures.style import DPI
from actionwords.summary.measures import bouts_table, summary_table, transitions_table
from actionwords.summary.sessions import Experiment
from actionwords.support.spreadsheet import spreadsheet

SUMMARY, TRANSITIONS, SESSION_BOUTS = "summary.csv", "transitions.csv", "session_bouts.csv"
PLOTS = "plots"
PLOT_NAMES = ("raster", *MEASURES, "over_time")
#: Without a column `condition`, the plots compare the first of these columns that the sheet has.
LIKE_CONDITION = ("condition", "treatment", "group", "genotype")
MOST_CONDITIONS = 12  # another column with more values, such as dates, is not compared unasked


def column_called(name: str, columns: Sequence[str]) -> str:
    """Find the sheet's column that the option --by names, whatever the case of its letters."""
    if name not in columns:
        name = next((column for column in columns if plain(column) == plain(name)), name)
    require(name, columns, "column of the sheet to compare by")
    return name


def _usual_column(experiment: Experiment) -> str | None:
    """Choose the sheet's column whose values the plots compare, if the user has named none."""
    by_words = {plain(name): name for name in experiment.columns}
    rows = [recording.row for session in experiment.sessions for recording in session.recordings]
    usual = (by_words[name] for name in LIKE_CONDITION if name in by_words)
    others = (
        name
        for name in experiment.columns
        if len({row.columns.get(name) for row in rows}) <= MOST_CONDITIONS
    )
    return next(usual, None) or next(others, None)


def write_summary(
    files: OwnFiles, experiment: Experiment, bin_seconds: float | None, by: str | None, pdf: bool
) -> None:
    """Write the tables and the plots of a summary, and print where they are.

    Args:
        by: the sheet's column whose values the plots compare, if the user chose one.
        pdf: whether each plot is saved as PDF too, beside its PNG.
    """
    condition = column_called(by, experiment.columns) if by else _usual_column(experiment)
    tables = {
        SUMMARY: summary_table(experiment, bin_seconds),
        TRANSITIONS: transitions_table(experiment),
        SESSION_BOUTS: bouts_table(experiment),
    }
    delete_summary(files)
    written = {name: files.write(name, _as_bytes(table)) for name, table in tables.items()}
    print(f"Summary: {written[SUMMARY]}, with {TRANSITIONS} and {SESSION_BOUTS} beside it.")
    for name, figure in _plots(experiment, bin_seconds, condition).items():
        for kind in ("png", "pdf") if pdf else ("png",):
            files.write(f"{PLOTS}/{name}.{kind}", _saved(figure, kind))
    print(f"Plots{f' by {condition}' if condition else ''}: {files.folder / PLOTS}")


def delete_summary(files: OwnFiles) -> None:
    """Delete the files of an earlier summary, except those that the user has changed."""
    plots = [f"{PLOTS}/{name}.{kind}" for name in PLOT_NAMES for kind in ("png", "pdf")]
    for name in (SUMMARY, TRANSITIONS, SESSION_BOUTS, *plots):
        files.delete(name)


def _plots(
    experiment: Experiment, bin_seconds: float | None, condition: str | None
) -> dict[str, Figure]:
    """Draw the plots of a summary, and return them by the names of their files."""
    # A plot has one point for each subject and condition, whatever else the sheet tells apart.
    columns = [condition] if condition else []
    whole = summary_table(experiment, None, columns)
    figures = {"raster": raster(experiment, condition)}
    figures |= {measure: by_condition(whole, measure, condition) for measure in MEASURES}
    if bin_seconds:
        figures["over_time"] = over_time(summary_table(experiment, bin_seconds, columns), condition)
    return figures


def _as_bytes(table: pd.DataFrame) -> bytes:
    """Format a table as CSV, with any text that a spreadsheet would run as a formula escaped."""
    table = table.rename(columns=spreadsheet)
    for name in table.select_dtypes(exclude="number"):
        # The long tables repeat a few names, so each name is escaped only once.
        table[name] = table[name].map({text: spreadsheet(text) for text in table[name].unique()})
    return str(table.to_csv(index=False, lineterminator="\n")).encode(errors="backslashreplace")


def _saved(figure: Figure, kind: str) -> bytes:
    metadata = {"CreationDate": None} if kind == "pdf" else None  # equal plots give equal files
    figure.savefig(image := io.BytesIO(), format=kind, dpi=DPI, metadata=metadata)
    return image.getvalue()
