"""Checking that the parts of a model's file fit together, since the file may come from anyone.

For example, a classifier must have as many weights as the model's feature vectors have values.
"""

from typing import TYPE_CHECKING

import numpy as np

from actionwords.detection.context import REACHES
from actionwords.features.scene import Scene
from actionwords.index.windows import LEVELS

if TYPE_CHECKING:
    from actionwords.detection.detector import Detector
    from actionwords.model.file import ModelFile

MOST_STEPS = 8  # frame steps of a source


def check_parts(model: "ModelFile") -> None:
    """Check that a model's header and arrays fit together, by scoring a vector of zeros.

    A model that fails raises a ValueError, LookupError or similar error, which the caller reports
    as a damaged file.
    """
    header, classes = model.header, len(model.header.classes)
    for number, source in enumerate(header.sources):
        _require(0 < len(source.steps) <= MOST_STEPS and min(source.steps) > 0)
        _require((source.cap or 1) > 0)
        _require(source.guide is None or (0 <= source.guide < number and bool(source.fingerprint)))
    sizes = [_channel_size(model, number) for number in range(len(header.channels))]
    vectors = {}
    for number, kernel in enumerate(header.kernels):
        extractor, _ = model.sources[header.channels[kernel.channels[0]].source]
        activity = len(LEVELS) * (header.for_recordings and not extractor.embeds)
        vectors[number] = np.zeros(
            (1, sum(sizes[channel] for channel in kernel.channels) + activity)
        )
    if model.detector:
        indexed = {view: axes(vectors[view]).shape[1] for view, axes in model.axes.items()}
        _check_detector(model.detector, indexed, classes)
        return
    scores = model.classifiers.scores(vectors)
    _require(scores.shape == (1, classes) and np.isfinite(scores).all())
    if model.calibration:
        _require(model.calibration.labels(scores).shape == scores.shape)
    if header.segmentation:
        _require(len(header.segmentation.lengths) == classes and model.calibration)


def _channel_size(model: "ModelFile", number: int) -> int:
    """Count the values in one feature channel's vector, by encoding a dummy descriptor.

    A feature channel is one descriptor type, such as HOG, with its own PCA and codebook.
    """
    channel = model.header.channels[number]
    _require(channel.source >= 0 and channel.columns)
    extractor, learned = model.sources[channel.source]
    sizes = [extractor.descriptors[name] for name in channel.columns if name not in learned]
    known = len(sizes) == len(channel.columns)  # a learned descriptor's size is not known
    descriptor = np.ones((1, sum(sizes) + 3 * channel.xyt), np.float32)
    return len(model.representations[number]([descriptor] * known))


def _check_detector(detector: "Detector", sizes: dict[int, int], classes: int) -> None:
    """Raise an error if the shapes of a detector's arrays do not fit together.

    `sizes` gives the number of values in the feature vectors in each view (an encoding of a
    recording), by the view's number.
    """
    for span in detector.spans:
        _require(span.first <= span.last and span.reach in REACHES)
        _require(0 < span.size <= sizes[span.view])
    decoder, states = detector.decoder, len(detector.decoder.states)
    scores = detector.classifier.scores(np.zeros((1, sum(span.size for span in detector.spans))))
    _require(scores.shape == (1, classes) and np.isfinite(decoder.probabilities(scores)).all())
    # The compiled decoder does not check the bounds of its arrays.
    _require(decoder.states.shape == (states, classes) and decoder.states.dtype == bool)
    _require(decoder.transitions.shape == (states, states) and decoder.bonus.shape == (states,))
    _require(decoder.trust.shape == detector.familiarity.limit.shape == ())
    _require(detector.held_out_f1.shape == detector.trivial_f1.shape == (classes,))
    _require(detector.familiarity.examples.shape[1:] == (Scene().descriptors["layout"],))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The parts of the model do not fit together.")
