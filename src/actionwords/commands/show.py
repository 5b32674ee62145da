"""The command `actionwords show`: a video with its trajectories, and a model's labels."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw, ImageFont

from actionwords.commands.common import Meter, note, open_model
from actionwords.detection.evidence import cell_of, evidence
from actionwords.errors import InputError
from actionwords.features.idt.describe import locate
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
from actionwords.features.pieces import STEP
from actionwords.figures.fonts import font_for
from actionwords.model.timeline import Timeline, open_timeline
from actionwords.support.storage import whole
from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation
from actionwords.video.probe import probe

#: Gives the colours, (n, 3) BGR, of the trajectories that end on a frame.
Colours = Callable[[Step], np.ndarray]
SIGNATURE = "actionwords show"
SIDE, BANNER, STRIP = 480, 30, 14  # pixels: the picture's short side, the text, the bouts
TAIL, MOST_DRAWN = 8, 120  # frames; trajectories that end on one frame
PLAIN, FOR, AGAINST, NEUTRAL = np.array(
    [(80, 255, 80), (0, 110, 255), (255, 170, 60), (190, 190, 190)]
)


def show(
    video: Path,
    output: Path,
    model: Path | None,
    features: str | None,
    crop: Sequence[int] | None,
    short_side: int | None,
    **options: Any,
) -> None:
    """Write an MP4 of the video as the tracker sees it, at the video's own times."""
    _check_output(output)
    meter, extractor = (
        Meter(str(video)),
        DenseTrajectories() if features == "dt" else ImprovedTrajectories(),
    )
    with ExitStack() as stack:
        if not model:
            clip = Clip(video, Preparation(crop, short_side or 240, 30, fps=options["fps"]))
            frames = probe(video, clip.preparation).frames
            pictures = _pictures(clip, extractor, lambda step: np.tile(PLAIN, (len(step.level), 1)))
        elif features or crop or short_side:
            raise InputError("A model brings its own features, crop and size. Leave those out.")
        else:
            opened = open_model(model, **options)
            timeline = stack.enter_context(open_timeline(opened, video, meter))
            frames, header = len(timeline.index.times) - 1, opened.header
            used = (header.channels[header.kernels[k].channels[0]].source for k in timeline.views)
            tracking = (
                opened.sources[i][0]
                for i in used
                if isinstance(opened.sources[i][0], DenseTrajectories)
            )
            extractor = next(tracking, extractor)
            pictures = _pictures(timeline.clip, extractor, _by_evidence(timeline, extractor.lag))
            pictures = _labelled(pictures, timeline, opened.classes)
        _write(output, pictures, lambda: meter("drawing", 1, frames))
    key = " Orange trajectories speak for the class named, and blue ones against it." * bool(model)
    note(f"Wrote {output}.{key}")


def _check_output(output: Path) -> None:
    if output.suffix != ".mp4":
        raise InputError(f"The output's name must end in .mp4, and {output} does not.")
    if output.exists():
        with (
            suppress(av.FFmpegError),
            output.open("rb") as file,
            av.open(file, "r", metadata_errors="ignore") as earlier,
        ):
            if earlier.metadata.get("comment") == SIGNATURE:
                return
        raise InputError(f"{output} exists, and is no earlier output of `show`. Name another.")


