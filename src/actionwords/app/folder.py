"""The folder that is being labelled: which videos it holds, and which files may be served."""

import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from actionwords.app.playback.video import Playback
from actionwords.datasets.own.folders import OUTPUT_MARK, videos_under
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError

#: The subfolder in which the app trains and detects.
RESULTS = "actionwords-results"


class Folder:
    """Finds the videos under a folder, and opens them for playing.

    Attributes:
        videos: the paths of the videos, relative to the folder and with forward slashes.
        unusable: for each file that cannot be labelled, a message that says why.
    """

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder. Name the folder that holds your recordings.")
        self.root = root.resolve()
        self.videos: list[str] = []
        self.unusable: dict[str, str] = {}
        self._playbacks: dict[str, Playback] = {}
        self._opening: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._closed = False
        for path in videos_under(self.root):
            self._add(path)
        if not self.videos:
            reasons = "".join(f"\n  {reason}" for reason in self.unusable.values())
            raise InputError(f"{root} holds no videos to label. Name a folder that does.{reasons}")

    def holds(self, path: Path) -> bool:
        """Tell whether a file, or a folder with its files, lies inside once links are followed."""
        files = [path, *(path.iterdir() if path.is_dir() else ())]
        return all(file.resolve().is_relative_to(self.root) for file in files)

    def is_output(self, path: Path) -> bool:
        """Tell whether a file under the folder is a result of the app or of `detect`."""
        subfolders = [path, *path.parents][: len(path.relative_to(self.root).parts)]
        return any((subfolder / OUTPUT_MARK).is_dir() for subfolder in subfolders)

    def playback(self, video: str) -> Playback:
        """Open one of `videos` for playing. It is opened anew if its file has changed."""
        path = self.root / video
        if video not in self.videos or not path.exists() or not self.holds(path):
            raise InputError(f"{video} is not a video in {self.root}. Was it moved or renamed?")
        with self._opening[video]:
            if video not in self._playbacks or self._playbacks[video].stamp != stamp(path):
                try:
                    self._playbacks[video] = Playback(path)
                except (InputError, OSError) as error:
                    self.unusable[video] = str(error)
                    raise
                self.unusable.pop(video, None)
            return self._playbacks[video]

    def opened(self, video: str) -> Playback | None:
        """Return a video's playback if it is open already, without reading the file."""
        return self._playbacks.get(video)

    def prepare_all(self) -> None:
        """Open every video, and then convert those that need it, one after the other."""
        for converting in (False, True):
            for video in self.videos:
                if self._closed:
                    return
                with suppress(InputError, OSError):  # listed in `unusable`
                    playback = self.playback(video)
                    if converting:
                        playback.convert(wait=True)

    def close(self) -> None:
        """Stop all conversions."""
        self._closed = True
        for playback in list(self._playbacks.values()):
            playback.stop()

    def _add(self, path: Path) -> None:
        name = path.relative_to(self.root).as_posix()
        if not name.isprintable() or "\\" in name:
            shown = ascii(name)[1:-1]
            self.unusable[shown] = f"A table of labels cannot hold the name {shown}. Rename it."
        elif not self.holds(path):
            self.unusable[name] = (
                f"{name} is a link to a place outside {self.root}, and the app serves no file from "
                "there. Move or copy the video into the folder, or make a hard link to it."
            )
        else:
            self.videos.append(name)
