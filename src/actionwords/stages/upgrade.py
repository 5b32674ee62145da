"""Reusing the features and recognising the files that release 0.2.1 left in a working directory.

That release stored features under keys that held digests of its code. The rule extract converts
them once into ordinary shards under today's keys, so the planner need not know of them. The old
shards are never changed or deleted, since another study may not have converted them yet.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.features.shard import Shard
from actionwords.revisions.components import stage_code
from actionwords.stages.settings import STAGES, Extract
from actionwords.support.storage import Archive, Writer

#: The digests of that release's unedited code: of its stage extract, which has a second digest
#: under Python 3.12.3, and of its three extractors.
UNEDITED_CODE = {
    *("8c89debba59883f6", "428ac3e74e02326b"),
    *("18369ad0a6687d36", "ed35018a23d2b4bf", "ad0a2424eef72973"),
}


@dataclass(frozen=True)
class OldFeatures:
    """The features that release 0.2.1 stored for the videos of one shard (one feature file).

    Attributes:
        videos: all videos of the feature file that the current release is to write.
        files: maps a video's key (its identifying digest) to the old feature file that holds it. A
            video is left out unless extracting it again would give the same features.
    """

    videos: Sequence[Video]
    files: dict[str, Path]

    @classmethod
    def find(cls, settings: Extract, videos: Sequence[Video]) -> Self:
        """Search the working directory for feature files of release 0.2.1 that a job can reuse."""
        files: dict[str, Path] = {}
        for path, job in _old_jobs():
            if any(video.key in job["videos"] for video in videos) and _same_method(settings, job):
                with Shard(path) as shard:
                    for video in videos:
                        if _was_read_correctly(video, job, shard.videos.get(video.key)):
                            files.setdefault(video.key, path)
        return cls(videos, files)

    def link_whole_shard(self, output: Path) -> bool:
        """Hard-link `output` to a feature file of release 0.2.1, if one holds all the videos.

        Returns:
            Whether the link was made. It is not made if no single old file holds all the videos, or
            if the file system refuses the link.
        """
        paths = set(self.files.values())
        if len(paths) == 1 and len(self.files) == len(self.videos):
            with suppress(OSError):
                output.parent.mkdir(parents=True, exist_ok=True)
                os.link(paths.pop(), output)
                return True
        return False

    def copy_into(self, shard: Writer) -> list[Video]:
        """Copy release 0.2.1's features into a new file, and list the videos that have none."""
        with ExitStack() as stack:
            opened = {path: stack.enter_context(Shard(path)) for path in set(self.files.values())}
            for key, path in self.files.items():
                old = opened[path]
                shard.add(old.group(f"{key}/"), f"{key}/")
                shard.header.setdefault("videos", {})[key] = old.videos[key]
        return [video for video in self.videos if video.key not in self.files]


def obsolete_files() -> list[Path]:
    """List the results of release 0.2.1 that nothing reads any more: all but its features."""
    stages = STAGES.keys() - {"download", "extract"}
    return [file for stage in stages for file in Path("results", stage).glob("*/*.npz")]


def is_old_model(file: str) -> bool:
    """Tell whether a file is a trained model that release 0.2.1 wrote.

    Later releases store a model under results/ and copy it to reports/. Release 0.2.1 wrote it only
    to reports/, so that file may be the user's only copy of the model.
    """
    with suppress(InputError, OSError), Archive(file, "model", version=1):
        return True
    return False


def _old_jobs() -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield (path, arguments of the job that wrote it) for each feature file of release 0.2.1.

    A file is skipped if the user had edited the extraction code that wrote it.
    """
    for description in sorted(Path().glob("results/jobs/extract/*/*.json")):
        job = json.loads(description.read_text())
        shard = Path("results/extract", description.parent.name, f"{description.stem}.npz")
        if UNEDITED_CODE.issuperset(job["code"].values()) and shard.exists():
            yield shard, job["arguments"]


def _same_method(settings: Extract, job: dict[str, Any]) -> bool:
    """Tell whether a job of release 0.2.1 computed the features that today's settings ask for."""
    extractor, options = settings.extractor, job["extractor"]["options"]
    return (
        not settings.recordings
        and extractor.revision == stage_code("extract").revision == "1"
        and job["extractor"]["reference"].split(":")[1] == extractor.reference.split(":")[1]
        and (job["step"], job["cap"]) == (settings.step, settings.cap)
        and options == {name: getattr(extractor.build(), name) for name in options}
        and options.keys() >= extractor.options.keys()
    )


def _was_read_correctly(video: Video, job: dict[str, Any], stored: dict[str, Any] | None) -> bool:
    """Tell whether release 0.2.1 stored a video's features from the frames that we decode today.

    Release 0.2.1 decoded some videos wrongly: those that are interlaced or damaged, and those with
    non-square pixels or more than 8 bits for each colour.
    """
    if not stored or not video.frames:  # imported features have no frames
        return bool(stored)
    then, now = job["preparation"], video.preparation
    return (
        video.plain
        and list(stored["extent"]) == [*video.size, video.frames / job["step"]]
        and then["crop"] == now.get("crop")
        and now.get("max_fps") in (None, then["max_fps"])
    )