def _pictures(
    clip: Clip, extractor: DenseTrajectories, colours: Colours
) -> Iterator[tuple[float, np.ndarray]]:
    """Each frame's time and BGR picture. It waits until all trajectories through it have ended."""
    waiting: deque[tuple[float, np.ndarray]] = deque()
    ended: deque[tuple[int, np.ndarray, np.ndarray]] = deque(maxlen=extractor.length + 1)

    class Watched(Clip):
        def __iter__(self) -> Iterator[np.ndarray]:
            for frame in super().__iter__():
                waiting.append((self.time, frame))
                yield frame

    def oldest(t: int) -> tuple[float, np.ndarray]:
        time, frame = waiting.popleft()
        zoom = SIDE / min(frame.shape[:2])
        picture = cv2.resize(frame, [2 * round(zoom * side / 2) for side in frame.shape[1::-1]])
        for last, paths, shades in ended:
            age = (extractor.span - (last - t)) // extractor.every
            for path, shade in (
                zip(paths, shades.tolist(), strict=True) if 0 < age <= extractor.length else ()
            ):
                points = np.rint(16 * zoom * (path[max(age - TAIL, 0) : age + 1] + 0.5)).astype(
                    np.int32
                )
                cv2.polylines(picture, [points], False, shade, 1, cv2.LINE_AA, 4)
        return time, picture

    done = 0
    for step in extractor.steps(Watched(clip.path, clip.preparation)):
        some = slice(None, None, len(step.level) // MOST_DRAWN + 1)
        ended.append(
            (step.frame, (step.points * step.scale[:, None, None])[some], colours(step)[some])
        )
        while len(waiting) > extractor.span:
            yield oldest(done)
            done += 1
    yield from map(oldest, range(done, done + len(waiting)))


def _named(timeline: Timeline, step: int) -> tuple[int, list[int]]:
    """The class whose evidence is shown at a step, and all whose bouts go on."""
    time, bouts = timeline.index.edges[step], timeline.bouts
    active = bouts[(bouts[:, 1] <= time) & (time < bouts[:, 2]), 0].astype(int).tolist()
    return max(
        active or range(len(timeline.lengths)), key=timeline.probabilities[step].__getitem__
    ), active


def _by_evidence(timeline: Timeline, lag: float) -> Colours:
    steps = len(timeline.probabilities)

    @lru_cache(4)
    def at(step: int, label: int) -> dict[int, float]:
        weights = {k: matrix[:, label] for k, matrix in timeline.weights.items()}
        return evidence(timeline.views, weights, step, timeline.lengths[label])

    def colours(step: Step) -> np.ndarray:
        centre = min(max(step.frame - int(lag), 0) // STEP, steps - 1)
        found, place = (
            at(min(centre // 3 * 3 + 1, steps - 1), _named(timeline, centre)[0]),
            locate(step),
        )
        cells = cell_of(
            place["x"],
            place["y"],
            next(iter(timeline.views.values())).channels[0].features.entry["extent"],
        ).tolist()
        strength = np.array([found.get(cell, 0) for cell in cells])[:, None] / max(
            [1e-9, *map(abs, found.values())]
        )
        return NEUTRAL + abs(strength) ** 0.5 * (np.where(strength > 0, FOR, AGAINST) - NEUTRAL)

    return colours


def _labelled(
    pictures: Iterator[tuple[float, np.ndarray]], timeline: Timeline, classes: Sequence[str]
) -> Iterator[tuple[float, np.ndarray]]:
    """With the label above each picture, and below it all bouts and the present time."""
    font = ImageFont.truetype(font_for("".join(classes)), 18)
    shades = [colormaps["tab10"](j % 10, bytes=True)[2::-1] for j in range(len(classes))]
    seconds, strip = timeline.index.edges[-1], np.empty(0, np.uint8)
    for t, (time, picture) in enumerate(pictures):
        width, step = picture.shape[1], t // STEP
        if not strip.size:
            strip = np.full((STRIP, width, 3), 50, np.uint8)
            for j, start, end, _ in timeline.bouts:
                strip[:, int(width * start / seconds) : int(width * end / seconds) + 1] = shades[
                    int(j)
                ]
        label, active = _named(timeline, step)
        named = ", ".join(
            f"{classes[j]} {timeline.probabilities[step, j]:.0%}" for j in active or [label]
        )
        pen = ImageDraw.Draw(banner := Image.new("RGB", (width, BANNER)))
        pen.rectangle((6, 8, 20, 22), tuple(map(int, shades[label])) if active else (50, 50, 50))
        pen.text((28, 4), named if active else f"none ({named})", "white", font)
        pen.text((width - 6, 4), f"{int(time // 60)}:{time % 60:04.1f}", "white", font, "ra")
        below = strip.copy()
        below[:, max((now := int(width * time / seconds)) - 1, 0) : now + 2] = 255
        yield time, np.vstack([np.asarray(banner), picture, below])


def _write(
    output: Path, pictures: Iterator[tuple[float, np.ndarray]], advance: Callable[[], object]
) -> None:
    unit, last = Fraction(1, 1000), -1
    with (
        whole(output) as partial,
        partial.open("wb") as file,
        av.open(file, "w", "mp4") as container,
    ):
        container.metadata["comment"] = SIGNATURE
        stream: Any = container.add_stream("h264", options={"preset": "veryfast", "crf": "21"})
        stream.codec_context.time_base = unit
        for time, picture in pictures:
            if last < 0:
                stream.height, stream.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = (last := max(round(1000 * time), last + 1)), unit
            container.mux(stream.encode(frame))
            advance()
        container.mux(stream.encode())
