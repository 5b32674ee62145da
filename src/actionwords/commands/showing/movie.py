"""Encoding the pictures that the command `show` has drawn as an H.264 video in an MP4 file."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from actionwords.errors import InputError
from actionwords.support.storage import whole

#: A frame's time in the video, in seconds, and the BGR picture that is drawn for it.
TimedPicture = tuple[float, np.ndarray]
SIGNATURE = "actionwords show"  # the comment by which an earlier output is recognised


def check_output(output: Path) -> None:
    """Check that the command `show` may write its annotated video to the path `output`.

    Raises:
        InputError: if the path does not end in .mp4, or if a file that `show` did not write is
            already there. A video that `show` wrote is recognised by its comment tag, and may be
            replaced.
    """
    if output.suffix != ".mp4":
        raise InputError(
            f"The output's name must end in .mp4, and {output} does not. Give -o such a name."
        )
    if output.exists():
        with (
            suppress(av.FFmpegError),
            output.open("rb") as file,
            av.open(file, "r", metadata_errors="ignore") as earlier,
        ):
            if earlier.metadata.get("comment") == SIGNATURE:
                return
        raise InputError(
            f"{output} exists, and is no earlier output of `show`, so it is not replaced. Name "
            "another file with -o."
        )


def write_movie(output: Path, pictures: Iterable[TimedPicture], start: float) -> None:
    """Encode (seconds, picture) pairs as an H.264 movie that begins at `start` seconds."""
    millisecond, last_stamp = Fraction(1, 1000), -1
    with (
        whole(output) as partial,
        partial.open("wb") as file,
        av.open(file, "w", "mp4") as container,
    ):
        container.metadata["comment"] = SIGNATURE
        stream: Any = container.add_stream("h264", options={"preset": "veryfast", "crf": "21"})
        stream.codec_context.time_base = millisecond
        for time, picture in pictures:
            if last_stamp < 0:
                stream.height, stream.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            last_stamp = max(round(1000 * (time - start)), last_stamp + 1)
            frame.pts, frame.time_base = last_stamp, millisecond
            container.mux(stream.encode(frame))
        if last_stamp < 0:
            raise InputError("The video has no frames between --start and --end. Give other times.")
        container.mux(stream.encode())
