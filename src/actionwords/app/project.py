"""One folder while it is being labelled: its videos, its labels, its model and its training."""

import threading
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from actionwords.app.folder import Folder
from actionwords.app.labels.files import HIDDEN
from actionwords.app.labels.store import Store
from actionwords.app.labels.work import Recording
from actionwords.app.learning import Learning
from actionwords.app.playback.video import Playback
from actionwords.app.training import Training
from actionwords.errors import InputError
from actionwords.features.networks.weights import is_installed

STOPPING_SECONDS = 10  # that `train` gets to end in order when the app is closed


class Project:
    """Opens a folder for labelling, and starts indexing and converting in the background."""

    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)
        with ExitStack() as stack:
            stack.callback(_lock(self.folder.root).release)
            self.store = Store(self.folder.root, self.folder.videos)
            self.learning = Learning(self.folder, self.store.work)
            self.training = Training(self.folder)
            stack.callback(self.learning.session.close)
            stack.callback(self.folder.close)
            stack.callback(self.training.stop, STOPPING_SECONDS)
            self._closing = stack.pop_all()
        threading.Thread(target=self.folder.prepare_all, daemon=True).start()

    def close(self) -> None:
        """Stop all background work. Nothing needs saving, since every edit is saved at once."""
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def recording(self, id: str) -> Recording:
        """Look up a recording by the id that the page has sent."""
        if not (recording := self.store.work.recordings.get(id)):
            raise InputError("That recording does not exist any more. Choose another one.")
        return recording

    def playback(self, id: str) -> Playback:
        """Open the video of a recording for playing."""
        return self.folder.playback(self.recording(id).path)

    def status(self) -> dict[str, Any]:
        """Describe all that changes by itself. The page asks for this several times a second."""
        self.store.refresh()
        self.learning.follow(self.store.work)
        return {
            "revision": self.store.current[1],
            "problem": self.store.problem,
            "notice": self.store.notice,
            "model": self.learning.status(),
            "training": self.training.progress(),
            "videos": {video: self._video_status(video) for video in self.folder.videos},
            "unusable": dict(self.folder.unusable),
        }

    def description(self) -> dict[str, Any]:
        """Describe the classes, the recordings and all labels."""
        store, videos = self.store, set(self.folder.videos)
        work, revision = store.current
        self.learning.follow(work)
        return {
            "revision": revision,
            "folder": str(self.folder.root),
            "file": store.files.paths[0].name,
            "hasNetwork": is_installed(),
            "classes": work.classes,
            "undo": store.undo_steps[-1].description if store.undo_steps else "",
            "redo": store.redo_steps[-1].description if store.redo_steps else "",
            "recordings": [
                {
                    "id": listed.id,
                    "name": listed.name,
                    "path": listed.path,
                    "region": listed.region and listed.region._asdict(),
                    "subject": listed.subject,
                    "missing": listed.path not in videos,
                    "rows": [row[:4] for row in listed.rows],
                }
                for listed in work.recordings.values()
            ],
        }

    def unreadable(self) -> set[str]:
        """List the ids of the recordings whose video is known to be unreadable."""
        recordings = self.store.work.recordings.values()
        return {listed.id for listed in recordings if listed.path in self.folder.unusable}

    def _video_status(self, video: str) -> Mapping[str, Any] | None:
        playback = self.folder.opened(video)
        return {"seconds": round(playback.seconds, 3)} if playback else None


def _lock(root: Path) -> FileLock:
    """Lock a folder against a second app, whose history and training would collide with ours."""
    try:
        (root / HIDDEN).mkdir(exist_ok=True)
        (lock := FileLock(root / HIDDEN / "lock", timeout=0, thread_local=False)).acquire()
    except Timeout:
        raise InputError(
            f"Another `actionwords label` is running on {root}. Open the address that it printed, "
            "in as many tabs as you like, or stop it first."
        ) from None
    except OSError as error:
        raise InputError(
            f"The labels cannot be saved in {root} ({error.strerror}). Copy the recordings to a "
            "folder that you may write to."
        ) from None
    return lock
