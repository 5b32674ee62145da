"""Action recognition in video with a bag of visual words (Peng et al. 2014, Lan et al. 2015).

The package exports feature extractors such as `ImprovedTrajectories`, the learned descriptors `LOP`
and `LOF`, the encoder `BagOfWords`, the classifier `OneVsRest`, and `Model`, which applies a
trained model to new videos. docs/api.md describes them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

#: Each module is imported when one of its names is first used, so that commands start at once.
_EXPORTS = {
    "classify.estimator": ["OneVsRest"],
    "encoding.bag": ["BagOfWords"],
    "encoding.encoder": ["Encoder"],
    "errors": ["InputError", "VideoWarning"],
    "features.extractor": ["Extractor"],
    "features.idt.trajectories": ["DenseTrajectories", "ImprovedTrajectories"],
    "features.stip.points": ["InterestPoints"],
    "video.preparation": ["Preparation"],
    "video.clip": ["Clip"],
    "learning.convisa": ["LOF", "LOP"],
    "learning.descriptor": ["Descriptor"],
    "model.model": ["Model"],
}
_MODULES = {name: f"{__name__}.{module}" for module, names in _EXPORTS.items() for name in names}

__all__ = [
    "LOF",
    "LOP",
    "BagOfWords",
    "Clip",
    "DenseTrajectories",
    "Descriptor",
    "Encoder",
    "Extractor",
    "ImprovedTrajectories",
    "InputError",
    "InterestPoints",
    "Model",
    "OneVsRest",
    "Preparation",
    "VideoWarning",
]

if TYPE_CHECKING:
    from actionwords.classify.estimator import OneVsRest
    from actionwords.encoding.bag import BagOfWords
    from actionwords.encoding.encoder import Encoder
    from actionwords.errors import InputError, VideoWarning
    from actionwords.features.extractor import Extractor
    from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
    from actionwords.features.stip.points import InterestPoints
    from actionwords.learning.convisa import LOF, LOP
    from actionwords.learning.descriptor import Descriptor
    from actionwords.model.model import Model
    from actionwords.video.clip import Clip
    from actionwords.video.preparation import Preparation


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
