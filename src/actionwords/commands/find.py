"""The command `actionwords find`, which searches videos without a model or labels."""

import sys
from collections.abc import Sequence

from actionwords.commands.common import Meter, note, output_table, video_warnings, within_folders
from actionwords.errors import InputError
from actionwords.search.example import MotionSearch, check_example
from actionwords.search.text import TextSearch
from actionwords.search.videos import Footage, Hit, Videos
from actionwords.support.spreadsheet import spreadsheet
from actionwords.support.wording import counted

ON_SCREEN = 20  # more rows than this would scroll the best hits out of a terminal


def find(videos: Sequence[str], like: tuple[str, float, float] | None, text: str | None) -> None:
    """Print the matching spans as CSV, the best first, with the columns path,start,end,score.

    A file that cannot be read does not stop the others, but the command then ends with an error.

    Args:
        like: an example's video, and its start and end in seconds.
        text: the words to search for, if no example is given.
    """
    searched = Videos(
        within_folders(videos, False),
        lambda footage: Meter(footage.path),
        lambda error: note(f"Error: {error}"),
    )
    total = len(searched.readable)
    with video_warnings():
        if like:
            example, start, end = Footage(like[0]), *like[1:]
            check_example(example, start)
            hits = MotionSearch(searched).like(example, start, end)
        else:
            hits = TextSearch(searched).described_by(text or "")
    _print(hits)
    if searched.failed:
        raise InputError(f"{len(searched.failed)} of {counted(total, 'file')} could not be used.")


def _print(hits: Sequence[Hit]) -> None:
    """Print all hits to a file or a pipe, and only the best ones to a terminal."""
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)  # erases the line of progress
    shown = hits[:ON_SCREEN] if sys.stdout.isatty() else hits
    output_table(["path", "start", "end", "score"]).writerows(
        [spreadsheet(footage.path), f"{start:.3f}", f"{end:.3f}", f"{score:.4f}"]
        for footage, start, end, score in shown
    )
    sys.stdout.flush()
    if len(shown) < len(hits):
        note(f"These are the best {len(shown)} of {len(hits):,} hits. Add `> hits.csv` for all.")
    elif not hits:
        note("There are no hits, because the videos have too little observed time to search.")
