"""Rule fuse: the Gram matrix that each SVM sees."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actionwords.classify.fusion import fuse_grams
from actionwords.storage import Archive, write_archive


def run(output: Path, grams: str, kernels: Mapping[str, Mapping[str, Any]]) -> None:
    """A kernel names its `channels`, and the `order` of their norm."""
    with Archive(grams, "grams") as source, write_archive(output, "grams") as archive:
        for name, kernel in kernels.items():
            parts = (source[f"{channel}/gram"] for channel in kernel["channels"])
            counts = source[f"{kernel['channels'][0]}/counts"]
            archive.add({"gram": fuse_grams(parts, kernel["order"]), "counts": counts}, f"{name}/")
