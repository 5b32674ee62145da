"""Statistics in half the room, as bfloat16: float32's range, and an error of at most 0.4%."""

import numpy as np


def to_half(values: np.ndarray) -> np.ndarray:
    """The upper 16 bits of finite float32 values, rounded, as uint16."""
    return ((values.view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def to_single(stored: np.ndarray) -> np.ndarray:
    """float32, from that or from what `to_half` gave."""
    return (
        (stored.astype(np.uint32) << 16).view(np.float32) if stored.dtype == np.uint16 else stored
    )
