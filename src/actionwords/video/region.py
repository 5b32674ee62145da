"""Regions: named rectangles of a video's picture, each of which shows one arena or cage."""

from typing import NamedTuple

#: The headings under which a table gives a region, in the order of the fields of `Region`.
REGION_COLUMNS = ("region", "left", "top", "width", "height")


class Region(NamedTuple):
    """A named rectangle of a video's picture, which is treated as a recording of its own.

    The four numbers are pixels of the video as a player displays it, counted from the top left
    corner.

    Example:
        >>> Region("cage 2", 320, 0, 320, 240).crop
        [320, 0, 320, 240]
    """

    name: str
    left: int
    top: int
    width: int
    height: int

    @property
    def crop(self) -> list[int]:
        """The rectangle as `Preparation` takes it: left, top, width and height."""
        return [self.left, self.top, self.width, self.height]

    def overlap(self, other: "Region") -> float:
        """Compute the share of the smaller of two regions that lies inside the other one."""
        right = min(self.left + self.width, other.left + other.width)
        bottom = min(self.top + self.height, other.top + other.height)
        width, height = right - max(self.left, other.left), bottom - max(self.top, other.top)
        smaller_area = min(self.width * self.height, other.width * other.height)
        return max(width, 0) * max(height, 0) / smaller_area


def with_region(video_name: str, region: Region | None) -> str:
    """Name one region of a video, as in "day1.mp4 [cage 2]". A whole video keeps its name."""
    return f"{video_name} [{region.name}]" if region else video_name
