"""Checking a video in the same pass that decodes it for the feature extractors."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from av.video import VideoFrame

from actionwords.video.container import naming_errors
from actionwords.video.decoder import Decoder
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, Prober


class CheckingDecoder(Decoder):
    """Yields the same frames as a plain `Decoder`, and meanwhile checks the video as `probe` does.

    The check drops damaged frames, whereas a plain decoder lets FFmpeg conceal the damage. Both
    give the same frames up to the first damaged packet. From there on, the frames therefore come
    from a plain decoder, and the check is finished in a pass of its own. An intact video is decoded
    only once.

    Args:
        threads: the number of threads that may decode large frames.

    Attributes:
        expected: the properties that the video will turn out to have, if it has no faults.
    """

    def __init__(self, path: Path | str, preparation: Preparation, threads: int) -> None:
        super().__init__(path)
        with naming_errors(path):
            self._prober = Prober(path, preparation, threads)
        self._strict_decoder = strict = self._prober.decoder
        self.timing, self.pixel_shape, self.start = strict.timing, strict.pixel_shape, strict.start
        self.expected, self._is_used = self._prober.expected(), False

    def __iter__(self) -> Iterator[VideoFrame]:
        yielded, is_first_pass, self._is_used = 0, not self._is_used, True
        for frame in self._prober if is_first_pass else ():
            if not self._strict_decoder.faultless:
                break
            yielded += 1
            yield frame
        if not (is_first_pass and self._strict_decoder.faultless):
            yield from islice(super().__iter__(), yielded, None)

    def measured(self) -> Probe:
        """Finish the check, and return the video's properties."""
        self._is_used = True
        with naming_errors(self.path):
            return self._prober.measured()
