"""Applying both ConvISA networks, against their bare matrix products: python benchmarks/convisa.py.

Time does not depend on the values, so the volumes are synthetic.
"""

import numpy as np
from timing import cpu_seconds

from actionwords.learning.convisa import LOF, LOP
from actionwords.learning.described import BATCH


def products(pairs):
    for left, right in pairs:
        left @ right


def main():
    rng = np.random.default_rng(0)
    ours = bare = 0
    for network, channels in ((LOP(steps=1), 1), (LOF(steps=1), 2)):
        volumes = rng.random((2 * BATCH, channels, 15, 32, 32), np.float32)
        network.fit(volumes)
        weights = network.filters_.reshape(-1, 300), network.whitening_, network.rotation_
        rows = (12 * BATCH, BATCH, BATCH)
        pairs = [
            (rng.random((n, len(w)), np.float32), w) for n, w in zip(rows, weights, strict=True)
        ]
        ours += cpu_seconds(network.transform, volumes[:BATCH], repeats=9)
        bare += cpu_seconds(products, pairs, repeats=9)
    print(
        f"{1e6 * ours / BATCH:.0f} microseconds a trajectory, {ours / bare:.2f} times the bare "
        "products"
    )


if __name__ == "__main__":
    main()
