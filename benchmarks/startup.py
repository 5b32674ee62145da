"""What `predict` spends apart from its clips: python benchmarks/startup.py MODEL CLIP [SRC].

That is its time for one clip, less what each further clip adds. SRC is the folder src/ of another
checkout, which takes turns with this one.
"""

import os
import sys
import time

from jobs import measure

MANY, REPEATS = 3, 5


def elapsed(model, clips, source):
    environment = {**os.environ, "PYTHONPATH": source} if source else None
    start = time.perf_counter()
    with open(os.devnull, "w") as nowhere:
        command = [sys.executable, "-m", "actionwords", "predict", model, *clips]
        measure(command, stdout=nowhere, env=environment)
    return time.perf_counter() - start


def main(model, clip, *others):
    runs = [(source, count) for source in ("", *others) for count in (1, MANY)]
    rounds = [[elapsed(model, [clip] * n, source) for source, n in runs] for _ in range(REPEATS)]
    least = dict(zip(runs, map(min, zip(*rounds, strict=True)), strict=True))
    for source in ("", *others):
        each = (least[source, MANY] - least[source, 1]) / (MANY - 1)
        start = least[source, 1] - each
        print(f"{source or 'this checkout'}: {start:.2f} s once, and {each:.2f} s for each clip")


if __name__ == "__main__":
    main(*sys.argv[1:])
