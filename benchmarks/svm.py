"""One-vs-rest SVMs against LinearSVC, on synthetic vectors: python benchmarks/svm.py.

LinearSVC needs about 15 GB. It is timed on a few classes, and that time is scaled up.
"""

import numpy as np
from generated import CLASSES, causes, vectors
from sklearn.svm import LinearSVC
from timing import cpu_seconds

from actionwords import OneVsRest

TRAINING, TEST, SIZE, TIMED = 9537, 1010, 50_000, 5


def main():
    rng = np.random.default_rng(0)
    labels, factors = causes(TRAINING + TEST, rng)
    x, unseen = np.split(np.concatenate(list(vectors(factors, SIZE, rng))), [TRAINING])
    truth = labels[:TRAINING, None] == np.arange(CLASSES)

    ours, grams = OneVsRest(100, "precomputed"), []
    product = cpu_seconds(lambda: grams.append(x @ x.T))
    solver = cpu_seconds(lambda: ours.fit(grams.pop(), truth))
    scores = unseen @ (x.T @ ours.dual_coef_.astype(np.float32)) + ours.intercept_

    peers = [LinearSVC(C=100, loss="hinge", tol=1e-3, random_state=0) for _ in range(TIMED)]
    each = np.mean([cpu_seconds(peer.fit, x, truth[:, j]) for j, peer in enumerate(peers)])
    # One call would convert its input only once for all classes.
    setup = cpu_seconds(LinearSVC(tol=1e9, loss="hinge").fit, x, truth[:, 0])
    peer = setup + CLASSES * (each - setup)
    theirs = np.column_stack([peer.decision_function(unseen) for peer in peers])
    print(
        f"Gram matrix {product:.0f} s, SVMs {solver:.0f} s; LinearSVC {each:.1f} s a class, "
        f"{setup:.1f} s of it for setting up: {peer / (product + solver):.1f} times faster\n"
        f"Same decisions: {np.mean((scores[:, :TIMED] > 0) == (theirs > 0)):.2%}; scores differ "
        f"by at most {abs(scores[:, :TIMED] - theirs).max():.3f}\n"
        f"Accuracy {np.mean(scores.argmax(axis=1) == labels[TRAINING:]):.1%}; support vectors "
        f"{np.mean(ours.dual_coef_ != 0):.0%}"
    )


if __name__ == "__main__":
    main()
