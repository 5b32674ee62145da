"""Videos that are folders of numbered pictures."""

import re
from collections import defaultdict
from pathlib import Path

from actionwords.errors import InputError
from actionwords.support.digests import digest, file_digest

PICTURE = re.compile(r"(.*?)(\d+)(\D*\.(?:jpe?g|png|bmp|tiff?|p[gp]m|webp))", re.IGNORECASE)


def numbered_pictures(folder: Path | str) -> dict[int, Path]:
    """A folder's pictures by the last number in their names, ascending. Other files are ignored."""
    series: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in sorted(Path(folder).iterdir()):
        if (match := PICTURE.fullmatch(path.name)) and not path.name.startswith("."):
            other = series[f"{match[1]}N{match[3].lower()}"].setdefault(int(match[2]), path)
            if other != path:
                raise InputError(f"{other} and {path.name} have one number. Remove one of them.")
    if not series:
        raise InputError(f"{folder} is a folder, and holds no numbered pictures such as img_1.jpg.")
    if len(series) > 1:
        first, second, *_ = series
        raise InputError(
            f"{folder} holds several series of pictures, such as {first} and {second}. "
            "Give each video a folder of its own."
        )
    [pictures] = series.values()
    return dict(sorted(pictures.items()))


def video_digest(path: Path | str) -> str:
    """Digest of a file's bytes, or of a folder's pictures and their order."""
    if not Path(path).is_dir():
        return file_digest(path)
    return digest([(n, file_digest(file)) for n, file in numbered_pictures(path).items()])
