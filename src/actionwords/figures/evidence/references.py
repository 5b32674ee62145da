"""The publications that a methods paragraph can cite."""

from typing import NamedTuple


class Reference(NamedTuple):
    """A publication: how a sentence cites it, and its entry in a list of references."""

    short: str
    full: str


REFERENCES = {
    "agreement": Reference(
        "Bland and Altman 1986",
        "Bland JM, Altman DG (1986). Statistical methods for assessing agreement between two "
        "methods of clinical measurement. The Lancet 327(8476):307-310.",
    ),
    "bootstrap": Reference(
        "Hesterberg 2015",
        "Hesterberg TC (2015). What teachers should know about the bootstrap: resampling in the "
        "undergraduate statistics curriculum. The American Statistician 69(4):371-386.",
    ),
    "dinov2": Reference(
        "Oquab et al. 2024",
        "Oquab M, Darcet T, Moutakanni T, et al. (2024). DINOv2: learning robust visual features "
        "without supervision. Transactions on Machine Learning Research. arXiv:2304.07193.",
    ),
    "dt": Reference(
        "Wang et al. 2013",
        "Wang H, Kläser A, Schmid C, Liu C-L (2013). Dense trajectories and motion boundary "
        "descriptors for action recognition. International Journal of Computer Vision "
        "103(1):60-79.",
    ),
    "fv": Reference(
        "Perronnin et al. 2010",
        "Perronnin F, Sánchez J, Mensink T (2010). Improving the Fisher kernel for large-scale "
        "image classification. European Conference on Computer Vision, 143-156.",
    ),
    "icc": Reference(
        "McGraw and Wong 1996",
        "McGraw KO, Wong SP (1996). Forming inferences about some intraclass correlation "
        "coefficients. Psychological Methods 1(1):30-46.",
    ),
    "idt": Reference(
        "Wang and Schmid 2013",
        "Wang H, Schmid C (2013). Action recognition with improved trajectories. IEEE "
        "International Conference on Computer Vision, 3551-3558.",
    ),
    "lan": Reference(
        "Lan et al. 2015",
        "Lan Z, Yao D, Lin M, Yu S-I, Hauptmann A (2015). The best of both worlds: combining "
        "data-independent and data-driven approaches for action recognition. arXiv:1505.04427.",
    ),
    "peng": Reference(
        "Peng et al. 2014",
        "Peng X, Wang L, Wang X, Qiao Y (2014). Bag of visual words and fusion methods for action "
        "recognition: comprehensive study and good practice. arXiv:1405.4506.",
    ),
    "stip": Reference(
        "Laptev 2005",
        "Laptev I (2005). On space-time interest points. International Journal of Computer Vision "
        "64(2-3):107-123.",
    ),
    "svm": Reference(
        "Chang and Lin 2011",
        "Chang C-C, Lin C-J (2011). LIBSVM: a library for support vector machines. ACM "
        "Transactions on Intelligent Systems and Technology 2(3):1-27.",
    ),
    "viterbi": Reference(
        "Viterbi 1967",
        "Viterbi AJ (1967). Error bounds for convolutional codes and an asymptotically optimum "
        "decoding algorithm. IEEE Transactions on Information Theory 13(2):260-269.",
    ),
    "vlad": Reference(
        "Jégou et al. 2010",
        "Jégou H, Douze M, Schmid C, Pérez P (2010). Aggregating local descriptors into a compact "
        "image representation. IEEE Conference on Computer Vision and Pattern Recognition.",
    ),
    "xclip": Reference(
        "Ni et al. 2022",
        "Ni B, Peng H, Chen M, Zhang S, Meng G, Fu J, Xiang S, Ling H (2022). Expanding "
        "language-image pretrained models for general video recognition. European Conference on "
        "Computer Vision, 1-18. arXiv:2208.02816.",
    ),
}


def cite(name: str) -> str:
    """Cite a publication within a sentence, such as "(Laptev 2005)"."""
    return f"({REFERENCES[name].short})"


def cited_in(text: str) -> list[str]:
    """List the full references of the publications that a text cites, in alphabetical order."""
    return sorted(full for short, full in REFERENCES.values() if f"({short})" in text)
