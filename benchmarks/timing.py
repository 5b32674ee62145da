"""CPU time on one thread."""

import time

import cv2
from threadpoolctl import threadpool_limits


def cpu_seconds(function, *arguments, repeats=1):
    """The least of some runs."""
    cv2.setNumThreads(1)
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            function(*arguments)
            times.append(time.process_time() - start)
    return min(times)


def in_turns(*functions, repeats=5):
    """Each function's least time. They take turns, so that a slow spell hits all alike."""
    rounds = [[cpu_seconds(function) for function in functions] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]
