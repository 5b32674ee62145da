"""Embedding texts in the space that a pretrained video network shares between videos and texts."""

from collections.abc import Sequence

import numpy as np

from actionwords.errors import InputError
from actionwords.features.networks.runtime import load_session
from actionwords.features.networks.video import VideoNetwork
from actionwords.features.networks.weights import locate_tokenizer


def embed_texts(network: str, texts: Sequence[str]) -> np.ndarray:
    """Compute a unit vector for each text, to be compared with `VideoNetwork`'s descriptor `joint`.

    The dot product of the two vectors is larger the better the text describes the video.

    Args:
        network: the video network's folder, or its name on the Hugging Face hub.

    Returns:
        (texts, D) float32, where D is the number of values of the descriptor `joint`.
    """
    vectors = np.empty((len(texts), VideoNetwork(network).descriptors["joint"]), np.float32)
    file, session = locate_tokenizer(network), load_session(network, "text")
    from tokenizers import Tokenizer

    tokenizer, [length] = Tokenizer.from_file(str(file)), session.get_inputs()[0].shape
    tokenizer.no_truncation()
    tokenizer.no_padding()
    for vector, text in zip(vectors, texts, strict=True):
        tokens = tokenizer.encode(text).ids
        if len(tokens) > length:
            raise InputError(
                f"The text {text!r:.40} has {len(tokens)} tokens (words or parts of words), and "
                f"the network reads at most {length}. Shorten the text."
            )
        padded = np.pad(np.array(tokens, np.int64), (0, length - len(tokens)))
        [vector[:]] = session.run(None, {"input": padded})
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
