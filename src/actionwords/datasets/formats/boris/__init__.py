"""BORIS: its projects and exports are read as observations, which are then placed in videos."""

from actionwords.datasets.formats.boris.exports import is_header

__all__ = ["is_header"]
