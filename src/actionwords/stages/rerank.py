"""Rule rerank: adjust scores by multi-class iterative re-ranking (MIR) or by rank fusion."""

from collections.abc import Mapping
from pathlib import Path

from actionwords.classify.decision import top
from actionwords.classify.rerank import rerank
from actionwords.stages.inputs import read_arrays
from actionwords.stages.settings import Rerank
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Rerank]) -> None:
    """Write the re-ranked scores in the format of the rule classify.

    If each video has one label, the new top score decides that label.
    """
    with write_archive(output, "scores") as archive:
        for key, settings in batch.items():
            arrays = read_arrays(settings.scores, "scores")
            for split, scores in read_arrays(settings.scores, "scores", "scores/").items():
                arrays[f"scores/{split}"] = scores = rerank(
                    scores, settings.method, settings.iterations
                )
                if not settings.multi_label:
                    arrays[f"labels/{split}"] = top(scores)
                    arrays.pop(f"probabilities/{split}", None)
            archive.add(arrays, f"{key}/")
