"""Simulate a user who answers the queue of `actionwords label` from a table of true labels.

    python benchmarks/what_to_label.py curve suturing.csv curve.csv [--held-out B C] [--seeds 5]
    python benchmarks/what_to_label.py plot curve.csv docs/figures/what-to-label.png
    python benchmarks/what_to_label.py rare falls.csv [--seeds 20]

The table has the columns path, label, start, end and group, with times in seconds.

`curve` holds out each group in turn, labels pieces of the other groups' recordings, and scores the
model on the held-out group. Each half of the groups has its vocabulary fitted on the other half.
A piece counts with its whole length, whatever it shows.

`rare` counts the pieces that are answered until bouts of ten different groups have been seen.
"""

import argparse
import csv
from collections import defaultdict
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from actionwords.datasets.manifest import Video
from actionwords.detection.annotation import Annotation
from actionwords.errors import InputError
from actionwords.evaluation.metrics import METRICS
from actionwords.labelling import Footage, Label
from actionwords.labelling.model import Learner
from actionwords.labelling.pieces import PIECE_SECONDS, TOUCHING, random_spans, spans_by_footage
from actionwords.labelling.queue import Queue
from actionwords.labelling.worker import fit_indexer
from actionwords.search.motion import TRAJECTORIES
from actionwords.search.videos import Videos

MINUTES = 1, 2, 3, 5, 7, 10
SCORES = "frame_accuracy", "frame_f1", "bout_f1"
#: The app refits after every answer. To save time, `curve` refits only after this many pieces, or
#: after this share of the pieces so far if that is more.
FEWEST_BETWEEN_FITS, SHARE_BETWEEN_FITS = 10, 0.25
WANTED_GROUPS = 10


def read_table(table):
    """Return each recording's true bouts, as [label, start, end], and each recording's group."""
    bouts, groups = defaultdict(list), {}
    with open(table, newline="") as file:
        for row in csv.DictReader(file):
            groups[footage := Footage(str(Path(table).parent / row["path"]))] = row["group"]
            if row["label"]:
                bouts[footage].append([row["label"], float(row["start"]), float(row["end"])])
    return bouts, groups


def index_all(recordings, for_vocabulary):
    """Index recordings as the app does, with a vocabulary from some of them."""
    videos = Videos(recordings)
    return dict(videos.work_on_all(TRAJECTORIES, fit_indexer(videos, for_vocabulary).index))


def answer(bouts, footage, start, end):
    """Label a piece from the true bouts, which are cut to the piece."""
    inside = [(name, max(a, start), min(b, end)) for name, a, b in bouts[footage]]
    found = [Label(footage, *bout) for bout in inside if bout[2] - bout[1] > TOUCHING]
    return [Label(footage, "", start, end), *found]


class User:
    """Labels pieces of a pool of recordings, which the queue chooses or which are random."""

    def __init__(self, bouts, pool, strategy, rng):
        self.bouts, self.pool, self.strategy, self.rng = bouts, pool, strategy, rng
        self.labels, self.pieces, self.seconds, self.model = [], 0, 0, None
        self.learner, self.queue = Learner(), Queue(pool, rng=rng)

    def label(self, count):
        """Answer the next pieces."""
        if self.strategy == "queue":
            pieces = self.queue.propose(self.labels, (), count, self.rng)
        else:
            lengths = {footage: index.edges[-1] for footage, index in self.pool.items()}
            taken = spans_by_footage(self.labels)
            pieces = random_spans(lengths, self.pool, taken, count, self.rng)
        if not pieces:
            raise SystemExit("The recordings have too little time for this simulation.")
        self.labels += [label for piece in pieces for label in answer(self.bouts, *piece[:3])]
        self.pieces += len(pieces)
        self.seconds += sum(piece[2] - piece[1] for piece in pieces)

    def refit(self):
        """Fit the model, if the labels suffice, and let it rate the pieces."""
        with suppress(InputError):
            self.model = self.learner.fit(self.labels, self.pool)
        if self.strategy == "queue":
            self.queue = Queue(self.pool, self.model, self.labels, self.rng, self.queue)

    def label_until(self, seconds):
        """Answer pieces until so many seconds are labelled, to the nearest piece, and refit."""
        while (left := round((seconds - self.seconds) / PIECE_SECONDS)) > 0:
            between = max(FEWEST_BETWEEN_FITS, int(SHARE_BETWEEN_FITS * self.pieces))
            self.label(min(left, between))
            if self.strategy == "queue":
                self.refit()
        if self.strategy != "queue":
            self.refit()


