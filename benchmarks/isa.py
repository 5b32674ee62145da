"""Measure how far ISA's optimiser stops from a solution, on the real inputs of both layers.

    python benchmarks/isa.py VOLUMES.npz

VOLUMES.npz comes from training_volumes.py. The reference starts from our filters and runs L-BFGS
on the whole sample. A gap is the share of the way from a random rotation's loss to the reference's
loss that our optimiser leaves to go. It is also given for volumes that neither was fitted on.
"""

import sys
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from training_volumes import draw_volumes

from actionwords import LOF, LOP
from actionwords.features.shard import Shard
from actionwords.learning.isa import ISA, loss

#: Training volumes and steps: the default steps, and a setting that is too small to converge.
SCALES = ((24_000, 1000), (6000, 300))
HELD_OUT, MOST_ITERATIONS = 6000, 400


def converged(inputs, start, group):
    """Minimise ISA's loss over the rotations of `start`.

    Returns:
        The filters, and how much the last quarter of the iterations still lowered the loss.
    """
    identity, losses = np.eye(len(start)), []

    def rotate(flat):
        """Apply Cayley's transform of the skew-symmetric part of a matrix to `start`."""
        square = flat.reshape(start.shape)
        inverse = np.linalg.inv(identity + square - square.T)
        return np.float32((2 * inverse - identity) @ start), inverse

    def loss_and_gradient(flat):
        filters, inverse = rotate(flat)
        value, by_response = loss(inputs @ filters.T, group)
        gradient = -2 * inverse.T @ (by_response.T @ inputs) @ start.T @ inverse.T
        return value, (gradient - gradient.T).ravel()

    result = minimize(
        loss_and_gradient,
        np.zeros(start.size),
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: losses.append(intermediate_result.fun),
        options={"maxiter": MOST_ITERATIONS, "ftol": 1e-8},
    )
    return rotate(result.x)[0], losses[3 * len(losses) // 4] - losses[-1]


def layer_inputs(kind, volumes, steps):
    """Fit a network, and return the whitened inputs that its two layers met."""
    with patch.object(ISA, "fit", autospec=True, side_effect=ISA.fit) as fit:
        kind(steps=steps).fit(volumes)
    return [call.args[1] for call in fit.call_args_list]


def measure(inputs, group, count, steps):
    """Describe the gap of one layer that is fitted on `count` of the inputs."""
    shuffled = np.random.default_rng(0).permutation(inputs)
    samples = {"training": shuffled[:-HELD_OUT][:count], "held-out": shuffled[-HELD_OUT:]}
    random, ours = (ISA(group, n).fit(samples["training"]).components_ for n in (0, steps))
    reference, late_gain = converged(samples["training"], ours, group)
    parts = [f"the reference gained {late_gain:.3f} in its last quarter"]
    for name, sample in samples.items():
        start, end, best = (loss(sample @ w.T, group)[0] for w in (random, ours, reference))
        gap = (end - best) / (start - best)
        parts.append(f"{name} loss {start:.2f} > {end:.2f} > {best:.2f}, gap {gap:.1%}")
    return "; ".join(parts)


def main(volumes_file):
    with Shard(volumes_file) as shard:
        for kind in (LOP, LOF):
            wanted = SCALES[0][0] + HELD_OUT
            volumes = draw_volumes(shard, kind.stream, wanted, np.random.default_rng(0))
            # Layer 1 has groups of one filter, and layer 2 has groups of two.
            for layer, inputs in enumerate(layer_inputs(kind, volumes, SCALES[0][1]), 1):
                for count, steps in SCALES:
                    setting = f"{kind.name}, layer {layer}, {count:,} volumes, {steps:,} steps"
                    print(f"{setting}: {measure(inputs, layer, count, steps)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
