"""Bringing the model files of earlier releases to the present format as they are opened."""

from typing import Any

import numpy as np

Stored = dict[str, Any]
Arrays = dict[str, np.ndarray]


def migrate(stored: Stored, arrays: Arrays) -> tuple[Stored, Arrays]:
    """Convert a model's header and arrays to the present file format, keeping its predictions.

    Returns:
        The fields of a `Header`, and the arrays under their present names.
    """
    fields = {name: stored[name] for name in stored if name not in ("kind", "version", "made_by")}
    if stored["version"] == 1:
        fields = _name_the_one_source(fields)
    if stored["version"] <= 2:
        arrays = _weights_by_kernel(fields, arrays)
    if stored["version"] == 2 and "+" not in str(stored["made_by"].get("code")):
        fields["edits"] = {"clips": "", "recordings": ""}  # it was trained with unedited code
    for source in fields["sources"]:
        if source["features"]["name"] == "video-network":  # it saw no mirrored frames unless told
            source["features"]["options"].setdefault("mirror_half", False)
    return fields, arrays


def _name_the_one_source(fields: Stored) -> Stored:
    """Convert a header of format 1, which describes one feature extractor, to list extractors."""
    source = {name: fields.pop(name) for name in ("features", "steps", "cap", "descriptors")}
    channels = [{**channel, "source": 0} for channel in fields["channels"]]
    return fields | {"sources": [source], "channels": channels, "conditions": None}


def _weights_by_kernel(fields: Stored, arrays: Arrays) -> Arrays:
    """Convert classifier weights from formats 1 and 2, which stored them by descriptor type.

    The weights are stacked for each kernel, which is the group of descriptor types that one
    classifier sees. A detector of format 2 added up its kernels' scores and had one intercept for
    the sum. The first kernel now gets that intercept, and the others get zero.
    """
    arrays = dict(arrays)
    shared = arrays.pop("intercept", None)
    for number, kernel in enumerate(fields["kernels"]):
        names = [f"channels/{channel}/weights" for channel in kernel["channels"]]
        if names[0] in arrays:
            arrays[f"kernels/{number}/weights"] = np.vstack([arrays.pop(name) for name in names])
        if shared is not None:
            arrays[f"kernels/{number}/intercept"] = shared * (number == 0)
    return arrays
