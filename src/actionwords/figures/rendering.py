"""The templates of the HTML pages, and the filters that embed pictures and files in them."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure
from PIL import Image

from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.figures.captions import INTERVALS
from actionwords.figures.evidence import agreement, errors, verdicts
from actionwords.figures.frames import frames_between, some_frames
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.names import CLAIMANTS, CLASS_METRICS, PAPERS, SHORT_METRICS
from actionwords.figures.text import as_csv
from actionwords.figures.timelines import comparison

#: How many frames of a mistake are shown, and their strip's largest size in pixels.
FRAMES, STRIP = 3, (600, 200)
#: The dots per inch of embedded pictures. The page shows them at half size to keep them sharp.
SHARP = 200


def render(template: str, /, **variables: Any) -> str:
    """Fill in one of the HTML templates, escaping all text that is not marked as HTML."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"picture": _picture, "frames": _frames, "csv": _csv}
    templates.filters |= {"number": _number, "clock": _clock}
    templates.globals |= {
        "agreement": agreement,
        "errors": errors,
        "verdicts": verdicts,
        "Mistakes": Mistakes,
        "timelines": comparison,
        "words": {
            "metrics": SHORT_METRICS,
            "class_metrics": CLASS_METRICS,
            "papers": PAPERS,
            "claimants": CLAIMANTS,
            "intervals": INTERVALS,
            "frames_left_out": Markup(
                "Their frames are left out, by the setting <code>show_frames</code> or by "
                "<code>--no-frames</code>."
            ),
        },
    }
    return templates.get_template(template).render(**variables)


def data_url(content: io.BytesIO, media_type: str = "image/png") -> str:
    """Encode a file's content as a base64 data URL, so that the page itself can hold the file."""
    return f"data:{media_type};base64,{base64.b64encode(content.getvalue()).decode()}"


def _number(value: float, decimals: int = 1, sign: str = "") -> str:
    """Format a number without a minus sign on zero, and NaN as a dash."""
    return "\N{EN DASH}" if np.isnan(value) else f"{value:{sign}z,.{decimals}f}"


def _clock(seconds: float) -> str:
    """Format a time in a recording as a player shows it, such as "2:05.3" or "1:02:05.3"."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{tenths / 10:04.1f}"


def _picture(figure: Figure, dpi: int = SHARP) -> str:
    """Render a figure as a PNG image in a data URL, for embedding in the page."""
    figure.savefig(file := io.BytesIO(), dpi=dpi, format="png")
    return data_url(file)


def _frames(video: Video, span: Sequence[float] = ()) -> str:
    """Render a few frames of a video side by side, as a JPEG image in a data URL.

    The result is "" if no frame can be read, as when the file has been moved since it was scored.

    Args:
        span: the start and end in seconds of the part to show. By default it is the whole video.
    """
    try:
        frames = frames_between(video, span, FRAMES) if span else some_frames(video, FRAMES)
    except (InputError, OSError):
        frames = []
    if not frames:
        return ""
    strip = Image.fromarray(np.hstack(frames))
    strip.thumbnail(STRIP)
    strip.save(file := io.BytesIO(), "jpeg", quality=70)
    return data_url(file, "image/jpeg")


def _csv(table: pd.DataFrame) -> str:
    """Encode a table as a CSV file in a data URL, which the page offers as a download."""
    return data_url(io.BytesIO(as_csv(table).encode(errors="backslashreplace")), "text/csv")
