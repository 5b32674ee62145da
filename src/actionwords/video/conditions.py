"""Bringing videos to a common size and frame rate, because every feature depends on both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from actionwords.errors import InputError
from actionwords.video.clip import window
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, check_size

TOLERANCE = 1.3  # sizes or rates within this ratio are alike, such as 24 and 30 frames/s
MOST_ENLARGED, MOST_SLOWED = 4, 3  # the largest factors by which size and frame rate may change
FEWEST_CROPS = 10  # this many different sizes suggest that the videos are crops
#: Some cameras pad their frame rate by showing each picture several times. For each number of
#: repeats, this is the share of a study's videos from which we assume such a camera. In ordinary
#: footage from the web, up to a sixth of the videos show each picture twice.
PADDED = {2: 0.45, 3: 0.15}


def comparable(preparation: Preparation, probes: Mapping[str, Probe]) -> Preparation:
    """Choose how to resize and resample a set of videos to one size and one frame rate.

    `preparation` holds the user's settings for crop, size and rate. The result is a copy of it with
    the chosen size and rate. Sizes and rates change only if they differ by more than the factor
    `TOLERANCE`. The common short side is the smallest one after the smallest tenth of the videos is
    set aside, and the common rate is the slowest one. Setting `short_side` or `max_fps` to None
    keeps the sizes or the rates as they are. Sizes are also kept if most of them occur only once,
    because such videos were probably cut out of larger pictures, so their size does not tell how
    large the subject appears.

    Args:
        probes: the measured properties of each video, by the video's name.
    """
    sides = [min(preparation.size(video.size)) for video in probes.values()]
    sizes = {tuple(video.size) for video in probes.values()}
    crops = len(sizes) >= max(FEWEST_CROPS, len(probes) / 2)
    if preparation.short_side and not crops and max(sides) > TOLERANCE * min(sides):
        side = int(np.quantile(sides, 0.1, method="lower"))
        preparation = replace(preparation, short_side=side, min_side=side)

    if not (limit := preparation.max_fps):
        return preparation
    repeats = np.array([video.repeats for video in probes.values()])
    padded = next((n for n, share in PADDED.items() if (repeats >= n).mean() >= share), np.inf)
    usual = int(np.median(repeats[repeats >= padded])) if padded < np.inf else 1
    rates = {
        name: min(video.rate / (usual if video.repeats >= padded else 1), limit)
        for name, video in probes.items()
        if video.rate
    }
    if not rates or max(rates.values()) <= TOLERANCE * (slowest := min(rates.values())):
        return preparation
    median = np.median(list(rates.values()))
    if slow := [
        f"{name}: {rate:.3g} frames/s"
        for name, rate in rates.items()
        if 1.02 * MOST_SLOWED * rate < median
    ]:
        advice = f"Remove them, or reduce all videos to their rate with `max_fps: {slowest:.3g}`."
        raise InputError.listing(
            f"videos are far slower than the usual {median:.3g} frames/s", slow, advice
        )
    return replace(preparation, max_fps=round(slowest, 2))


@dataclass(frozen=True)
class Conditions:
    """The sizes and frame rates at which a model's training videos were tracked.

    Attributes:
        sides: the least and the greatest short side, in pixels.
        rates: the least and the greatest frame rate in frames per second, or None if no video
            states a rate.
        picture_rate: the frame rate that 95% of the videos reach, not counting frames that merely
            repeat the frame before.
        cropped: the widths and heights of the videos before the setting `crop` was applied, or
            before they were divided into regions. It is empty if neither was done.
        frames: the median and the greatest number of frames in a video.
    """

    sides: Sequence[int]
    rates: Sequence[float] | None
    picture_rate: float | None
    cropped: Sequence[Sequence[int]] = ()
    frames: Sequence[int] = ()

    def __post_init__(self) -> None:
        pairs = [self.sides, self.rates or (1, 1), self.frames or (1, 1), *self.cropped]
        if not all(len(pair) == 2 and min(pair) > 0 for pair in pairs):
            raise ValueError(
                "The training videos' sizes and rates must be pairs of positive numbers."
            )

    @classmethod
    def of(cls, preparation: Preparation, probes: Sequence[Probe]) -> Self:
        """Summarise the sizes and frame rates that videos have after cropping and resampling."""
        sides = [min(preparation.size(video.size)) for video in probes]
        cropped = sorted({tuple(video.size) for video in probes if preparation.crop})
        stated = [(video.rate, video.rate / video.repeats) for video in probes if video.rate]
        frames = np.quantile([video.frames for video in probes], [0.5, 1]).astype(int).tolist()
        if not stated:
            return cls([min(sides), max(sides)], None, None, cropped, frames)
        rates, pictures = np.minimum(stated, preparation.max_fps or np.inf).T.tolist()
        usual = float(np.quantile(pictures, 0.05, method="lower"))
        return cls([min(sides), max(sides)], [min(rates), max(rates)], usual, cropped, frames)

    def adapt(self, preparation: Preparation, path: Path | str, video: Probe) -> Preparation:
        """Choose how to crop, resize and resample a new video to resemble the training videos.

        `preparation` holds the settings that were used in training, and the result is an adjusted
        copy.
        """
        has_known_size = list(video.size) in map(list, self.cropped)
        if has_known_size and not preparation.crop:
            width, height = video.size
            raise InputError(
                f"{path} is {width}x{height}, and the model has seen videos of that size only "
                "divided into regions. Give its regions: to `detect` in a sheet (--sheet), and to "
                "`show` as --crop. If it shows one subject, give one region of the whole picture."
            )
        if preparation.crop and not has_known_size:
            preparation = replace(preparation, crop=self._crop(preparation.crop, path, video.size))
        least, greatest = self.sides
        window(path, video.size, preparation)
        if MOST_ENLARGED * (side := min(Preparation(preparation.crop).size(video.size))) < least:
            raise InputError(
                f"{path} has a short side of {side} pixels, and the model was trained at {least} "
                "pixels or more. That is too far to enlarge the video. Use a video of higher "
                f"resolution, or train a model with `short_side: {side}`."
            )
        preparation = replace(preparation, min_side=least, short_side=greatest)
        check_size(path, video.size, preparation)
        rate = min(video.rate or 0, preparation.max_fps or np.inf)  # as training would have it
        if self.rates and rate > TOLERANCE * self.rates[1]:
            preparation = replace(preparation, max_fps=self.rates[1])
        return preparation

    def check_rate(self, path: Path | str, video: Probe) -> None:
        """Raise an error if a video's frame rate is far below that of the training videos.

        A video with a higher rate can be matched to them by dropping frames, but missing frames
        cannot be made up.
        """
        if not (self.rates and self.picture_rate and video.rate):
            return
        rate = video.rate / video.repeats
        known_padding = 1.1 * rate >= self.picture_rate and TOLERANCE * video.rate >= self.rates[0]
        if TOLERANCE * rate < self.rates[0] and not known_padding:
            padded = f" (padded to {video.rate:.3g} with repeats)" * (video.repeats > 1)
            trained = " to ".join(dict.fromkeys(f"{bound:.3g}" for bound in self.rates))
            raise InputError(
                f"{path} has {rate:.3g} frames/s{padded}, and the model was trained at {trained} "
                "frames/s, so the label predicted for this video could not be trusted. Train a "
                f"model with `max_fps: {rate:.3g}`, or add --any-rate to the command to label the "
                "video all the same."
            )

    def _crop(self, crop: Sequence[int], path: Path | str, size: Sequence[int]) -> list[int]:
        """Scale the training videos' crop to a video of another size but the same aspect ratio."""
        for known in self.cropped:
            zoom = np.divide(size, known)
            if zoom.max() < 1.01 * zoom.min():
                return np.multiply(crop, np.tile(zoom, 2)).astype(int).tolist()
        width, height = (*self.cropped, crop[2:])[0]
        raise InputError(
            f"{path} is {size[0]}x{size[1]}, and the model's crop is for {width}x{height}. "
            "Use videos with that aspect ratio, or train a model with another `crop`."
        )