def scores(model, bouts, indexes):
    """Score a model on whole recordings. A class that it does not know counts as missed."""
    classes, tallies = sorted({bout[0] for rows in bouts.values() for bout in rows}), []
    for footage, index in indexes.items():
        _, detected = model.detector.detect(index)
        detected[:, 0] = [classes.index(model.classes[int(number)]) for number in detected[:, 0]]
        truth = Annotation(Video("", "", [], bouts=bouts[footage]), classes, False, index)
        tallies.append(truth.tallies(detected))
    return [METRICS[name](np.array(tallies), None).item() for name in SCORES]


def curve(table, output, held_out, seeds, strategies):
    """Write a row of scores for each held-out group, strategy, seed and labelled time."""
    bouts, groups = read_table(table)
    names = sorted(set(groups.values()))
    halves = names[: len(names) // 2], names[len(names) // 2 :]
    with open(output, "w", newline="", buffering=1) as file:
        writer = csv.writer(file)
        writer.writerow(["group", "recordings", "strategy", "seed", "minutes", "pieces", *SCORES])
        for half in halves:
            if tested := [name for name in half if name in (held_out or names)]:
                indexes = index_all(groups, [key for key in groups if groups[key] not in half])
            for name in tested:
                pool = {key: index for key, index in indexes.items() if groups[key] != name}
                test = {key: index for key, index in indexes.items() if groups[key] == name}
                for strategy, seed in product(strategies, range(seeds)):
                    user = User(
                        bouts, pool, strategy, np.random.default_rng([seed, names.index(name)])
                    )
                    for minutes in MINUTES:
                        user.label_until(60 * minutes)
                        row = [name, len(test), strategy, seed, minutes, user.pieces]
                        writer.writerow([*row, *np.round(scores(user.model, bouts, test), 2)])


def by_seed(rows, strategy, score):
    """Average a score over the held-out recordings, giving (seeds, labelled times)."""
    cells = defaultdict(list)
    for row in rows:
        if row["strategy"] == strategy:
            cells[row["seed"], int(row["minutes"])] += [float(row[score])] * int(row["recordings"])
    seeds = sorted({seed for seed, _ in cells})
    return np.array([[np.mean(cells[seed, minutes]) for minutes in MINUTES] for seed in seeds])


def plot(results, figure):
    """Print the means over all groups and over each half of them, and draw the first."""
    with open(results, newline="") as file:
        rows = list(csv.DictReader(file))
    names = sorted({row["group"] for row in rows})
    strategies = list(dict.fromkeys(row["strategy"] for row in rows))
    print(f"{'minutes':38}", *(f"{minutes:10}" for minutes in MINUTES))
    for part in names, names[: len(names) // 2], names[len(names) // 2 :]:
        for score, strategy in product(SCORES, strategies):
            values = by_seed([row for row in rows if row["group"] in part], strategy, score)
            cells = (
                f"{mean:4.1f} ({sd:3.1f})"
                for mean, sd in zip(values.mean(0), values.std(0, ddof=1), strict=True)
            )
            print(f"{part[0]} to {part[-1]:6} {score:16} {strategy:9}", *cells)
    axes = Figure(figsize=(6.4, 3.8), layout="constrained").subplots()
    for strategy in strategies:
        values = by_seed(rows, strategy, SCORES[0])
        name = {"queue": "pieces from the queue", "random": "random pieces"}[strategy]
        [line] = axes.plot(MINUTES, values.mean(axis=0), "o-", label=name)
        axes.fill_between(
            MINUTES, values.min(axis=0), values.max(axis=0), color=line.get_color(), alpha=0.2, lw=0
        )
    axes.set(
        xlabel="Labelled minutes (60 pieces each)", ylabel="Frames right in held-out subjects (%)"
    )
    axes.set(xticks=MINUTES, xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    axes.figure.savefig(figure, dpi=130)


def rare(table, seeds):
    """Print how many pieces each strategy needs to see bouts of `WANTED_GROUPS` groups."""
    bouts, groups = read_table(table)
    pool = index_all(groups, groups)
    for strategy in "queue", "random":
        needed = []
        for seed in range(seeds):
            user = User(bouts, pool, strategy, np.random.default_rng(seed))
            while len({groups[row.footage] for row in user.labels if row.name}) < WANTED_GROUPS:
                user.label(1)
                if strategy == "queue":
                    user.refit()
            needed.append(user.pieces)
        print(
            f"{strategy}: {np.mean(needed):.1f} pieces on average, {min(needed)} to {max(needed)}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=["curve", "plot", "rare"])
    parser.add_argument("table")
    parser.add_argument("output", nargs="?")
    parser.add_argument("--held-out", nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--strategies", nargs="+", default=["queue", "random"])
    given = parser.parse_args()
    if given.task == "curve":
        curve(given.table, given.output, given.held_out, given.seeds, given.strategies)
    elif given.task == "plot":
        plot(given.table, given.output)
    else:
        rare(given.table, given.seeds)


if __name__ == "__main__":
    main()
