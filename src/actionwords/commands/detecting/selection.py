"""Choosing the sessions that `detect` works on, from the videos named and from the sheet."""

import os
from collections.abc import Collection
from pathlib import Path

from actionwords.commands.common import note
from actionwords.commands.detecting.folder import OutputFolder
from actionwords.datasets.sheet import Sheet, SheetRow, sessions_of
from actionwords.errors import InputError
from actionwords.support.paths import location
from actionwords.support.wording import counted, first_few


def check_sheet(sheet: Sheet, videos: Collection[Path], output: Path) -> None:
    """Refuse a sheet that leaves out a named video, or lacks a file, before the folder is made."""
    if not output.exists():  # otherwise the folder may hold the results of a video that is gone
        sheet.require_files()
    sheet.refuse_left_out(sorted(map(str, set(videos) - {row.path for row in sheet.rows})))
    for notice in sheet.notices:
        note(f"Note: {notice}")


def chosen_sessions(
    videos: Collection[Path], sheet: Sheet | None, folder: OutputFolder, fps: float | None
) -> list[list[SheetRow]]:
    """List the sessions that must have results when the command ends.

    Without a sheet, each named video is a session. With a sheet, these are the sessions of the
    named videos and of those that the folder knows, since the sheet may have changed for them.
    """
    if not sheet:
        if folder.has_sheet:
            raise InputError(
                f"The results in {folder.path} were made with a sheet, and its subjects, sessions "
                "and regions would be lost. Give --sheet again, or name a new folder with -o."
            )
        return [[SheetRow(video)] for video in videos]
    sessions = sessions_of(sheet.rows)
    finished = [session for session in sessions if folder.finished(session, fps)]
    sheet.require_files(exempt={row.place for session in finished for row in session})
    known = {video for video, _ in folder.records}
    unlisted = known - {row.path for row in sheet.rows}
    sheet.refuse_left_out(
        sorted(str(video) for video in unlisted if video.exists()),
        f"{folder.path} holds results of them. Add a row for each, or name a new folder with -o.",
    )
    wanted = {*videos, *known, *(location(folder.path / path) for path in folder.unfinished)}
    while True:  # a session brings in its other files, and they bring in their other regions
        chosen = [session for session in sessions if any(row.path in wanted for row in session)]
        if (needed := {row.path for session in chosen for row in session}) <= wanted:
            break
        wanted |= needed
    if others := sorted(
        {os.path.relpath(row.path) for row in sheet.rows if row.path not in wanted}
    ):
        note(
            f"Note: the results leave out {counted(len(others), 'video')} of the sheet that the "
            f"command does not name: {first_few(others, 3)}."
        )
    return chosen
