"""Describing a saved model and its test, for the methods paragraph of `evaluate`."""

from dataclasses import asdict

from actionwords.figures.evidence.pipeline import Codebook, describe_pipeline
from actionwords.model.model import Model
from actionwords.model.timeline import used_kernels
from actionwords.support.digests import file_digest
from actionwords.support.wording import counted


def pipeline_of(model: Model) -> dict[str, str]:
    """Describe the features that a saved model's answers depend on, and its classifier."""
    header, codebooks = model.header, dict[int, Codebook | None]()
    for kernel in used_kernels(model):
        for number in header.kernels[kernel].channels:
            codebooks[number] = None
            if vocabulary := getattr(model.representations[number], "vocabulary", None):
                axes = vocabulary.projection.matrix
                pca = axes is not None and axes.shape[1]
                codebooks[number] = Codebook(len(vocabulary.codebook.words), pca)
    return describe_pipeline(asdict(header), codebooks, (header.training or {}).get("classifier"))


def training_of(model: Model, overlaps: bool) -> str:
    """Say which file a model is, what it was trained on, and how that differs from the test data.

    Args:
        overlaps: whether any tested video or subject was used in training.
    """
    text = f"The model (SHA-256 {file_digest(model.path)[:16]}) had been trained beforehand"
    if not (record := model.header.training):
        return f"{text}. [State on which videos, since its file does not record them.]"
    text += f" on {counted(len(record['videos']), 'video file')}"
    if record["subjects"]:
        text += f" of {counted(len(record['subjects']), 'subject')}"
    text += f" (data fingerprint {record.get('fingerprint')})"
    return text + ("." if overlaps else ". No test video was among its training videos.")
