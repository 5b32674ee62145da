"""Reads clips that are sorted into a folder for each class, and perhaps for each split."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.splits import SPLITS
from actionwords.datasets.stamps import visible_files
from actionwords.errors import InputError
from actionwords.video.pictures import PICTURE

VIDEO_SUFFIXES = re.compile(
    r"\.(3g[2p]|asf|avi|dav|divx|dv|f4v|flv|gif|[hx]?26[45]|hevc|ivf|m2?ts|m2t|m[124]v|mj2|mjpe?g"
    r"|mkv|mod|mov|mp4|mpe?g|mxf|nut|og[mv]|qt|rm(vb)?|tod|ts|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)
FEATURE_SUFFIXES = re.compile(r"\.(txt|gz|bz2|features|stip)", re.IGNORECASE)
FEWEST_PICTURES = 5  # in a folder that is taken for a video
OUTPUT_MARK = ".actionwords"  # a hidden folder in each folder that holds the outputs of a command


def videos_under(folder: Path, precomputed: bool = False) -> Iterator[Path]:
    """Find the videos under a folder at any depth, including folders of numbered pictures.

    With `precomputed`, files of precomputed features are found instead. Subfolders in which
    actionwords keeps its own outputs are skipped, since its plots could pass for numbered pictures.
    """
    suffixes = FEATURE_SUFFIXES if precomputed else VIDEO_SUFFIXES
    files = list(visible_files(folder))
    subfolders = {parent for path in files for parent in path.parents} - {folder, *folder.parents}
    outputs = {subfolder for subfolder in subfolders if (subfolder / OUTPUT_MARK).is_dir()}
    files = [path for path in files if outputs.isdisjoint(path.parents)]
    videos = {path for path in files if suffixes.fullmatch(path.suffix)}
    # A missing video is reported later. Any other broken link may be a folder of them.
    if broken := [str(path) for path in files if path not in videos and not path.exists()]:
        raise InputError.listing("links lead nowhere", broken, "Mend or remove them.")
    if not precomputed:
        videos |= _in_pictures(files, videos)
    return iter(sorted(videos))


def read_folders(root: Path, precomputed: bool) -> list[Video]:
    """List the clips under a folder, each labelled with the name of its class's folder.

    The layout is `class/...`, `split/class/...` or `class/split/...`. The name of a split's folder,
    such as `train`, is stored in the clip's `roles`.
    """
    if not root.is_dir():
        raise InputError(
            f"{root} is not a folder. `format: folders` needs a folder that holds one subfolder "
            "for each class."
        )
    names = [path.relative_to(root) for path in videos_under(root, precomputed)]
    if not names:
        raise InputError(f"{root} holds no videos. Put each class's videos in a folder of its own.")
    level = next((level for level in (0, 1) if _holds_splits(root, names, level)), None)
    depth = 2 if level is None else 3
    if loose := [str(name) for name in names if len(name.parts) < depth]:
        raise InputError.listing(
            f"videos in {root} lie in no class's folder",
            loose,
            "Move each into the folder of its class.",
        )
    return [
        Video(
            name.as_posix(),
            str(root / name),
            [name.parts[1 if level == 0 else 0]],
            roles=[] if level is None else [name.parts[level]],
        )
        for name in names
    ]


def _holds_splits(root: Path, names: list[Path], level: int) -> bool:
    """Tell whether the folders at one depth under the root name splits, such as train and test."""
    folders = {name.parts[level] for name in names if len(name.parts) > level + 1}
    splits = {folder for folder in folders if folder.lower() in SPLITS}
    if len(splits) > 1 and folders - splits:  # one alone may be a class, such as "train"
        raise InputError(
            f"In {root}, the folders {' and '.join(sorted(splits))} name splits, but "
            f"{min(folders - splits)} beside them does not. If they divide the videos into "
            f"training and test sets, move {min(folders - splits)} into one of them or out of "
            f"{root}. If they are classes, give them other names."
        )
    return bool(splits) and splits == folders and (level == 0 or len(splits) > 1)


def _in_pictures(files: list[Path], videos: set[Path]) -> set[Path]:
    """Find the videos that are stored as pictures: folders of frames, and TIFF stacks.

    Thumbnails and exported frames of the video files in `videos` do not count.
    """
    stems, filmed = {video.stem for video in videos}, {video.parent for video in videos}
    pictures, stacks = defaultdict(list), set()
    for path in files:
        if path.stem not in stems and path.parent.name not in stems:
            if PICTURE.fullmatch(path.name) and path.parent not in filmed:
                pictures[path.parent].append(path)
            if path.suffix.lower() in (".tif", ".tiff"):
                stacks.add(path)
    folders = {folder for folder, held in pictures.items() if len(held) >= FEWEST_PICTURES}
    return folders | {path for path in stacks if path.parent not in folders and _is_stack(path)}


def _is_stack(path: Path) -> bool:
    from PIL import Image

    with Image.open(path) as image:
        return getattr(image, "is_animated", False)
