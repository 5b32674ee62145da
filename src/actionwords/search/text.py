"""Searching videos for what a text describes, with a network that embeds both in one space."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from actionwords.encoding.embeddings import CentredAverage
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.pca import Projection
from actionwords.features.channel import Channel
from actionwords.features.networks.text import embed_texts
from actionwords.features.networks.video import DEFAULT_VIDEO_NETWORK, VideoNetwork
from actionwords.features.networks.weights import require_extra
from actionwords.features.pieces import STEP
from actionwords.index.search import Query
from actionwords.index.stored import Index
from actionwords.index.windows import View, WindowChannel
from actionwords.model.cached_video import CachedVideo
from actionwords.revisions.code_digests import module_file, own_digest
from actionwords.search.videos import Footage, Hit, Videos, ranked_hits

DESCRIPTOR = "joint"  # the network's embedding in the space that videos share with texts
#: Some videos resemble every text, and would head every search. Subtracting the mean embedding of
#: these unrelated actions from a text's embedding leaves what is particular to that text.
OTHER_ACTIONS = (
    *("eating", "reading", "dancing", "swimming", "cooking", "driving", "singing", "painting"),
    *("digging", "skiing", "laughing", "cleaning", "sleeping", "writing", "fishing", "knitting"),
)


class TextSearch:
    """Searches some videos with X-CLIP, a pretrained network that compares videos with texts.

    Nothing is fitted on the videos, so a span's score does not depend on the other videos.

    Args:
        network: the network's folder, or its name on the Hugging Face hub.
    """

    def __init__(self, videos: Videos, network: str | None = None) -> None:
        require_extra()
        self._videos, self._network = videos, VideoNetwork(network or DEFAULT_VIDEO_NETWORK)

    def described_by(self, text: str) -> list[Hit]:
        """List the spans that a text describes, with the best first."""
        return ranked_hits(self.query(text), self.indexes())

    def query(self, text: str) -> Query:
        """Make the query for a text, whose spans are as long as the network's windows."""
        embedding = embed_texts(self._network.network, [text])
        return Query(embedding - self._mean_text, [self._network.every // STEP])

    def indexes(self) -> Iterator[tuple[Footage, Index]]:
        """Yield each readable video and its index (an embedding for each time step)."""
        return self._videos.work_on_all(self._network, self._index)

    @cached_property
    def _mean_text(self) -> np.ndarray:
        return embed_texts(self._network.network, OTHER_ACTIONS).mean(axis=0)

    def _index(self, video: CachedVideo) -> Index:
        # Centring, a power or PCA would move the embeddings out of the space of the texts.
        zeros = np.zeros(self._network.descriptors[DESCRIPTOR], np.float32)
        average = CentredAverage(zeros, Normalisation(power=1))
        return video.cached_index(
            {0: [video.features_key(0), own_digest(module_file(__name__))]},
            lambda _: View(
                [WindowChannel(video.features[0], Channel([DESCRIPTOR]), average)], activity=False
            ),
            {0: Projection(zeros, np.eye(len(zeros)))},
        )
