"""The recipes (all settings of one experiment) for the tables and figures of Peng et al. 2014."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from actionwords.encoding.encoder import SUPER_VECTOR
from actionwords.encoding.registry import ENCODERS
from actionwords.papers.target import DRAWING, PLOT, TABLE, WIDE_PLOT, Cells, Options, Target
from actionwords.recipes.recipe import Recipe

ALL = ("hmdb51", "ucf50", "ucf101")
DESCRIPTORS = {"stip": ("hog", "hof"), "idt": ("hog", "hof", "mbhx", "mbhy")}
#: The ten encoders that Tables 2 to 4 and Figures 8 and 9 compare.
TEN = ("fv", "svc", "svc-k", "svc-all", "vlad", "vlad-k", "vlad-all", "llc", "sa-k", "vq")
#: The six encoders of section 4.4, each with the pooling and normalisation of the paper that
#: introduced it.
SIX: dict[str, Options] = {
    "fv": {},
    "svc": {},
    "vlad": {},
    "llc": {"pooling": "max", "power": False},
    "sa-k": {"pooling": "max", "power": False},
    "vq": {"power": False, "norm": "l1"},
}
SIZES = {"words": 8000, "super_words": 512}
#: The codebook sizes of Figures 6 and 7: for super vectors, and for other encoders on each feature.
GRIDS = {
    "super_grid": [16, 32, 64, 128, 256, 512],
    "stip_grid": [1000, 2000, 4000, 6000, 8000, 10_000],
    "idt_grid": [1000, 2000, 4000, 8000, 12_000, 20_000],
}


def _is_super(encoder: str) -> bool:
    """Tell whether the named encoder is a super vector, such as the Fisher vector or VLAD.

    A super vector keeps a vector of statistics for each codebook word, instead of one weight.
    """
    return ENCODERS[encoder].family == SUPER_VECTOR


def _joined(features: str, encoder: str, words: int) -> Recipe:
    """Build the basic experiment settings that all figures of Peng et al. 2014 start from.

    The experiment concatenates all descriptor types of the extractor `features` (such as HOG and
    HOF for STIP) before encoding them, and uses sum pooling with power and L2 normalisation.
    """
    return Recipe(
        features,
        descriptors=DESCRIPTORS[features],
        encoder=(encoder,),
        words=words,
        fusion="descriptor",
    )


def _sized(features: str, encoder: str, options: Options) -> Recipe:
    """Define an experiment of Peng et al. 2014 at the encoder's usual codebook size.

    The experiment concatenates all descriptor types before encoding them. The size is
    `options["super_words"]` for encoders that keep a vector for each word, such as the Fisher
    vector and VLAD, and `options["words"]` for other encoders.
    """
    return _joined(features, encoder, options["super_words" if _is_super(encoder) else "words"])


def _preprocessing(options: Options) -> Cells:
    """Define the experiments of Figure 5 of Peng et al. 2014, with and without PCA whitening."""
    return {
        f"{name}/{encoder}": _sized("stip", encoder, options).but(pca=name == "whitened")
        for name, encoder in product(("raw", "whitened"), ("fv", "llc", "vq"))
    }


def _codebook_sizes(options: Options) -> Cells:
    """Define the experiments of Figures 6 and 7 of Peng et al. 2014: encoders by codebook size."""
    return {
        f"{features}/{encoder}/{words}": _joined(features, encoder, words).but(**SIX[encoder])
        for features, encoder in product(DESCRIPTORS, SIX)
        for words in sorted(options["super_grid" if _is_super(encoder) else f"{features}_grid"])
    }


def _normalisations(features: str, options: Options) -> Cells:
    """Define the experiments of Figure 8 or 9 of Peng et al. 2014, on pooling and normalisation.

    Sum pooling is compared with intra-normalisation for super vectors (such as the Fisher vector
    and VLAD), and with max pooling for the other encoders. Each is tried with and without power
    normalisation, and with L1 and L2.
    """
    cells = {}
    for encoder in TEN:
        first_steps = ("sum", "intra" if _is_super(encoder) else "max")
        for first_step, power, norm in product(first_steps, (False, True), ("l1", "l2")):
            name = "-".join([first_step, *["power"] * power, norm])
            cells[f"{encoder}/{name}"] = _sized(features, encoder, options).but(
                pooling="max" if first_step == "max" else "sum",
                intra=first_step == "intra",
                power=power,
                norm=norm,
            )
    return cells


def _fusion_rows(features: str) -> Iterator[tuple[str, Options]]:
    """Yield (name, settings) for each row of Tables 2 to 4 of Peng et al. 2014, for STIP or iDT.

    The rows are each descriptor alone, followed by all descriptors fused at each of three levels:
    before encoding, after encoding, and as classifier scores.
    """
    for descriptor in DESCRIPTORS[features]:
        yield descriptor, {"descriptors": descriptor, "fusion": "representation"}
    for level in ("descriptor", "representation", "score"):
        yield f"{level[0]}-fusion", {"fusion": level}


def _fusions(options: Options) -> Cells:
    """Define the experiments of Tables 2 to 4 of Peng et al. 2014.

    Each of ten encoders is tried on each descriptor type alone, and on each way of combining them.
    """
    return {
        f"{features}/{row}/{encoder}": _sized(features, encoder, options).but(
            intra=features == "idt" and _is_super(encoder), **settings
        )
        for features in DESCRIPTORS
        for row, settings in _fusion_rows(features)
        for encoder in TEN
    }


def _hybrid(options: Options) -> Cells:
    """Define the experiments of Table 5 of Peng et al. 2014, and control experiments of our own.

    The paper's hybrid representation concatenates the vectors of the encoders FV and SVC-k. The
    controls are each of the hybrid's two encoders alone, and all three experiments without
    intra-normalisation.
    """
    hybrid = _sized("idt", "fv", options).but(
        encoder=["fv", "svc-k"], intra=True, fusion="representation"
    )
    with_intra = {
        "hybrid": hybrid,
        "fv": hybrid.but(encoder="fv"),
        "svc-k": hybrid.but(encoder="svc-k"),
    }
    return with_intra | {
        f"{name}-without-intra": recipe.but(intra=False) for name, recipe in with_intra.items()
    }


_TABLES, _PLOTS, _DRAWINGS = (
    f"actionwords.figures.peng_{kind}:" for kind in ("tables", "plots", "drawings")
)
TARGETS = [
    Target("peng_table1", "The encoders", TABLE, _TABLES + "encoders", needs="nothing"),
    Target(
        "peng_table2",
        "Descriptors and their fusion",
        TABLE,
        _TABLES + "fusions",
        ["hmdb51"],
        _fusions,
        SIZES,
    ),
    Target(
        "peng_table3",
        "Descriptors and their fusion",
        TABLE,
        _TABLES + "fusions",
        ["ucf50"],
        _fusions,
        SIZES,
    ),
    Target(
        "peng_table4",
        "Descriptors and their fusion",
        TABLE,
        _TABLES + "fusions",
        ["ucf101"],
        _fusions,
        SIZES,
    ),
    Target(
        "peng_table5",
        "The hybrid representation",
        TABLE,
        _TABLES + "hybrid",
        ALL,
        _hybrid,
        {"super_words": 512},
    ),
    Target("peng_fig1", "The pipeline", DRAWING, _DRAWINGS + "pipeline", needs="nothing"),
    Target("peng_fig2", "How encoders vote", PLOT, _DRAWINGS + "votes", needs="nothing"),
    Target(
        "peng_fig3", "Levels of fusion", DRAWING, _DRAWINGS + "levels_of_fusion", needs="nothing"
    ),
    Target("peng_fig4", "Frames of the videos", DRAWING, "actionwords.figures.frames:samples", ALL),
    Target(
        "peng_fig5",
        "PCA and whitening",
        PLOT,
        _PLOTS + "preprocessing",
        ["ucf101"],
        _preprocessing,
        SIZES,
    ),
    Target(
        "peng_fig6",
        "Codebook size",
        WIDE_PLOT,
        _PLOTS + "codebook_sizes",
        ALL,
        _codebook_sizes,
        GRIDS,
    ),
    Target(
        "peng_fig7",
        "Encoding time",
        WIDE_PLOT,
        _PLOTS + "times",
        ["ucf101"],
        _codebook_sizes,
        {**GRIDS, "videos": 50},
        "timings",
    ),
    Target(
        "peng_fig8",
        "Pooling and normalisation of STIP",
        WIDE_PLOT,
        _PLOTS + "normalisations",
        ["ucf101"],
        partial(_normalisations, "stip"),
        SIZES,
    ),
    Target(
        "peng_fig9",
        "Pooling and normalisation of iDT",
        WIDE_PLOT,
        _PLOTS + "normalisations",
        ["ucf101"],
        partial(_normalisations, "idt"),
        SIZES,
    ),
]
