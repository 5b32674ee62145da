"""The check of a data set before any long work, which decodes every file and lists all faults."""

import os
from collections import defaultdict
from collections.abc import Iterable, MutableMapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.events import within_recording
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import boxes_of, stamp
from actionwords.errors import InputError
from actionwords.features.extractor import count
from actionwords.features.idt.boxes import Boxes
from actionwords.features.imported import IMPORTERS
from actionwords.support.digests import digest, file_digest
from actionwords.video.clip import Clip, window
from actionwords.video.conditions import Conditions, comparable
from actionwords.video.pictures import video_digest
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, probe


@dataclass
class Examination:
    """The result of checking a data set's video files.

    Attributes:
        videos: the videos, now with their content hashes and sizes. A faulty video stays in the
            list, so that its label still counts when the folds are checked.
        faults: an error for each kind of problem that was found.
        preparation: the resizing and change of frame rate that make the videos comparable.
        conditions: the sizes and frame rates that the videos have after that preparation.
        notes: what the user should know about how the videos are read.
    """

    videos: list[Video]
    faults: list[InputError]
    preparation: Preparation
    conditions: Conditions | None = None
    notes: list[str] = field(default_factory=list)


def examine(
    listed: Iterable[Video], source: Source, cache: MutableMapping[str, Any], threads: int = 1
) -> Examination:
    """Decode all videos to find faults, and choose a common size and frame rate if they differ.

    Args:
        cache: the findings for files that were checked before. New results are added to it.
        threads: the number of threads that may decode a video with large frames.
    """
    videos, probes, whole_sizes = [], {}, {}
    problems: dict[str, list[str]] = defaultdict(list)
    for video in listed:
        boxes = boxes_of(video, source)
        # An official video that was not found has only a name.
        absent = [
            p for p in (video.path, boxes) if p and not (os.path.isabs(p) and os.path.exists(p))
        ]
        if absent and source.subset:
            continue
        problems["missing"] += absent
        video = replace(video, boxes=boxes, files={video.path: video.path})
        try:
            if not absent:
                video, probed = _examine(video, source, cache, threads)
                if probed and video.region:
                    window(video.id, probed.size, Preparation(video.crop))
                    whole_sizes[video.id] = probed.size
                    probed = replace(probed, size=video.crop[2:])
                if probed:
                    probes[video.id] = probed
                    problems["lacking"] += _lacking(video, probed, source)
        except (InputError, OSError) as error:
            problems["unusable"].append(str(error))
        videos.append(video)
    for i, video in enumerate(videos if source.recordings else ()):
        if (probed := probes.get(video.id)) and probed.rate:
            videos[i], late = within_recording(
                video, probed.seconds or probed.decoded / probed.rate, probed.rate
            )
            problems["late"] += late
        elif probed:
            problems["unusable"].append(f"{video.path} states no frame rate. Give it as `fps`.")
    lacking = list(dict.fromkeys(problems["lacking"]))
    faults = [
        InputError.listing(what, list(dict.fromkeys(items)), advice)
        for what, items, advice in (
            (
                "files are missing",
                problems["missing"],
                "To go on without them, set `subset: true`.",
            ),
            (
                "bouts lie past the end of their recordings",
                problems["late"],
                "Correct their times.",
            ),
            ("files cannot be used", problems["unusable"], ""),
            (
                "videos are cut off or damaged",
                [] if source.allow_cut_off else lacking,
                "Copy them again; or, to use the frames that can be read, set "
                "`allow_cut_off: true`.",
            ),
        )
        if items
    ]
    result = Examination(videos, faults, source.preparation)
    result.notes += [f"{len(lacking)} cut off or damaged, and read as far as possible"] * any(
        lacking
    )
    if probes:
        _make_comparable(result, probes, source.recordings)
    if result.conditions and whole_sizes:
        # The model remembers which pictures it has only seen divided into regions.
        undivided = [
            list(probed.size) for name, probed in probes.items() if name not in whole_sizes
        ]
        divided = {tuple(size) for size in whole_sizes.values() if list(size) not in undivided}
        result.conditions = replace(result.conditions, cropped=sorted(divided))
    return result


