"""Rule rerank: scores after MIR, or after fusing them with its ranks."""

from collections.abc import Mapping
from pathlib import Path

from actionwords.classify.rerank import rerank
from actionwords.stages.inputs import read_arrays
from actionwords.stages.settings import Rerank
from actionwords.storage import write_archive


def run(output: Path, batch: Mapping[str, Rerank]) -> None:
    """Write what rule classify does."""
    with write_archive(output, "scores") as archive:
        for key, settings in batch.items():
            for name, values in read_arrays(settings.scores, "scores").items():
                if name.startswith("scores/"):
                    values = rerank(values, settings.method, settings.iterations)
                archive.add({name: values}, f"{key}/")
