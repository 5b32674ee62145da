"""Bringing the model files of earlier releases to the present format as they are opened."""

from typing import Any

import numpy as np

Stored = dict[str, Any]
Arrays = dict[str, np.ndarray]


def migrate(stored: Stored, arrays: Arrays) -> tuple[Stored, Arrays]:
    """Convert a header and arrays of any format version. The model's answers stay the same.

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
    return fields, arrays


def _name_the_one_source(fields: Stored) -> Stored:
    """Move the single source of format 1 out of the header and into a list of sources."""
    source = {name: fields.pop(name) for name in ("features", "steps", "cap", "descriptors")}
    channels = [{**channel, "source": 0} for channel in fields["channels"]]
    return fields | {"sources": [source], "channels": channels, "conditions": None}


def _weights_by_kernel(fields: Stored, arrays: Arrays) -> Arrays:
    """Join each kernel's weights, which models of clips stored by channel.

    A detector of format 2 had one intercept, which the first of its summed kernels now carries.
    """
    arrays = dict(arrays)
    shared = arrays.pop("intercept", None)
    for number, kernel in enumerate(fields["kernels"]):
        names = [f"channels/{i}/weights" for i in kernel["channels"]]
        if names[0] in arrays:
            arrays[f"kernels/{number}/weights"] = np.vstack([arrays.pop(name) for name in names])
        if shared is not None:
            arrays[f"kernels/{number}/intercept"] = shared * (number == 0)
    return arrays
