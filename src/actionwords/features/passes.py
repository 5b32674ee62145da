"""Running extractors that can share their work, such as iDT and DT, in one pass over a clip."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from actionwords.features.extractor import Extractor, Rows
from actionwords.video.clip import Clip


def shared_passes(extractors: Mapping[int, Extractor]) -> list[list[int]]:
    """Group the numbers of some extractors, so that each group needs one pass over the frames.

    An extractor and its `companion` form a group, in that order. Any other extractor is a group of
    its own. A group takes the place of its earliest member.
    """
    groups = {number: [number] for number in extractors}
    for leader, extractor in extractors.items():
        companion = extractor.companion
        for other in extractors:
            if extractors[other] == companion and len(groups[other]) == 1:
                groups[leader] = groups[other] = [leader, other]
                break
    return list({group[0]: group for group in groups.values()}.values())


def stream_pass(extractors: Sequence[Any], clip: Clip) -> Iterator[tuple[int, Rows]]:
    """Run one group of `shared_passes` on a clip.

    Yields:
        Batches of features, each with the position of its extractor in the group.
    """
    if len(extractors) == 1:
        yield from ((0, rows) for rows in extractors[0].stream(clip))
    else:
        yield from extractors[0].stream_with_companion(clip)
