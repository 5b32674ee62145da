"""Rule rerank: scores after MIR, or after fusing them with its ranks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actionwords.classify.rerank import rerank
from actionwords.storage import Archive, write_archive


def run(output: Path, scores: str, cells: Mapping[str, Mapping[str, Any]]) -> None:
    """Each cell names the `source` cell of the classify job, a `method` and its `iterations`."""
    with Archive(scores, "scores") as source, write_archive(output, "scores") as archive:
        for name, cell in cells.items():
            archive.add({"counts": source[f"{cell['source']}/counts"]}, f"{name}/")
            for split, values in source.group(f"{cell['source']}/scores/").items():
                archive.add(
                    {split: rerank(values, cell["method"], cell["iterations"])}, f"{name}/scores/"
                )
