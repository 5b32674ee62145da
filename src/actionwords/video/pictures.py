"""Reading videos that are stored as folders of numbered pictures."""

import re
from collections import defaultdict
from pathlib import Path

from actionwords.errors import InputError
from actionwords.support.digests import digest, file_digest

PICTURE = re.compile(r"(.*?)(\d+)(\D*\.(?:jpe?g|png|bmp|tiff?|p[gp]m|webp))", re.IGNORECASE)


def numbered_pictures(folder: Path | str) -> dict[int, Path]:
    """List a folder's pictures in ascending order, by the last number in their names.

    Files that are not numbered pictures are ignored.
    """
    series: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in sorted(Path(folder).iterdir()):
        if (match := PICTURE.fullmatch(path.name)) and not path.name.startswith("."):
            other = series[f"{match[1]}N{match[3].lower()}"].setdefault(int(match[2]), path)
            if other != path:
                raise InputError(
                    f"{other} and {path.name} have the same number. Remove one of them."
                )
    if not series:
        raise InputError(
            f"{folder} is a folder, and holds no numbered pictures such as img_1.jpg. "
            "Give a video file, or a folder of such pictures."
        )
    if len(series) > 1:
        first, second, *_ = series
        raise InputError(
            f"{folder} holds several series of pictures, such as {first} and {second}. "
            "Give each video a folder of its own."
        )
    [pictures] = series.values()
    return dict(sorted(pictures.items()))


def video_digest(path: Path | str) -> str:
    """Compute the digest of a video file's bytes, or of a folder's numbered pictures."""
    if not Path(path).is_dir():
        return file_digest(path)
    return digest([(n, file_digest(file)) for n, file in numbered_pictures(path).items()])
