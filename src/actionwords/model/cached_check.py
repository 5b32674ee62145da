"""Checking a new video only once, if possible in the pass that extracts its features."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.model.cache import Cache
from actionwords.model.file import File
from actionwords.revisions.code_digests import code_digest, module_file
from actionwords.support.machine import video_threads
from actionwords.support.storage import read_json, write_json
from actionwords.video.checking import CheckingDecoder
from actionwords.video.pictures import video_digest
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe

Opened = TypeVar("Opened")


class CachedCheck:
    """The check of one video file, whose findings are read from the cache or stored there.

    Attributes:
        probed: what the first call of `probe` returned.
        decoder: while the check is unfinished, the decoder that checks the frames that it yields.
            Otherwise None.
    """

    probed: Probe

    def __init__(self, video: File, cache: Cache) -> None:
        self.video, self.cache, self._stamp = video, cache, stamp(video)
        self.decoder: CheckingDecoder | None = None
        self._place, self._is_started = (str(Path(video).resolve()), self._stamp), False

    @cached_property
    def digest(self) -> str:
        """A digest of the contents of the file, which needs no decoding."""
        code = code_digest(module_file(video_digest.__module__))
        file = self.cache.file("digest", self._place, code)
        try:
            return str(read_json(file)["digest"])
        except (InputError, FileNotFoundError):
            digest = video_digest(self.video)
        self.require_unchanged()
        write_json(file, {"digest": digest})
        return digest

    def open(self, open_video: Callable[[], Opened], extract: Callable[[Opened], object]) -> Opened:
        """Open the video, and finish its check. A new video's features are extracted meanwhile.

        A new video is first opened with the properties that its packets promise. It is opened again
        when its frames have been checked, so that any warning or refusal rests on what was found.

        Args:
            open_video: makes the `CachedVideo` objects that use this check.
            extract: extracts the features of what `open_video` returned.
        """
        opened = open_video()
        if not self.decoder:
            return opened
        extract(opened)
        self._finish(self.decoder)
        return open_video()

    def probe(self, video: File, preparation: Preparation) -> Probe:
        """Return the video's properties. While the check is unfinished, they are estimates."""
        if self._is_started:
            return self.probed
        code = code_digest(module_file(CheckingDecoder.__module__))
        self._file = self.cache.file("check", self._place, asdict(preparation), code)
        try:
            self.probed = Probe(**read_json(self._file)["probe"])
        except (InputError, FileNotFoundError):
            self.decoder = CheckingDecoder(video, preparation, video_threads())
            self.probed = self.decoder.expected
            if not self.decoder.timing.rate:  # it may be no video at all, but a single picture
                self._finish(self.decoder)
        self._is_started = True
        return self.probed

    def require_unchanged(self) -> None:
        """Raise an error if the video's file has changed since this check was created."""
        if stamp(self.video) != self._stamp:
            raise InputError(
                f"{self.video} changed while it was read. Wait until it is fully recorded or "
                "copied, and run the same command again."
            )

    def _finish(self, decoder: CheckingDecoder) -> None:
        """Check the frames that have not been decoded yet, and store the findings."""
        self.probed, self.decoder = decoder.measured(), None
        self.require_unchanged()
        write_json(self._file, {"probe": asdict(self.probed)})
