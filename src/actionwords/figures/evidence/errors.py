"""The misses and false alarms of a detector in long recordings, with the worst ones first."""

import numpy as np
import pandas as pd

from actionwords.detection.bouts import intersection, matches, time_within
from actionwords.figures.results import Data

MISS, FALSE_ALARM = "miss", "false alarm"
WORST = 6  # the number of errors of each kind that a report shows
COLUMNS = ["kind", "class", "number", "start", "end", "seconds", "first", "last", "instead"]


def errors(data: Data, cell: str) -> pd.DataFrame:
    """List the annotated bouts that an experiment missed, and its false alarms, the longest first.

    Args:
        cell: the name of the experiment. Its first seed is used.

    Returns:
        A table with a row for each annotated or detected bout that has no match on the other side.
        `number` is the recording's place in the data set. `seconds` is the bout's known time in
        which the other side lacks its class, and `first` and `last` bound the longest such stretch.
        `instead` is the class that the other side gives to at least half of that stretch, or "". A
        bout that lies wholly within the other side's bouts is left out, since it is only cut
        differently.
    """
    manifest, outcome, rows = data.manifest, data.cells[cell], []
    for i in np.concatenate(manifest.splits):
        pairs = [outcome.bouts(0, i, j) for j in range(len(manifest.classes))]
        annotated, detected = [true for true, _ in pairs], [found[:, :2] for _, found in pairs]
        known = outcome.known_time(i)
        for j, name in enumerate(manifest.classes):
            partner = matches(annotated[j], detected[j])
            unmatched = np.delete(detected[j], partner[partner >= 0], axis=0)
            for kind, bouts, other_side in (
                (MISS, annotated[j][partner < 0], detected),
                (FALSE_ALARM, unmatched, annotated),
            ):
                between = np.concatenate([[0], other_side[j].ravel(), [np.inf]]).reshape(-1, 2)
                lacking = intersection(known, between)
                for bout in bouts:
                    wrong = intersection(bout[None], lacking)
                    if (seconds := np.diff(wrong).sum()) > 0:
                        longest = wrong[[np.diff(wrong).argmax()]]
                        shares = [time_within(other, longest)[0] for other in other_side]
                        is_clear = 2 * max(shares) >= np.diff(longest).item()
                        instead = manifest.classes[np.argmax(shares)] if is_clear else ""
                        rows.append([kind, name, i, *bout, seconds, *longest[0], instead])
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("seconds", ascending=False, kind="stable")


def worst(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Choose the errors of one kind to show, from the table that `errors` makes.

    The longest error of each recording comes before any recording's second longest, so that one bad
    recording does not fill the list.
    """
    rows = table[table["kind"] == kind]
    return rows.iloc[np.argsort(rows.groupby("number").cumcount(), kind="stable")[:WORST]]
