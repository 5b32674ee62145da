"""The boxes and arrows from which flow diagrams are drawn."""

from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch
from matplotlib.typing import ColorType

from actionwords.figures.style import INK, PALE

Point = tuple[float, float]


def box(axes: Axes, centre: Point, size: Point, text: str, colour: ColorType = PALE) -> None:
    """Draw a rounded box with a label in it. The centre and the size are in data coordinates."""
    corner = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    style = f"round,pad=0,rounding_size={min(size) / 6}"
    axes.add_patch(
        FancyBboxPatch(
            corner, *size, boxstyle=style, facecolor=colour, edgecolor=INK, linewidth=0.4
        )
    )
    axes.text(*centre, text, ha="center", va="center", size=6.5, color=INK)


def arrow(axes: Axes, start: Point, end: Point, colour: str = INK, width: float = 0.6) -> None:
    """Draw an arrow between two points, which are given in data coordinates."""
    style = {
        "arrowstyle": "-|>",
        "color": colour,
        "lw": width,
        "shrinkA": 0,
        "shrinkB": 0,
        "mutation_scale": 5,
    }
    axes.annotate("", end, start, arrowprops=style, annotation_clip=False)
