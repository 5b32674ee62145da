"""Our own drawings of Figures 1 to 3 of Peng et al. 2014, whose examples run the real encoders."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from actionwords.datasets.synthetic.figure import Figure as Performer
from actionwords.encoding.block import Block
from actionwords.encoding.codebook import Codebook, fit_codebook
from actionwords.encoding.encoder import accumulate
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.encoding.voting import GSC, SA, SC, VQ, SAk
from actionwords.figures.diagram import arrow, box
from actionwords.figures.results import Results
from actionwords.figures.style import (
    BLUE,
    ENCODER_STYLES,
    FAINT,
    INK,
    PALE,
    RED,
    YELLOW,
    Files,
    figure_files,
    panels,
)


def pipeline(results: Results) -> Files:
    """Draw Figure 1 of Peng et al. 2014, which shows the five steps of a bag of visual words."""
    rng = np.random.default_rng(1)
    centres = rng.normal(size=(6, 2))
    raw = (
        (centres.repeat(50, axis=0) + 0.3 * rng.normal(size=(300, 2))) @ [[2, 1.3], [0.2, 0.7]]
    ).astype(np.float32)
    whitened = Projection.fit(raw, 2)(raw)
    codebook = fit_codebook("kmeans", whitened, 6, 0)
    video = whitened[rng.choice(300, 24, replace=False, p=np.linspace(0, 2 / 300, 300))]
    [pooled] = accumulate([VQ()], codebook, [video])

    figure, axes = panels(2, 3, 2.75)
    steps = (
        "1. Extract\nlocal features",
        "2. PCA and\nwhitening",
        "3. Learn a\ncodebook",
        "4. Encode each\ndescriptor",
        "5. Pool and\nnormalise",
        "Then classify:\nlinear SVM",
    )
    for panel, step in zip(axes.flat, steps, strict=True):
        panel.set(title=step, xticks=[], yticks=[], box_aspect=1)
    features, whiten, learn, encode, pool, classify = axes.flat
    _trajectories(features, rng)
    whiten.scatter(*(raw - raw.mean(axis=0)).T, 1, FAINT, linewidths=0)
    for panel in (whiten, learn):
        panel.scatter(*whitened.T, 1, BLUE, linewidths=0)
    for point, word in zip(video, Block(video, codebook).nearest(1)[:, 0], strict=True):
        encode.plot(*np.c_[point, codebook.words[word]], color=BLUE, lw=0.5, marker="o", ms=1.2)
    for panel in (learn, encode):
        panel.scatter(*codebook.words.T, 14, RED, marker="D", zorder=3, linewidths=0)
    for panel in (whiten, learn, encode):
        panel.set_xlabel("descriptor space")
    pool.bar(range(6), Normalisation()(pooled["sum"][None])[0], color=RED)
    pool.set(xlabel="word", ylabel="weight")
    for side, colour, marker in ((-1, BLUE, "o"), (1, YELLOW, "s")):
        classify.scatter(
            *(side * 0.9 + 0.45 * rng.normal(size=(2, 12))), 6, colour, marker=marker, linewidths=0
        )
    classify.plot([-1.8, 1.8], [1.8, -1.8], color=INK)
    classify.set_xlabel("video space")
    text = (
        "The five steps of a bag of visual words. Steps 2 to 5 run our code on synthetic "
        "descriptors of two values (grey: before whitening; diamonds: words). The first and the "
        "last panel are sketches."
    )
    return figure_files(results, text, figure, synthetic=True)


def _trajectories(panel: Axes, rng: np.random.Generator) -> None:
    """Sketch a stick figure with the trajectories of its joints, to illustrate local features."""
    poses = Performer(1, 1 / 30, 1, np.zeros((3, 3))).perform(["wave", "kick"], 12, rng)
    for limb in ([0, 1], [1, 3, 4], [1, 5, 6], [0, 7, 8], [0, 9, 10]):
        panel.plot(*poses[-1, limb].T, color=FAINT, lw=2.5, solid_capstyle="round")
    panel.plot(*poses[-1, 2], "o", color=FAINT, ms=7)
    for joint in range(3, 11):
        panel.plot(*poses[:, joint].T, color=BLUE, lw=0.7, marker="o", ms=1.8, markevery=[-1])
    panel.set(xlim=(-0.65, 0.65), ylim=(0.6, -0.7), xlabel="video frame")


def votes(results: Results) -> Files:
    """Draw Figure 2 of Peng et al. 2014, which shows how five encoders encode one descriptor.

    An encoder's votes are the weights that it gives to the words of the codebook.
    """
    words = np.array(
        [[0.35, 0.3], [-0.65, 0.35], [0.15, -0.85], [1.05, -0.35], [-0.95, -0.7], [-0.1, 1.25]],
        np.float32,
    )
    block = Block(np.zeros((1, 2)), Codebook(words))
    figure, axes = panels(2, 3, 2.75, sharex=True, sharey=True)
    rows = []
    for encoder, panel in zip(
        (VQ(), SA(), SAk(k=3), SC(k=3), GSC(groups=3)), axes.flat, strict=False
    ):
        code, colour = encoder.statistics(block)["sum"][:, 0], ENCODER_STYLES[encoder.name][0]
        for word, vote in zip(words, code, strict=True):
            rows.append([encoder.name, *word, vote])
            if vote:
                panel.plot(*np.c_[[0, 0], word], color=colour, lw=0.3 + 2.2 * vote / code.sum())
                panel.annotate(
                    f"{vote:.2f}",
                    word,
                    (0, 7.5 * np.sign(word[1])),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    size=6,
                )
        word_markers = panel.scatter(*words.T, 12, FAINT, marker="D", zorder=3, linewidths=0)
        [descriptor_marker] = panel.plot(0, 0, "o", color=INK, mfc="white", ms=4, zorder=4)
        panel.set(
            title=encoder.title,
            xlim=(-1.5, 1.6),
            ylim=(-1.5, 1.8),
            aspect="equal",
            xticks=[-1, 0, 1],
            yticks=[-1, 0, 1],
        )
    axes[1, 2].set_axis_off()
    axes[1, 2].legend([descriptor_marker, word_markers], ["descriptor", "word"], loc="center")
    figure.supxlabel("first value", size=7)
    figure.supylabel("second value", size=7)
    text = (
        "The votes that our encoders cast for one descriptor among six words, in a made-up example "
        "of two dimensions. A line's width is its share of the votes. Beta is 1; k and M are 3."
    )
    return figure_files(
        results,
        text,
        figure,
        pd.DataFrame(rows, columns=["encoder", "word_x", "word_y", "vote"]),
        synthetic=True,
    )


def levels_of_fusion(results: Results) -> Files:
    """Draw Figure 3 of Peng et al. 2014, which shows where descriptor types can be combined.

    HOG and HOF can be fused before encoding, after encoding, or as classifier scores.
    """
    both = ["HOG", "HOF"]
    flows = {
        "Descriptor level": [both, ["join"], ["encode"], ["SVM"]],
        "Representation level": [both, ["encode"] * 2, ["join"], ["SVM"]],
        "Score level": [both, ["encode"] * 2, ["SVM"] * 2, ["mean"]],
        "Hybrid representation": [both, ["FV", "SVC-k"] * 2, ["join"], ["SVM"]],
    }
    tints = {"HOG": BLUE, "HOF": BLUE, "join": YELLOW, "mean": YELLOW}
    heights = [max(map(len, columns)) for columns in flows.values()]
    figure, axes = panels(len(flows), 1, 3.1, height_ratios=heights)
    for (name, columns), height, panel in zip(flows.items(), heights, axes.flat, strict=True):
        levels = [(np.arange(len(labels)) + 0.5) * height / len(labels) for labels in columns]
        for i, (labels, ys) in enumerate(zip(columns, levels, strict=True)):
            for label, y in zip(labels, ys, strict=True):
                box(
                    panel,
                    (4 * i, y),
                    (2.4, 0.76),
                    label,
                    to_rgba(tints[label], 0.4) if label in tints else PALE,
                )
        for i, (starts, ends) in enumerate(pairwise(levels)):
            for j in range(n := max(len(starts), len(ends))):
                arrow(
                    panel,
                    (4 * i + 1.2, starts[j * len(starts) // n]),
                    (4 * i + 2.8, ends[j * len(ends) // n]),
                )
        panel.set(xlim=(-1.3, 13.3), ylim=(height, 0))
        panel.set_title(name, loc="left", weight="bold")
        panel.set_axis_off()
    text = (
        "Where two descriptors can be fused (yellow). To encode is to apply PCA, a codebook, "
        "pooling and normalisation. The hybrid joins two encoders' vectors for each descriptor."
    )
    return figure_files(results, text, figure)
