"""Time a labelling session after each answer: python benchmarks/refitting.py [RECORDINGS].

The session has 10 hours of generated indexes, in that many recordings (by default 10), and 10
labelled minutes in scattered pieces. The indexes are random, with a faint bias in each of eight
classes, so that the detector needs a long context. No video is read, and nothing is being indexed.
"""

import resource
import sys
import time
from collections import defaultdict

import numpy as np

from actionwords.features.pieces import STEP
from actionwords.index.axes import SIZE
from actionwords.index.stored import Index
from actionwords.labelling import BLIND, Footage, Indexing, Label, Session
from actionwords.labelling.library import POSITIONS, Indexed
from actionwords.search.motion import MATCHED_AXES

HOURS, RATE, CLASSES, BOUT = 10, 30, 8, 120  # a bout lasts so many steps
PIECES, BLIND_PIECES, ANSWERS = 600, 100, 10


def generate(steps, rng):
    """Make an index, and the number of each step's class, where 0 is background."""
    truth = rng.integers(CLASSES + 1, size=steps // BOUT + 1).repeat(BOUT)[:steps]
    noise = rng.standard_normal((steps, SIZE), np.float32)
    vectors = np.float16(0.03 * (noise + np.eye(SIZE, dtype=np.float32)[truth]))
    views = {view: vectors.copy() for view in range(len(POSITIONS))}
    times, status = np.arange(steps * STEP + 1) / RATE, np.zeros(steps, np.uint8)
    return Index(times, status, vectors[:, :64].copy(), views), truth


def main(recordings=10):
    rng, truths = np.random.default_rng(0), {}

    def answer(piece, origin=""):
        number = truths[piece.footage][int((piece.start + piece.end) / 2 * RATE / STEP)]
        return Label(piece.footage, f"class {number}" if number else "", *piece[1:3], origin)

    with Session([]) as session:
        for number in range(recordings := int(recordings)):
            footage = Footage(f"{number}.mp4")
            index, truths[footage] = generate(HOURS * 3600 * RATE // STEP // recordings, rng)
            short = {0: np.float32(index.vectors[0][:, :MATCHED_AXES])}
            matching = Index(index.times, index.status, index.scenes, short)
            # This stands in for the background process.
            library = session._library
            library.progress = {**library.progress, footage: Indexing(footage, "waiting")}
            library._receive(Indexed(footage, (), index, matching, ()))
        session.wait()
        labels = [answer(piece) for piece in session.blind_pieces(PIECES)]
        labels += [answer(piece, BLIND) for piece in session.blind_pieces(BLIND_PIECES, labels)]
        seconds = defaultdict(list)

        def timed(task, work):
            started, used = time.perf_counter(), time.process_time()
            result = work()
            seconds[task].append((time.perf_counter() - started, time.process_time() - used))
            return result

        def refit_and_predict():
            version = session.status().version
            session.set_labels(labels)
            while session.status().version == version:
                time.sleep(0.01)
            assert session.prediction(labels[-1].footage).classes

        timed("a refit that also chooses the settings", refit_and_predict)
        session.wait()
        for _ in range(ANSWERS):
            [piece] = timed("the next piece, with its guess", lambda: session.next_pieces(1))
            labels.append(answer(piece))
            timed("a refit, and one recording's predictions", refit_and_predict)
            timed("then the queue's new ratings", session.wait)
            timed("the report, with 100 blind pieces", session.report)
        timed("more like this", lambda: session.like(*piece[:3]))
    print(f"{'seconds':45}   median  longest   median CPU")
    for task, times in sorted(seconds.items()):
        (median, cpu), longest = np.median(times, axis=0), max(times)[0]
        print(f"{task:45} {median:8.2f} {longest:8.2f} {cpu:12.2f}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:,.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
