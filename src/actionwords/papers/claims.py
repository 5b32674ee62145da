"""The papers' conclusions, as comparisons between cells. The sentences are ours.

The comparisons and margins were written before any verdict was computed.
"""

import re
from collections import defaultdict
from functools import partial
from math import prod
from typing import Any

from actionwords.papers.claim import Claim, Side


def _over(template: str, *pairs: tuple[str, str], **but: Any) -> list[tuple[Side, Side]]:
    """A contrast for each pair. Each word of a side is put into each word of the template."""

    def side(words: str) -> Side:
        return Side(
            " ".join(t.format(word) for t in template.split() for word in words.split()), but
        )

    return [(side(better), side(worse)) for better, worse in pairs]


def _by_size(place: int, names: list[str], dataset: str) -> list[str]:
    """From each series of two or more sizes, such as `lop/8x5` and `lop/16x5`, one by its rank."""
    series = defaultdict(list)
    for name in names:
        stem, size = name.rsplit("/", 1)
        series[stem].append((prod(map(int, re.findall(r"\d+", size))), name))
    return [sorted(sizes)[place][1] for sizes in series.values() if len(sizes) > 1]


def _sizes(target: str, first: int, second: int) -> list[tuple[Side, Side]]:
    a, b = (Side(f"{target}/*", choose=partial(_by_size, place)) for place in (first, second))
    return [(a, b)]


def _learned(here: bool) -> Side:
    return Side(
        "lan_table5/*",
        choose=lambda names, dataset: [n for n in names if n.endswith(f"/{dataset}") == here],
    )


_FUSIONS, _NORMS = "peng_table[234]", "peng_fig[89]"
_ENCODERS = _FUSIONS + "/*/{}"
_TUNED = " ".join(f"{_NORMS}/{name}/sum-power-{{}}" for name in ("fv", "vlad", "llc", "vq"))
_OTHER_SUPER_VECTORS = ("svc", "svc-k", "svc-all", "vlad", "vlad-k", "vlad-all")
_HYBRID = "peng_table5/hybrid"

CLAIMS = [
    Claim(
        "whitening",
        "PCA with whitening helps every encoder.",
        _over("peng_fig5/{}", *((f"whitened/{e}", f"raw/{e}") for e in ("fv", "llc", "vq"))),
    ),
    Claim(
        "saturation",
        "Accuracy saturates with codebook size: the last step up changes it little.",
        _sizes("peng_fig6", -1, -2),
        margin=1,
        needs="two codebook sizes",
    ),
    Claim(
        "super-vectors",
        "Super vectors beat both voting and reconstruction.",
        _over(_ENCODERS, ("fv svc* vlad*", "sa-k vq"), ("fv svc* vlad*", "llc")),
    ),
    Claim(
        "fv-leads",
        "The Fisher vector beats every other super vector.",
        _over(_ENCODERS, *(("fv", other) for other in _OTHER_SUPER_VECTORS)),
    ),
    Claim(
        "soft-assignment",
        "Soft assignment to a few words beats hard assignment.",
        _over(_ENCODERS, ("sa-k svc-k vlad-k", "vq svc vlad")),
    ),
    Claim(
        "l2-fixed-c",
        "L2 normalisation beats L1, at C = 100.",
        _over(_NORMS + "/*-{}", ("l2", "l1"), C=100),
    ),
    Claim(
        "l2-tuned-c",
        "L2 beats L1 also when C is tuned for each (FV, VLAD, LLC and VQ, with power).",
        _over(_TUNED, ("l2", "l1"), C="cv"),
    ),
    Claim(
        "power",
        "Power normalisation helps sum pooling.",
        _over(_NORMS + "/*/{}", ("sum-power-l2", "sum-l2")),
    ),
    Claim(
        "intra",
        "Intra-normalisation helps super vectors of dense features.",
        _over(
            "peng_fig9/fv/{0} peng_fig9/svc*/{0} peng_fig9/vlad*/{0}",
            ("intra*-l2", "sum*-l2"),
        ),
    ),
    Claim(
        "representation-fusion",
        "For iDT, fusing representations beats fusing descriptors or scores.",
        _over(_FUSIONS + "/idt/{}-fusion/*", ("r", "d"), ("r", "s")),
    ),
    Claim(
        "idt-beats-stip",
        "iDT beats STIP.",
        _over(_FUSIONS + "/{}/?-fusion/*", ("idt", "stip")),
    ),
    Claim(
        "hybrid",
        "The hybrid of FV and SVC-k beats FV alone.",
        [(Side(_HYBRID), Side(_HYBRID, {"encoder": "fv"}, printed=_FUSIONS + "/idt/r-fusion/fv"))],
    ),
    Claim("lop-beats-hog", "LOP beats HOG.", _over("lan_table1/{}", ("lop", "hog"))),
    Claim(
        "lof-between",
        "LOF is better than HOF, and worse than MBH.",
        _over("lan_table1/{}", ("lof", "hof"), ("mbh", "lof")),
    ),
    Claim(
        "learned-adds",
        "Learned descriptors add to the hand-crafted ones.",
        _over("lan_table1/{}", ("all-descriptors", "hand-crafted")),
    ),
    Claim(
        "xyt", "Appending each feature's place helps.", _over("lan_table2/{}", ("xyt", "neither"))
    ),
    Claim(
        "mifs",
        "Stacking features from several frame steps (MIFS) helps.",
        _over("lan_table2/{}", ("mifs", "neither")),
        frames=46,  # for a trajectory at two of the three extra steps
    ),
    Claim(
        "mir",
        "Re-ranking by MIR raises mAP.",
        _over("lan_table3/iteration{}", ("5", "0")),
        metric="map",
    ),
    Claim(
        "mir-settles",
        "MIR settles in four iterations: a fifth changes mAP little.",
        _over("lan_table3/iteration{}", ("5", "4")),
        margin=0.25,
        metric="map",
    ),
    Claim(
        "rank-fusion",
        "Fusing MIR's ranks with the scores raises accuracy.",
        _over("lan_table4/{}", ("rank-fusion", "combined")),
        metric="accuracy",
    ),
    Claim(
        "strides",
        "Larger strides are better: the largest beats the smallest.",
        _sizes("lan_fig3", -1, 0),
        needs="two strides",
    ),
    Claim(
        "transfer",
        "Networks that were learned on another data set do about as well.",
        [(_learned(here=False), _learned(here=True))],
        margin=2,
        needs="a second data set",
    ),
]
