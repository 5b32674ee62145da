"""Making videos comparable in size and frame rate, on which every feature depends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from actionwords.errors import InputError
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, check_size

TOLERANCE = 1.3  # sizes or rates within this ratio are alike, such as 24 and 30 frames/s
MOST_ENLARGED, MOST_SLOWED = 4, 3  # times
FEWEST_CROPS = 10
#: By the frames that show each picture, the share of videos from which padding is a camera's
#: mark. Ordinary footage from the web has up to a sixth that show each picture twice.
PADDED = {2: 0.45, 3: 0.15}


def comparable(preparation: Preparation, probes: Mapping[str, Probe]) -> Preparation:
    """The preparation that brings a study's videos to one size and rate, where they differ much.

    Sizes come to the smallest but for a tenth, and rates to the slowest. A `short_side` or
    `max_fps` of None keeps them. So do sizes that mostly occur once: those are crops, whose
    size says nothing about their scale.

    Args:
        probes: by the videos' names.
    """
    sides = [min(preparation.size(each.size)) for each in probes.values()]
    sizes = {tuple(each.size) for each in probes.values()}
    crops = len(sizes) >= max(FEWEST_CROPS, len(probes) / 2)
    if preparation.short_side and not crops and max(sides) > TOLERANCE * min(sides):
        side = int(np.quantile(sides, 0.1, method="lower"))
        preparation = replace(preparation, short_side=side, min_side=side)

    if not (limit := preparation.max_fps):
        return preparation
    repeats = np.array([each.repeats for each in probes.values()])
    padded = next((n for n, share in PADDED.items() if (repeats >= n).mean() >= share), np.inf)
    usual = int(np.median(repeats[repeats >= padded])) if padded < np.inf else 1
    rates = {
        name: min(each.rate / (usual if each.repeats >= padded else 1), limit)
        for name, each in probes.items()
        if each.rate
    }
    if not rates or max(rates.values()) <= TOLERANCE * (slowest := min(rates.values())):
        return preparation
    median = np.median(list(rates.values()))
    if slow := [
        f"{name}: {rate:.3g} frames/s"
        for name, rate in rates.items()
        if 1.02 * MOST_SLOWED * rate < median
    ]:
        advice = f"Remove them, or bring all down to them with `max_fps: {slowest:.3g}`."
        raise InputError.listing(f"videos are far slower than the usual {median:.3g}", slow, advice)
    return replace(preparation, max_fps=round(slowest, 2))


@dataclass(frozen=True)
class Conditions:
    """The sizes and frame rates at which a model's training videos were tracked.

    Attributes:
        sides: the least and the greatest short side.
        rates: the least and the greatest frames a second; None if no video states a rate.
        picture_rate: the new pictures a second that 19 videos in 20 reach.
        cropped: the displayed sizes from which a crop was taken.
        frames: the median and the greatest number of a video's frames.
    """

    sides: Sequence[int]
    rates: Sequence[float] | None
    picture_rate: float | None
    cropped: Sequence[Sequence[int]] = ()
    frames: Sequence[int] = ()

    def __post_init__(self) -> None:
        pairs = [self.sides, self.rates or (1, 1), self.frames or (1, 1), *self.cropped]
        if not all(len(pair) == 2 and min(pair) > 0 for pair in pairs):
            raise ValueError("sizes and rates are pairs of positive numbers")

    @classmethod
    def of(cls, preparation: Preparation, probes: Sequence[Probe]) -> Self:
        """Those of some videos under a preparation."""
        sides = [min(preparation.size(each.size)) for each in probes]
        cropped = sorted({tuple(each.size) for each in probes if preparation.crop})
        stated = [(each.rate, each.rate / each.repeats) for each in probes if each.rate]
        frames = np.quantile([each.frames for each in probes], [0.5, 1]).astype(int).tolist()
        if not stated:
            return cls([min(sides), max(sides)], None, None, cropped, frames)
        rates, pictures = np.minimum(stated, preparation.max_fps or np.inf).T.tolist()
        usual = float(np.quantile(pictures, 0.05, method="lower"))
        return cls([min(sides), max(sides)], [min(rates), max(rates)], usual, cropped, frames)

    def adapt(self, preparation: Preparation, path: Path | str, video: Probe) -> Preparation:
        """The training videos' preparation, changed so that a new video meets these conditions."""
        if preparation.crop and list(video.size) not in map(list, self.cropped):
            preparation = replace(preparation, crop=self._crop(preparation.crop, path, video.size))
        least, greatest = self.sides
        if MOST_ENLARGED * (side := min(Preparation(preparation.crop).size(video.size))) < least:
            raise InputError(
                f"{path} has a short side of {side} pixels, and the model was trained at {least}. "
                f"Train one with `short_side: {side}`."
            )
        preparation = replace(preparation, min_side=least, short_side=greatest)
        check_size(path, video.size, preparation)
        rate = min(video.rate or 0, preparation.max_fps or np.inf)  # as training would have it
        if self.rates and rate > TOLERANCE * self.rates[1]:
            preparation = replace(preparation, max_fps=self.rates[1])
        return preparation

    def check_rate(self, path: Path | str, video: Probe) -> None:
        """Refuse a video that is too slow: frames can be dropped, but not made up."""
        if not (self.rates and self.picture_rate and video.rate):
            return
        rate = video.rate / video.repeats
        known_padding = 1.1 * rate >= self.picture_rate and TOLERANCE * video.rate >= self.rates[0]
        if TOLERANCE * rate < self.rates[0] and not known_padding:
            padded = f" (padded to {video.rate:.3g} with repeats)" * (video.repeats > 1)
            trained = " to ".join(dict.fromkeys(f"{each:.3g}" for each in self.rates))
            raise InputError(
                f"{path} has {rate:.3g} frames/s{padded}, and the model was trained at {trained}, "
                f"so its label could not be trusted. Train one with `max_fps: {rate:.3g}`, "
                "or add --any-rate."
            )

    def _crop(self, crop: Sequence[int], path: Path | str, size: Sequence[int]) -> list[int]:
        """The same part of a picture of another size."""
        for known in self.cropped:
            zoom = np.divide(size, known)
            if zoom.max() < 1.01 * zoom.min():
                return np.multiply(crop, np.tile(zoom, 2)).astype(int).tolist()
        width, height = (*self.cropped, crop[2:])[0]
        raise InputError(
            f"{path} is {size[0]}x{size[1]}, and the model's crop is for {width}x{height}. "
            "Give it videos of that shape, or train one with another `crop`."
        )
