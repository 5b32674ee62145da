"""Writing an experiment's test predictions, and a trained model's file.

The workflow's rules for labelled clips and its rules for long recordings share these functions.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.datasets.manifest import Manifest
from actionwords.model.format import KIND, VERSION
from actionwords.stages.inputs import read_fitted
from actionwords.stages.settings import Input
from actionwords.support.storage import Writer, write_archive

#: A fold's arrays by name, with rows for its test videos; and the settings that its training chose.
Outcome = tuple[dict[str, np.ndarray], dict[str, str]]


def add_scores(
    archive: Writer, key: str, data: Manifest, folds: Iterable[Outcome], counts: np.ndarray
) -> None:
    """Store an experiment's test predictions in an archive, as arrays named `KEY/NAME/SPLIT`.

    KEY is the result's identifying digest, NAME is an array's name such as "scores", and SPLIT is
    the number of the train/test split. Under cross-validation all folds are joined as split 0. The
    entry `chose` of the archive's header lists the hyperparameters that each fold's training chose.

    Args:
        counts: (videos, 2), how many features of each video were encoded, and how many were found.
    """
    by_fold, chosen = zip(*folds, strict=True)
    for name in by_fold[0]:
        parts = [arrays[name] for arrays in by_fold]
        splits = [np.concatenate(parts)] if data.cross_validated else parts
        archive.add({f"{name}/{i}": split for i, split in enumerate(splits)}, f"{key}/")
    archive.add({"counts": counts}, f"{key}/")
    archive.header.setdefault("chose", {})[key] = chosen


@contextmanager
def write_model(
    output: Path, header: Mapping[str, Any], fitted: Mapping[str, Input]
) -> Iterator[Writer]:
    """Create a model's file, copy its fitted parts into it, and yield the open writer.

    The fitted parts are codebooks, mean embeddings and the weights of learned descriptors.
    """
    with write_archive(output, KIND, VERSION) as model:
        model.header |= header
        for prefix, result in fitted.items():
            group, name, _ = prefix.split("/")
            kind = "learn"
            if group == "channels":
                kind = "codebook" if header["channels"][int(name)]["encoder"] else "centre"
            model.add(read_fitted(result, kind), prefix)
        yield model
