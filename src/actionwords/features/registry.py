"""The extractors by name."""

from actionwords.features.extractor import Extractor
from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
from actionwords.features.stip.points import InterestPoints

EXTRACTORS: dict[str, type[Extractor]] = {
    "idt": ImprovedTrajectories,
    "dt": DenseTrajectories,
    "stip": InterestPoints,
}
