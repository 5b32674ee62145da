"""The conclusions of Peng et al. 2014 and Lan et al. 2015, restated as comparisons of scores.

The comparisons follow the papers' texts. The margins (the score differences that a claim tolerates)
are ours, and none was chosen by its verdict.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from math import prod
from typing import Any

from actionwords.papers.claim import TIME, Claim, Side

#: The fewest frames from which MIFS gains a trajectory: 15 steps of two frames each.
MIFS_FRAMES = 31


def _over(template: str, *pairs: tuple[str, str], **but: Any) -> list[tuple[Side, Side]]:
    """List the pairs of experiment groups that a paper's claim compares, from a name template.

    For example, `_over("lan_table1/{}", ("lop", "hog"))` compares the experiment `lan_table1/lop`
    with `lan_table1/hog`.

    Args:
        template: one or more patterns with a `{}` in each, separated by spaces.
        pairs: each holds two strings, for the experiments that should score higher and for those
            that should score lower. A string lists parts of names, separated by spaces, such as
            "hog hof". Each part replaces the `{}` in each pattern.
        but: settings to override in the experiments of both groups.
    """

    def side(words: str) -> Side:
        """Build one of the two groups of experiments that a paper's claim compares.

        `words` lists parts of experiment names, such as "hog hof". Each part replaces the `{}` in
        each pattern of the template.
        """
        return Side(
            " ".join(
                pattern.format(word) for pattern in template.split() for word in words.split()
            ),
            but,
        )

    return [(side(better), side(worse)) for better, worse in pairs]


def _series(names: list[str]) -> list[dict[int, str]]:
    """Group experiment names that differ only in a final size, such as `lop/8x5` and `lop/16x5`.

    Returns:
        A list with a dictionary for each group, from size to name in ascending order. The size of
        `8x5` is 8 times 5.
    """
    series = defaultdict(list)
    for name in names:
        stem, size = name.rsplit("/", 1)
        series[stem].append((prod(map(int, re.findall(r"\d+", size))), name))
    return [dict(sorted(sizes)) for sizes in series.values()]


def _ends(patterns: str, least: int = 0) -> list[tuple[Side, Side]]:
    """Build a comparison of the largest with the smallest size in each series of experiments.

    A series is a group of experiments whose names differ only in a size, such as the codebook size.
    The result is a list with one pair: the experiments of the largest sizes, and those of the
    smallest.

    Args:
        patterns: shell-style patterns that match the experiments' names.
        least: if it is given, the largest size is compared with this size instead of the smallest,
            and a series that lacks this size is left out.
    """

    def choose(end: int, names: list[str], dataset: str) -> list[str]:
        """Pick the experiment of the smallest (`end` 0) or largest (`end` -1) size per series.

        A series is a group of experiments whose names differ only in a final size.
        """
        usable = (series for series in _series(names) if not least or least in series)
        kept = ([name for size, name in series.items() if size >= least] for series in usable)
        return [ascending[end] for ascending in kept if len(ascending) > 1]

    return [(Side(patterns, choose=partial(choose, -1)), Side(patterns, choose=partial(choose, 0)))]


def _learned(here: bool) -> Side:
    """Select experiments of Table 5 of Lan et al. 2015 by the training set of their ConvISA.

    Args:
        here: true selects the networks that were learned on the data set being scored, and false
            selects those that were learned on any other.
    """
    return Side(
        "lan_table5/*",
        choose=lambda names, dataset: [
            name for name in names if name.endswith(f"/{dataset}") == here
        ],
    )


def _against(template: str, best: str, others: Iterable[str]) -> list[tuple[Side, Side]]:
    """List a comparison of the setting `best` with each of the `others`, as `_over` does."""
    return _over(template, *((best, other) for other in others))


_FUSIONS, _NORMS = "peng_table[234]", "peng_fig[89]"
_ENCODERS = _FUSIONS + "/*/{}"
_TUNED = " ".join(f"{_NORMS}/{name}/sum-power-{{}}" for name in ("fv", "vlad", "llc", "vq"))
_SIZES, _TIMES = "peng_fig6/*/{}/*", "peng_fig7/*/{}/*"
#: Peng's other kinds of pooling and normalisation. Only three encoders can use max pooling.
_OTHER_SUMS = ("sum-l1", "sum-l2", "sum-power-l1")
_MAXIMA = ("max-l1", "max-l2", "max-power-l1", "max-power-l2")
_MAX_POOLED = " ".join(f"{_NORMS}/{name}/{{}}" for name in ("llc", "sa-k", "vq"))
_STIP_WORDS = " ".join(f"{_FUSIONS}/stip/{{}}-fusion/{name}" for name in ("llc", "sa-k", "vq"))
_STIP_SUPER = " ".join(f"{_FUSIONS}/stip/{{}}-fusion/{name}" for name in ("fv", "svc*", "vlad*"))
_OTHER_FUSIONS = ("against descriptors", "against scores")
#: The receptive fields and descriptor sizes that Lan et al. tried beside those that they chose.
_OTHER_FIELDS = ("8x5", "8x10", "16x10", "24x5", "24x10")
_OTHER_SIZES = ("50", "100", "150", "250", "300")
_ABOUT_TIMES = (
    "The effect counts doublings of speed, so +1 is twice as fast and +2 four times. These are the "
    "times of our encoders on one computer, where the paper timed its own in Matlab."
)

CLAIMS = [
    Claim(
        "whitening",
        "PCA with whitening helps each of FV, LLC and VQ.",
        "section 4.3",
        _over("peng_fig5/{}", *((f"whitened/{e}", f"raw/{e}") for e in ("fv", "llc", "vq"))),
        parts=("FV", "LLC", "VQ"),
    ),
    Claim(
        "saturation",
        "Voting and reconstruction saturate at 8,000 words: a larger codebook changes little.",
        "section 4.4",
        _ends(" ".join(map(_SIZES.format, ("llc", "sa-k", "vq"))), 8000),
        margin=1,
        needs="8,000 words, and a larger codebook",
    ),
    Claim(
        "saturation-super",
        "Super vectors saturate at 256 words: a larger codebook changes little.",
        "section 4.4",
        _ends(" ".join(map(_SIZES.format, ("fv", "svc", "vlad"))), 256),
        margin=1,
        needs="256 words, and a larger codebook",
    ),
    Claim(
        "super-vectors",
        "Super vectors beat both voting and reconstruction.",
        "section 4.4, and shown by Tables 2 to 4",
        _over(_ENCODERS, ("fv svc* vlad*", "sa-k vq"), ("fv svc* vlad*", "llc")),
        parts=("against voting", "against reconstruction"),
    ),
    Claim(
        "fv-leads",
        "The Fisher vector beats both VLAD and SVC, for both STIP and iDT.",
        "section 4.4",
        [
            *_against("peng_fig6/stip/{}/*", "fv", ("vlad", "svc")),
            *_against("peng_fig6/idt/{}/*", "fv", ("vlad", "svc")),
        ],
        parts=("against VLAD on STIP", "SVC on STIP", "VLAD on iDT", "SVC on iDT"),
    ),
    Claim(
        "soft-assignment",
        "Soft assignment to a few words beats hard assignment.",
        "section 4.4, and shown by Tables 2 to 4",
        _over(_ENCODERS, ("sa-k svc-k vlad-k", "vq svc vlad")),
    ),
    Claim(
        "fv-is-slower",
        "VLAD and SVC encode faster than the Fisher vector.",
        "section 4.4",
        _over(_TIMES, ("vlad", "fv"), ("svc", "fv")),
        parts=("VLAD", "SVC"),
        metric=TIME,
        remark=_ABOUT_TIMES,
    ),
    Claim(
        "llc-is-slower",
        "VQ and SA-k encode faster than LLC.",
        "section 4.4",
        _over(_TIMES, ("vq", "llc"), ("sa-k", "llc")),
        parts=("VQ", "SA-k"),
        metric=TIME,
        remark=_ABOUT_TIMES,
    ),
    Claim(
        "super-vectors-are-faster",
        "Super vectors, with their smaller codebooks, encode faster than the other encoders.",
        "section 4.4",
        _over(_TIMES, ("fv svc vlad", "llc sa-k vq")),
        metric=TIME,
        remark=_ABOUT_TIMES,
    ),
    Claim(
        "l2-fixed-c",
        "L2 normalisation beats L1, here at C = 100.",
        "section 4.5",
        _over(_NORMS + "/*-{}", ("l2", "l1"), C=100),
    ),
    Claim(
        "power",
        "Power normalisation helps sum pooling.",
        "section 4.5",
        _over(_NORMS + "/*/{}", ("sum-power-l2", "sum-l2")),
    ),
    Claim(
        "intra",
        "Intra-normalisation helps super vectors of dense features.",
        "section 4.5",
        _over(
            "peng_fig9/fv/{0} peng_fig9/svc*/{0} peng_fig9/vlad*/{0}",
            ("intra*-l2", "sum*-l2"),
        ),
    ),
    Claim(
        "sum-power-l2",
        "Intra-normalisation aside, sum pooling with power and L2 is the best combination.",
        "section 4.5",
        [
            *_against(_NORMS + "/*/{}", "sum-power-l2", _OTHER_SUMS),
            *_against(_MAX_POOLED, "sum-power-l2", _MAXIMA),
        ],
        parts=[f"against {name.replace('-l', '-L')}" for name in (*_OTHER_SUMS, *_MAXIMA)],
    ),
    Claim(
        "representation-fusion",
        "For iDT, fusing representations beats fusing descriptors or scores, over all encoders.",
        "section 4.6",
        _over(_FUSIONS + "/idt/{}-fusion/*", ("r", "d"), ("r", "s")),
        parts=_OTHER_FUSIONS,
    ),
    Claim(
        "stip-fusion",
        "For STIP with LLC, SA-k or VQ, fusing representations beats fusing descriptors or scores.",
        "section 4.6",
        _over(_STIP_WORDS, ("r", "d"), ("r", "s")),
        parts=_OTHER_FUSIONS,
    ),
    Claim(
        "stip-fusion-super",
        "For STIP with super vectors, fusing representations or descriptors scores about the same.",
        "section 4.6",
        _over(_STIP_SUPER, ("r", "d")),
        margin=1,
    ),
    Claim(
        "idt-beats-stip",
        "iDT beats STIP.",
        "shown by Tables 2 to 4",
        _over(_FUSIONS + "/{}/?-fusion/*", ("idt", "stip")),
    ),
    Claim(
        "hybrid",
        "The hybrid of FV and SVC-k beats FV alone, at the same size and normalisation.",
        "sections 3 and 4.6",
        [
            (
                Side("peng_table5/hybrid"),
                Side("peng_table5/fv", printed=_FUSIONS + "/idt/r-fusion/fv"),
            )
        ],
    ),
    Claim("lop-beats-hog", "LOP beats HOG.", "section 6.3", _over("lan_table1/{}", ("lop", "hog"))),
    Claim(
        "lof-between",
        "LOF is better than HOF, and worse than MBH.",
        "section 6.3",
        _over("lan_table1/{}", ("lof", "hof"), ("mbh", "lof")),
        parts=("LOF over HOF", "MBH over LOF"),
    ),
    Claim(
        "learned-adds",
        "Learned descriptors add to the hand-crafted ones.",
        "section 6.3",
        _over("lan_table1/{}", ("all-descriptors", "hand-crafted")),
    ),
    Claim(
        "xyt",
        "Appending each feature's place helps.",
        "section 6.4",
        _over("lan_table2/{}", ("xyt", "neither")),
    ),
    Claim(
        "mifs",
        "Stacking features from several frame steps (MIFS) helps.",
        "section 6.4",
        _over("lan_table2/{}", ("mifs", "neither")),
        frames=MIFS_FRAMES,
        remark="In the paper MIFS adds descriptors. If a study caps their number, it adds none.",
    ),
    Claim(
        "mir",
        "Re-ranking by MIR raises mAP.",
        "section 6.5",
        _over("lan_table3/iteration{}", ("5", "0")),
        metric="map",
    ),
    Claim(
        "rank-fusion",
        "Fusing MIR's ranks with the scores raises accuracy.",
        "section 6.5",
        _over("lan_table4/{}", ("rank-fusion", "combined")),
        metric="accuracy",
    ),
    Claim(
        "strides",
        "Larger strides are better: the largest beats the smallest.",
        "section 6.7",
        _ends("lan_fig3/*"),
        needs="two strides",
    ),
    Claim(
        "best-field",
        "A receptive field of 16 pixels and 5 frames beats each of the five others.",
        "section 6.7",
        _against("lan_fig4/*/{}", "16x5", _OTHER_FIELDS),
        parts=[f"against {field}" for field in _OTHER_FIELDS],
        needs="the paper's six receptive fields",
    ),
    Claim(
        "descriptor-size",
        "A descriptor of 200 values is a good size: no other size is over a point better.",
        "section 6.7",
        _against("lan_fig5/*/{}", "200", _OTHER_SIZES),
        parts=[f"against {size}" for size in _OTHER_SIZES],
        loss=1,
        needs="the paper's six descriptor sizes",
    ),
    Claim(
        "transfer",
        "Networks that were learned on another data set lose at most two points.",
        "section 6.8",
        [(_learned(here=False), _learned(here=True))],
        loss=2,
        needs="a second data set",
    ),
    Claim(
        "l2-tuned-c",
        "L2 beats L1 also when C is tuned for each (FV, VLAD, LLC and VQ, with power).",
        "",
        _over(_TUNED, ("l2", "l1"), C="cv"),
    ),
    Claim(
        "hybrid-without-intra",
        "The hybrid beats FV alone when neither is intra-normalised.",
        "",
        _over("peng_table5/{}-without-intra", ("hybrid", "fv")),
    ),
    Claim(
        "second-layer",
        "ConvISA's learned second layer beats a random one, for both LOP and LOF.",
        "",
        [
            (Side(cell), Side(cell, network={"second_layer": "random"}))
            for cell in ("lan_table1/lop", "lan_table1/lof")
        ],
        parts=("LOP", "LOF"),
        remark="The random layers are not in the table. Their scores are listed with this claim.",
    ),
    Claim(
        "mifs-equal-count",
        "MIFS helps also when a video gets no more descriptors with it than without.",
        "",
        [(Side("lan_table2/mifs", {"mifs": "always_matched"}), Side("lan_table2/neither"))],
        frames=MIFS_FRAMES,
        remark="If a study caps the number of descriptors, this repeats the claim about MIFS.",
    ),
    Claim(
        "rank-fusion-needs-mir",
        "Fusing MIR's ranks beats fusing z-scores without MIR.",
        "",
        _over("lan_table4/{}", ("rank-fusion", "z-score")),
        metric="accuracy",
    ),
]
