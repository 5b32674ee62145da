"""Storing a video's pooled codes as 16-bit floats (bfloat16), which halves their size.

bfloat16 has the range of float32, and a relative rounding error of at most 0.4%.
"""

import numpy as np


def to_half(values: np.ndarray) -> np.ndarray:
    """Round finite float32 values to bfloat16, and return their bits as uint16."""
    return ((values.view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def to_single(stored: np.ndarray) -> np.ndarray:
    """Convert the uint16 output of `to_half` back to float32. Other arrays pass unchanged."""
    return (
        (stored.astype(np.uint32) << 16).view(np.float32) if stored.dtype == np.uint16 else stored
    )
