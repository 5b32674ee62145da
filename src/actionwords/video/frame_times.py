"""The times of a video's frames, which are needed for annotations that give frame numbers."""

import av
import numpy as np

from actionwords.errors import InputError
from actionwords.video.container import open_container, read_packets
from actionwords.video.decoder import Decoder


def frame_edges(path: str, fps: float | None) -> np.ndarray:
    """Read when each frame begins and the last one ends, without decoding the video.

    Args:
        fps: the frames per second to assume if the file states none.

    Returns:
        The times in seconds, (frames + 1,), as a player shows them. They are right at a variable
        frame rate too.
    """
    timing = Decoder(path).timing
    if not (rate := timing.rate or fps):
        raise InputError(f"{path} states no frame rate. Set `fps` to its frames per second.")
    with open_container(path) as container:
        [stream] = (stream for stream in container.streams.video if stream.index == timing.stream)
        start, unit = (container.start_time or 0) / av.time_base, float(stream.time_base or 0)
        stamps = [
            packet.dts if packet.pts is None else packet.pts
            for packet in read_packets(container, stream)
            if not packet.is_discard
        ]
    if not timing.seconds or None in stamps:
        return np.arange(len(stamps) + 1) / rate
    times = np.maximum(np.sort(np.array(stamps, float)) * unit - start, 0)
    return np.append(times, times[-1] + 1 / rate)
