"""What Lan et al. 2015 ran."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from actionwords.papers.target import DRAWING, PLOT, TABLE, Cells, Options, Target
from actionwords.recipes.recipe import Recipe

ALL, HARDEST = ("hmdb51", "hollywood2", "ucf101", "ucf50"), ("hmdb51", "hollywood2")
HAND_CRAFTED = ("shape", "hog", "hof", "mbhx", "mbhy")
#: Table 1's rows. The paper calls the last one Hybrid, which is Peng et al.'s name for another.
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
STRIDES = [list(pair) for pair in product((4, 8, 16), (2, 5))]
FIELDS = [list(pair) for pair in product((8, 16, 24), (5, 10))]
DEFAULT_FIELD = [16, 5]


def _row(row: str, options: Options, **network: Any) -> Recipe:
    """Make the recipe of a row of Table 1. `network` overrides the options of LOP and LOF."""
    recipe = Recipe(descriptors=ROWS[row], words=options.get("super_words"))
    if {"lop", "lof"}.isdisjoint(recipe.descriptors):
        return recipe
    network = {
        name: options[name] for name in ("width", "size", "steps") if name in options
    } | network
    return recipe.but(descriptor_options=network, training_volumes=options["training_volumes"])


def _descriptors(options: Options) -> Cells:
    return {row: _row(row, options) for row in ROWS}


def _enhancements(options: Options) -> Cells:
    """List Table 2's cells. Under a cap, all four encode equally many descriptors of a video."""
    plain = _row("all-descriptors", options)
    return {
        "neither": plain,
        "xyt": plain.but(xyt=True),
        "mifs": plain.but(mifs="matched"),
        "combined": plain.but(xyt=True, mifs="matched"),
    }


def _iterations(options: Options) -> Cells:
    combined = _enhancements(options)["combined"]
    return {f"iteration{t}": combined.but(rerank="mir", iterations=t) for t in range(6)}


def _best(options: Options) -> Cells:
    combined = _enhancements(options)["combined"]
    return {
        "combined": combined,
        **{name: combined.but(rerank=name) for name in ("mir", "rank-fusion", "z-score")},
    }


def _transfer(options: Options) -> Cells:
    return {
        name: _row("traj+learned", options).but(learned_on=name) for name in options["datasets"]
    }


def _streams(options: Options) -> Cells:
    return {row: _row(row, options) for row in ("lop", "lof")}


def _sweep(options: Options, networks: Mapping[str, Options]) -> Cells:
    """List the cells of Figure 3, 4 or 5: three rows of Table 1 for each of the networks."""
    return {
        f"{row}/{name}": _row(row, options, **network).but(splits="first")
        for row in ("lop", "lof", "traj+learned")
        for name, network in networks.items()
    }


def _strides(options: Options) -> Cells:
    # Left unsaid, the default stride gives the network that the other targets have.
    strides = {
        f"{s}x{t}": None if [s, t] == DEFAULT_FIELD else [s, t] for s, t in options["strides"]
    }
    return _sweep(options, {name: {"stride": stride} for name, stride in strides.items()})


def _fields(options: Options) -> Cells:
    return _sweep(options, {f"{s}x{t}": {"field": [s, t]} for s, t in options["fields"]})


def _sizes(options: Options) -> Cells:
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
