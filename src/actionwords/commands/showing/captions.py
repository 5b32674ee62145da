"""The labels that `show` writes above each picture, and the timeline strips below it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw, ImageFont

from actionwords.commands.detecting.tables import UNOBSERVED
from actionwords.commands.showing.movie import TimedPicture
from actionwords.detection.bouts import covers, time_within
from actionwords.figures.fonts import font_for
from actionwords.index.steps import Status
from actionwords.model.timeline import Timeline
from actionwords.support.stretches import runs

LINE, STRIP, MARGIN = 28, 20, 66  # pixels: a caption's height, a strip's, and the width of a name
EMPTY, HATCHING, WARNING = (50, 50, 50), (150, 150, 150), (51, 200, 255)  # BGR
Colour = tuple[int, ...]


@dataclass(frozen=True)
class Track:
    """The labels of one video, from either a model or the user, as `show` draws them.

    They appear as a line of text above the picture (the caption), and as a coloured timeline below
    it (the strip). A bout is a stretch of time in which a class is active.

    Attributes:
        name: the word to the left of the caption and the strip, such as "Model".
        bouts: the starts and ends in seconds, (n, 2), of each class's bouts, by the class's name.
        caption: gives the text for a time in seconds.
        unobserved: the starts and ends in seconds, (n, 2), of the stretches where frames are
            missing or the picture is black.
        unfamiliar: the same for the stretches whose picture is unlike any in training.
    """

    name: str
    bouts: Mapping[str, np.ndarray]
    caption: Callable[[float], str]
    unobserved: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    unfamiliar: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))


def labels_at(bouts: Mapping[str, np.ndarray], time: float) -> list[str]:
    """List the classes that go on at a time, given each class's bouts, (n, 2), by its name."""
    return [label for label, spans in bouts.items() if covers(spans, np.array(time))]


def classes_at(timeline: Timeline, step: int) -> tuple[int, list[int]]:
    """Find the classes that a model detected at a time step of five frames.

    The step must have probabilities, which it lacks if frames are missing or the picture is black.

    Returns:
        The likeliest detected class, or the likeliest of all classes if none was detected; and
        all detected classes.
    """
    time, bouts = timeline.index.edges[step], timeline.bouts
    detected = bouts[(bouts[:, 1] <= time) & (time < bouts[:, 2]), 0].astype(int).tolist()
    candidates = detected or range(len(timeline.lengths))
    return max(candidates, key=timeline.probabilities[step].__getitem__), detected


def model_track(timeline: Timeline, classes: Sequence[str]) -> Track:
    """Prepare a model's detections and probabilities for drawing as captions and a timeline."""
    index, bouts = timeline.index, timeline.bouts
    unfamiliar = (
        np.zeros_like(index.observed) if timeline.unfamiliar is None else timeline.unfamiliar
    )

    def caption(time: float) -> str:
        step = int(index.edges[1:-1].searchsorted(time, "right"))
        if not index.observed[step]:
            return f"not observed: {UNOBSERVED[Status(index.status[step])]}"
        likeliest, detected = classes_at(timeline, step)
        shares = timeline.probabilities[step]
        text = ", ".join(f"{classes[j]} {shares[j]:.0%}" for j in detected or [likeliest])
        return (text if detected else f"none ({text})") + ", unfamiliar scene" * int(
            unfamiliar[step]
        )

    by_class = {label: bouts[bouts[:, 0] == j, 1:3] for j, label in enumerate(classes)}
    stretches = (index.edges[runs(steps)] for steps in (~index.observed, unfamiliar))
    return Track("Model", by_class, caption, *stretches)


