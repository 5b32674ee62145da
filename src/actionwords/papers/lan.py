"""The recipes (all settings of one experiment) for the tables and figures of Lan et al. 2015."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from actionwords.papers.target import DRAWING, PLOT, TABLE, Cells, Options, Target
from actionwords.recipes.recipe import Recipe

#: The paper's four data sets, and the two on which it studies the networks' settings.
ALL, HARDEST = ("hmdb51", "hollywood2", "ucf101", "ucf50"), ("hmdb51", "hollywood2")
HAND_CRAFTED = ("shape", "hog", "hof", "mbhx", "mbhy")
#: The descriptors in each row of Table 1. The paper calls the last row Hybrid. We avoid that name,
#: because Peng et al. use it for a different method.
ROWS = {
    "traj": ("shape",),
    "hog": ("hog",),
    "lop": ("lop",),
    "hof": ("hof",),
    "mbh": ("mbhx", "mbhy"),
    "lof": ("lof",),
    "hand-crafted": HAND_CRAFTED,
    "traj+learned": ("shape", "lop", "lof"),
    "all-descriptors": (*HAND_CRAFTED, "lop", "lof"),
}
NETWORK = {"training_volumes": 200_000, "width": 300, "size": 200, "steps": 1000}
SIZES = {"super_words": 256, **NETWORK}
#: Strides and receptive fields are pairs of pixels and frames.
STRIDES = [list(pair) for pair in product((4, 8, 16), (2, 5))]
FIELDS = [list(pair) for pair in product((8, 16, 24), (5, 10))]
DEFAULT_FIELD = [16, 5]


def _row(row: str, options: Options, **network: Any) -> Recipe:
    """Build the settings of the experiment in one row of Table 1 of Lan et al. 2015.

    Each row uses one set of descriptors. LOP and LOF are the descriptors that ConvISA networks
    learn from pixels and from optical flow.

    Args:
        network: settings that override those of the ConvISA networks behind the learned descriptors
            LOP and LOF.
    """
    recipe = Recipe(descriptors=ROWS[row], words=options.get("super_words"))
    if {"lop", "lof"}.isdisjoint(recipe.descriptors):
        return recipe
    network = {
        name: options[name] for name in ("width", "size", "steps") if name in options
    } | network
    return recipe.but(descriptor_options=network, training_volumes=options["training_volumes"])


def _descriptors(options: Options) -> Cells:
    """Define the experiments of Table 1 of Lan et al. 2015, one for each set of descriptors."""
    return {row: _row(row, options) for row in ROWS}


def _enhancements(options: Options) -> Cells:
    """Define the experiments of Table 2 of Lan et al. 2015, with and without xyt and MIFS.

    The xyt extension appends each feature's position. Multi-skip feature stacking (MIFS) adds the
    features of the video played at higher speeds. If the number of descriptors for each video is
    limited, all four experiments encode equally many, so that MIFS does not gain merely by having
    more.
    """
    plain = _row("all-descriptors", options)
    return {
        "neither": plain,
        "xyt": plain.but(xyt=True),
        "mifs": plain.but(mifs="matched"),
        "combined": plain.but(xyt=True, mifs="matched"),
    }


def _iterations(options: Options) -> Cells:
    """Define the experiments of Table 3 of Lan et al. 2015: 0 to 5 iterations of re-ranking.

    Re-ranking adjusts a video's score for one class by its scores for the other classes.
    """
    combined = _enhancements(options)["combined"]
    return {f"iteration{t}": combined.but(rerank="mir", iterations=t) for t in range(6)}


def _best(options: Options) -> Cells:
    """Define the experiments of Table 4 of Lan et al. 2015, one for each kind of re-ranking.

    Re-ranking adjusts a video's score for one class by its scores for the other classes. All the
    experiments use the paper's full method.
    """
    combined = _enhancements(options)["combined"]
    return {
        "combined": combined,
        **{name: combined.but(rerank=name) for name in ("mir", "rank-fusion", "z-score")},
    }


def _transfer(options: Options) -> Cells:
    """Define the experiments of Table 5 of Lan et al. 2015, one for each data set.

    Each experiment uses the ConvISA networks that were trained on that data set.
    """
    return {
        name: _row("traj+learned", options).but(learned_on=name) for name in options["datasets"]
    }


def _streams(options: Options) -> Cells:
    """Define the two ConvISA networks whose filters Figure 2 of Lan et al. 2015 shows.

    One network learns from pixels and the other from optical flow.
    """
    return {row: _row(row, options) for row in ("lop", "lof")}


def _sweep(options: Options, networks: Mapping[str, Options]) -> Cells:
    """Define experiments that vary one ConvISA setting, for Figures 3 to 5 of Lan et al. 2015.

    Every variant is scored with LOP, with LOF, and with both of those together with trajectory
    shape. LOP and LOF are the descriptors that ConvISA networks learn from pixels and from optical
    flow. Of a data set's given splits only the first is scored, but a cross-validation is whole.

    Args:
        networks: the settings of each variant of the networks, by its name on the figure's axis.
    """
    return {
        f"{row}/{name}": _row(row, options, **network).but(splits="first")
        for row in ("lop", "lof", "traj+learned")
        for name, network in networks.items()
    }


def _strides(options: Options) -> Cells:
    """Define the experiments of Figure 3 of Lan et al. 2015, which vary ConvISA's stride."""
    # The default stride is passed as None, so that its cells share the other targets' networks.
    strides = {
        f"{pixels}x{frames}": None if [pixels, frames] == DEFAULT_FIELD else [pixels, frames]
        for pixels, frames in options["strides"]
    }
    return _sweep(options, {name: {"stride": stride} for name, stride in strides.items()})


