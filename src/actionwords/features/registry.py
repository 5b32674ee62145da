"""The built-in feature extractors, by their names in the configuration's `features` setting."""

from actionwords.features.extractor import Extractor
from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
from actionwords.features.networks.image import ImageNetwork
from actionwords.features.networks.video import VideoNetwork
from actionwords.features.stip.points import InterestPoints
from actionwords.features.vectors import VectorTable

EXTRACTORS: dict[str, type[Extractor]] = {
    kind.name: kind
    for kind in (
        ImprovedTrajectories,
        DenseTrajectories,
        InterestPoints,
        VectorTable,
        ImageNetwork,
        VideoNetwork,
    )
}