def with_captions(
    pictures: Iterable[TimedPicture], tracks: Sequence[Track], start: float, end: float
) -> Iterator[TimedPicture]:
    """Add a line of text above each picture, and a timeline strip below it, for each track.

    A track holds the labels of one video, from either a model or the user. Its text names the
    classes that are active now, and its strip shows when each class is active.

    Args:
        start, end: the seconds that the strips span. A white line marks the present time in them.
    """
    classes = list(dict.fromkeys(label for track in tracks for label in track.bouts))
    font = ImageFont.truetype(font_for("".join(classes)), 17)
    # Beyond ten classes, the paler half of this palette is used too.
    palette = [colormaps["tab20"](i, bytes=True) for i in (*range(0, 20, 2), *range(1, 20, 2))]
    colours = {label: tuple(map(int, palette[j % 20][2::-1])) for j, label in enumerate(classes)}
    strips = None
    for time, picture in pictures:
        width = picture.shape[1]
        if strips is None:
            times = np.linspace(start, end, width - MARGIN + 1)
            strips = np.vstack([_strip(track, times, colours, font) for track in tracks])
        lines = [_caption(track, time, width, colours, font) for track in tracks]
        _write_clock(lines[0], time, font)
        below, now = strips.copy(), MARGIN + int((width - MARGIN) * (time - start) / (end - start))
        below[:, now - 1 : now + 2] = 255
        yield time, np.vstack([*map(np.asarray, lines), picture, below])


def _caption(
    track: Track,
    time: float,
    width: int,
    colours: Mapping[str, Colour],
    font: ImageFont.FreeTypeFont,
) -> Image.Image:
    """Draw the line of text that gives a model's or the user's labels (`track`) at `time` seconds.

    The line holds the track's name, a square in each active class's colour, and the caption.
    """
    pen = ImageDraw.Draw(line := Image.new("RGB", (width, LINE)))
    pen.text((6, LINE // 2), track.name, HATCHING, font, "lm")
    left = MARGIN
    for colour in [colours[label] for label in labels_at(track.bouts, time)] or [EMPTY]:
        pen.rectangle((left, 7, left + 14, 21), colour)
        left += 20
    pen.text((left, LINE // 2), track.caption(time), "white", font, "lm")
    return line


def _write_clock(line: Image.Image, time: float, font: ImageFont.FreeTypeFont) -> None:
    """Write the time as m:ss.s or h:mm:ss.s at the right end of a line, over any text there."""
    minutes, tenths = divmod(round(10 * time), 600)
    clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    clock += f":{tenths / 10:04.1f}"
    pen = ImageDraw.Draw(line)
    pen.rectangle((line.width - font.getlength(clock) - 14, 0, line.width, LINE), "black")
    pen.text((line.width - 6, LINE // 2), clock, "white", font, "rm")


def _strip(
    track: Track, times: np.ndarray, colours: Mapping[str, Colour], font: ImageFont.FreeTypeFont
) -> np.ndarray:
    """Draw a timeline that shows in colours when each class of `track` is active.

    A track holds the labels of one video, from either a model or the user. Classes that fall in the
    same column of pixels share its height.

    Args:
        times: (columns + 1,), the seconds at which each column of pixels begins, and the last ends.
    """
    columns = np.column_stack([times[:-1], times[1:]])
    bar = np.full((STRIP - 2, len(columns), 3), EMPTY, np.uint8)
    is_diagonal = np.indices(bar.shape[:2]).sum(axis=0) % 6 == 0
    bar[is_diagonal & (time_within(track.unobserved, columns) > 0)] = HATCHING
    present = {label: time_within(spans, columns) > 0 for label, spans in track.bouts.items()}
    for x in range(len(columns)):
        if shown := [colours[label] for label in present if present[label][x]]:
            bar[:, x] = np.array(shown)[np.arange(len(bar)) * len(shown) // len(bar)]
    bar[:3, time_within(track.unfamiliar, columns) > 0] = WARNING
    strip = Image.new("RGB", (MARGIN + len(columns), STRIP))
    strip.paste(Image.fromarray(bar), (MARGIN, 2))
    ImageDraw.Draw(strip).text((6, STRIP // 2 + 1), track.name, HATCHING, font, "lm")
    return np.asarray(strip)
