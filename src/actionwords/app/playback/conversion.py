"""Converting a video in which one cannot jump to an exact frame into short parts in the cache."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.model.cache import Cache
from actionwords.revisions.code_digests import code_digest, module_file
from actionwords.support.storage import Archive, whole, write_archive
from actionwords.video.clip import Clip
from actionwords.video.display import resize
from actionwords.video.preparation import Preparation
from actionwords.video.seeking import OPEN_FILES, FrameTable, frame_table

PART = 320  # frames in a part. The first part can be played while the others are converted.
SHORT_SIDE = 720
ENCODING = {"preset": "ultrafast", "crf": "23", "g": "32", "threads": "1"}
KIND = "playback"


class Conversion:
    """The converted copy of one video, which has exactly the frames that training decodes."""

    def __init__(self, path: Path) -> None:
        self._path, self._cache = path, Cache()
        self._key = str(path.resolve()), stamp(path), code_digest(module_file(Clip.__module__))

    def part(self, number: int) -> FrameTable:
        """Open the part that begins at the frame `number * PART`.

        Raises:
            FileNotFoundError: if the part has been deleted from the cache.
        """
        file = self._part_file(number)
        try:
            return _table_of(file, file.stat().st_size)
        except InputError:
            file.unlink()
            raise FileNotFoundError(file) from None

    def run(self) -> Iterator[list[float]]:
        """Write the parts that the cache lacks, and yield the times of each part's frames."""
        record = self._cache.file(KIND, *self._key)
        with suppress(InputError, FileNotFoundError), Archive(record, KIND) as archive:
            stored = archive["times"]
            if all(self._part_file(n).exists() for n in range(-(-len(stored) // PART))):
                yield stored.tolist()
                return
        clip, times = Clip(self._path, Preparation(short_side=SHORT_SIDE)), list[float]()

        def timed_pictures() -> Iterator[np.ndarray]:
            for picture in clip:
                times.append(clip.time)
                yield picture

        pictures = timed_pictures()
        for number, first in zip(count(), pictures):
            _write_part(self._part_file(number), chain([first], islice(pictures, PART - 1)))
            yield times[number * PART :]
        with write_archive(record, KIND) as writer:
            writer.add({"times": np.array(times)})

    def _part_file(self, number: int) -> Path:
        return self._cache.file(KIND, *self._key, number)


@lru_cache(OPEN_FILES)
def _table_of(part: Path, size: int) -> FrameTable:
    """List a part's frames. With another `size` in bytes, the file is read again."""
    if not (table := frame_table(part)):
        raise InputError(f"{part} is damaged.")
    return table


def _write_part(file: Path, pictures: Iterator[np.ndarray]) -> None:
    """Encode pictures as H.264. Their true times are kept elsewhere, so the rate is arbitrary."""
    with (
        whole(file) as partial,
        partial.open("wb") as opened,
        av.open(opened, "w", "mp4") as container,
    ):
        stream: Any = container.add_stream("h264", 25, ENCODING)
        for number, picture in enumerate(pictures):
            if not number:  # H.264 needs even sides
                stream.height, stream.width = (side + side % 2 for side in picture.shape[:2])
            even = resize(picture, (stream.width, stream.height))
            frame = av.VideoFrame.from_ndarray(even, "bgr24")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