def _fields(options: Options) -> Cells:
    """Define the experiments of Figure 4 of Lan et al. 2015, which vary the receptive field."""
    return _sweep(
        options,
        {f"{pixels}x{frames}": {"field": [pixels, frames]} for pixels, frames in options["fields"]},
    )


def _sizes(options: Options) -> Cells:
    """Define the experiments of Figure 5 of Lan et al. 2015, which vary the descriptor's length."""
    return _sweep(options, {str(size): {"size": size} for size in sorted(options["sizes"])})


_TABLES, _PLOTS = "actionwords.figures.lan_tables:", "actionwords.figures.lan_plots:"
_SWEPT_SIZES = {
    **{name: value for name, value in SIZES.items() if name != "size"},
    "sizes": list(range(50, 301, 50)),
}
TARGETS = [
    Target(
        "lan_table1",
        "Hand-crafted and learned descriptors",
        TABLE,
        _TABLES + "descriptors",
        ALL,
        _descriptors,
        SIZES,
    ),
    Target(
        "lan_table2", "xyt and MIFS", TABLE, _TABLES + "enhancements", ALL, _enhancements, SIZES
    ),
    Target(
        "lan_table3", "MIR's iterations", TABLE, _TABLES + "iterations", ALL, _iterations, SIZES
    ),
    Target("lan_table4", "The full method", TABLE, _TABLES + "best", ALL, _best, SIZES),
    Target(
        "lan_table5",
        "Networks from another data set",
        TABLE,
        _TABLES + "transfer",
        HARDEST,
        _transfer,
        SIZES,
    ),
    Target(
        "lan_fig1", "The method", DRAWING, "actionwords.figures.lan_drawing:overview", ["hmdb51"]
    ),
    Target(
        "lan_fig2",
        "Learned filters",
        DRAWING,
        _PLOTS + "filters",
        ["hmdb51"],
        _streams,
        NETWORK,
        "networks",
    ),
    Target(
        "lan_fig3",
        "Stride",
        PLOT,
        _PLOTS + "strides",
        HARDEST,
        _strides,
        {**SIZES, "strides": STRIDES},
    ),
    Target(
        "lan_fig4",
        "Receptive field",
        PLOT,
        _PLOTS + "fields",
        HARDEST,
        _fields,
        {**SIZES, "fields": FIELDS},
    ),
    Target("lan_fig5", "Descriptor size", PLOT, _PLOTS + "sizes", HARDEST, _sizes, _SWEPT_SIZES),
]
