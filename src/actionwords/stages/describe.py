"""Rule describe: one tracking pass over a shard, for any number of descriptors of volumes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from actionwords.components import Component, build
from actionwords.features.shard import Shard, write_shard
from actionwords.learning.described import add_described
from actionwords.learning.descriptor import Descriptor
from actionwords.stages.clips import Videos, open_clip, open_clips
from actionwords.storage import Archive

#: By column: a `descriptor`, and the file of its `model` if it learns.
Descriptors = Mapping[str, Mapping[str, Any]]


def run(
    output: Path,
    videos: Videos,
    extractor: Component,
    preparation: Mapping[str, Any],
    step: int,
    cap: int | None,
    columns: Sequence[str],
    descriptors: Descriptors,
) -> None:
    """Like extract, with `columns` of the extractor's own and the descriptors' beside them."""
    tracker, fitted = build(extractor), _load(descriptors)
    with write_shard(output) as shard:
        for key, clip in open_clips(videos, preparation, step):
            add_described(shard, key, clip, tracker, columns, fitted, cap)


def in_passing(
    videos: Videos,
    extractor: Component,
    preparation: Mapping[str, Any],
    steps: Sequence[int],
    columns: Sequence[str],
    descriptors: Descriptors,
) -> Iterator[list[Shard]]:
    """Each video's levels, in the order of the keys, kept on disk only until the next video."""
    tracker, fitted = build(extractor), _load(descriptors)
    for key in sorted(videos):
        with TemporaryDirectory(prefix="actionwords-") as folder, ExitStack() as stack:
            files = [Path(folder, f"{step}.npz") for step in steps]
            for step, file in zip(steps, files, strict=True):
                with write_shard(file) as shard:
                    add_described(
                        shard,
                        key,
                        open_clip(videos[key], preparation, step),
                        tracker,
                        columns,
                        fitted,
                        None,
                    )
            yield [stack.enter_context(Shard(file)) for file in files]


def _load(descriptors: Descriptors) -> dict[str, Descriptor]:
    fitted = {}
    for column, each in descriptors.items():
        fitted[column] = build(each["descriptor"])
        if each["model"]:
            with Archive(each["model"], "learn") as archive:
                fitted[column].restore(archive.group())
    return fitted
