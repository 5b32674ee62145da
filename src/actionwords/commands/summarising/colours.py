"""The colours and the shortened names that the plots of a summary share."""

import textwrap
from typing import Any

import seaborn as sns

#: Paul Tol's bright and muted schemes, which people with colour blindness can tell apart.
BRIGHT = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377"]
MUTED = [
    *("#332288", "#CC6677", "#117733", "#DDCC77", "#88CCEE"),
    *("#882255", "#44AA99", "#999933", "#AA4499", "#000000"),
]


def palette(count: int) -> list[Any]:
    """Choose `count` colours that are as easy to tell apart as their number allows."""
    if count > len(MUTED):
        return list(sns.color_palette("husl", count))
    return (BRIGHT if count <= len(BRIGHT) else MUTED)[:count]


def shown(name: str, width: int, lines: int = 2) -> str:
    """Wrap a user's name to fit a plot. An empty name is shown as "(none)"."""
    return textwrap.fill(name or "(none)", width, max_lines=lines, placeholder="…")