def _examine(
    video: Video, source: Source, cache: MutableMapping[str, Any], threads: int
) -> tuple[Video, Probe | None]:
    """Hash and decode one video's files, unless the cache already holds the findings.

    The result is a pair: the video with its files' content hashes, and a Probe that says what
    decoding showed. The Probe is None for a file of precomputed features.
    """
    version = digest(video.path, stamp(video.path), vars(source.preparation), source.precomputed)
    if version not in cache:
        cache[version] = _learn(video.path, source, threads)
    facts = cache[version]
    files = {video.path: facts["digest"]}
    if video.boxes:
        Boxes(video.boxes)  # refuses what it cannot read
        files[video.boxes] = file_digest(video.boxes)
    salt, probed = "", Probe(**facts["probe"]) if "probe" in facts else None
    if facts.get("empty"):  # all files without features are alike, but are no copies of one video
        salt = video.id
    # Release 0.3.0 had wrong times for the next two kinds of file, so its features are not reused.
    elif probed and probed.mended:
        salt = "mended"
    elif probed and probed.reordered:
        times_matter = source.recordings or source.preparation.drops_frames(probed.rate)
        salt = "reordered" * times_matter
    return replace(video, files=files, salt=salt), probed


def _learn(path: str, source: Source, threads: int) -> dict[str, Any]:
    """Read a video or a file of features in full, and return a dictionary of findings to cache.

    It holds the content hash (`digest`), and either what decoding the video showed (`probe`) or
    whether the file has no features (`empty`).
    """
    if source.precomputed:
        rows = sum(map(count, IMPORTERS[source.precomputed]().stream(Clip(path))))
        return {"digest": file_digest(path), "empty": not rows}
    return {"digest": video_digest(path), "probe": asdict(probe(path, source.preparation, threads))}


def _lacking(video: Video, probed: Probe, source: Source) -> list[str]:
    """List a message for each way in which a video is cut off or damaged. The list may be empty."""
    if video.last is not None:  # one of KTH's official files ends within its last range
        ends = f"{video.path} ends at frame {probed.decoded}, before {video.id} begins"
        return [ends] * (video.first >= probed.decoded)
    # The papers' authors read past whatever damage the public sets have.
    return list(filter(None, [probed.cut_off])) if source.preparation.stored else probed.faults


def _make_comparable(result: Examination, probes: dict[str, Probe], timed: bool) -> None:
    """Choose a common size and frame rate, and store each video's new size and frame count.

    Videos that show the same frames as another video are also marked as its copies.

    Args:
        result: the outcome of checking the data set's files, which is updated in place.
        probes: what decoding showed about each video, such as its size, by the video's id.
        timed: whether the videos are long recordings, in which the times of the annotated actions
            depend on the frame rate.
    """
    given = result.preparation
    try:
        result.preparation = chosen = given if given.stored else comparable(given, probes)
    except InputError as error:
        result.faults.append(error)
        return
    result.conditions = Conditions.of(chosen, list(probes.values()))
    if chosen.min_side:
        result.notes.append(f"sizes differ, so all get a short side of {chosen.min_side} pixels")
    if chosen.max_fps != given.max_fps:
        result.notes.append(f"frame rates differ, so all come down to {chosen.max_fps:g} frames/s")
    if 0 < (unknown := sum(probed.rate is None for probed in probes.values())) < len(probes):
        result.notes.append(f"{unknown} without a frame rate, used as they are (`fps` gives one)")

    def shows(video: Video) -> tuple[object, ...]:
        return probes[video.id].pictures, video.first, video.last, *video.crop

    probed = [video for video in result.videos if video.id in probes]
    first = {shows(v): v.key for v in sorted(probed, key=lambda v: v.key, reverse=True)}
    for i, video in enumerate(result.videos):
        if own_probe := probes.get(video.id):
            frames = own_probe.frames
            if chosen.max_fps != given.max_fps and chosen.drops_frames(own_probe.rate):
                frames = round(own_probe.decoded * (chosen.max_fps or 0) / (own_probe.rate or 1))
            if video.last is not None:
                frames = max(min(video.last + 1, own_probe.decoded) - video.first, 0)
            result.videos[i] = replace(
                video,
                frames=frames,
                size=chosen.size(own_probe.size),
                preparation=chosen.needed_for(own_probe.size, own_probe.rate)
                | ({"fps": given.fps} if timed and given.fps else {})
                | ({"crop": video.crop} if video.region else {}),
                plain=own_probe.plain,
                same_as="" if first[shows(video)] == video.key else first[shows(video)],
            )
