"""The built-in encoders by name, and the settings that suit each family of encoder.

The encoders are listed in the order of Table 1 in Peng et al. 2014.
"""

from actionwords.encoding.encoder import SUPER_VECTOR, Encoder
from actionwords.encoding.fisher import FV
from actionwords.encoding.llc import LLC
from actionwords.encoding.omp import OMP
from actionwords.encoding.sparse import LCC, LTC, SPC
from actionwords.encoding.svc import SVC, SVCall, SVCk
from actionwords.encoding.vlad import VLAD, VLADall, VLADk
from actionwords.encoding.voting import GSC, SA, SC, VQ, SAk
from actionwords.errors import InputError

ENCODERS: dict[str, type[Encoder]] = {
    encoder.name: encoder
    for encoder in (
        *(VQ, SA, SAk, SC, GSC),
        *(OMP, SPC, LLC, LCC),
        *(LTC, SVC, SVCk, SVCall, FV, VLAD, VLADk, VLADall),
    )
}

#: Encoders that share a neighbour search, and so are always computed together.
SHARED_SEARCHES: dict[str, tuple[Encoder, ...]] = {
    "votes": (VQ(), SAk(), LLC()),
    "residuals": (VLAD(), VLADk(), VLADall()),
}


def default_words(encoder: Encoder) -> int:
    """Give the codebook size that Peng et al. 2014 (section 4.4) recommend for an encoder."""
    return 256 if encoder.family == SUPER_VECTOR else 8000


def check_pooling(encoder: Encoder, pooling: str, intra: bool) -> None:
    """Raise an InputError if the pooling or intra-normalisation does not suit the encoder."""
    if pooling not in ("sum", "max"):
        raise InputError(f"The setting `pooling` must be sum or max, not {pooling!r}.")
    if encoder.family == SUPER_VECTOR and pooling == "max":
        raise InputError(
            f"The encoder {encoder.name} is a super vector, which is defined as a sum, so max "
            "pooling does not apply: set `pooling: sum`."
        )
    if encoder.family != SUPER_VECTOR and intra:
        raise InputError(
            f"{encoder.name} has one value for each word, so intra-normalisation would leave "
            "only its sign: set `intra: false`."
        )
