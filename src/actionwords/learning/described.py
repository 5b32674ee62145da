"""Extracting trajectories together with descriptors that are computed from their volumes.

A volume is the stack of patches along a trajectory. Any number of descriptors share one pass of the
tracker.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from actionwords.errors import InputError
from actionwords.features.cap import priorities
from actionwords.features.extractor import Rows, concatenate, count, select
from actionwords.features.idt.describe import locate
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.idt.volumes import as_input, with_volumes
from actionwords.features.shard import add_video
from actionwords.learning.descriptor import Descriptor
from actionwords.learning.waiting import HELD, ROOM
from actionwords.support.storage import Writer
from actionwords.video.clip import Clip

BATCH = 256  # volumes that are described together


class Sampler:
    """Draws a random sample of at most `cap` trajectories while a video is being tracked.

    Each trajectory gets a pseudo-random priority, and the sample is those with the lowest
    priorities. So a trajectory can be discarded as soon as `cap` lower priorities have been seen.
    """

    def __init__(self, cap: int | None) -> None:
        self.cap, self.drawn = cap, 0
        self._lowest, self._limit = np.empty(0, np.uint32), np.iinfo(np.uint32).max

    def draw(self, step: Step) -> np.ndarray:
        """Mark which of the trajectories that end on a frame may be in the video's random sample.

        The sample is the `cap` trajectories with the lowest pseudo-random priorities. This call
        also adds the new priorities to those seen so far. The result is a bool mask.
        """
        priority = priorities(locate(step).values())
        self.drawn += len(priority)
        if self.cap:
            self._lowest = np.concatenate([self._lowest, priority[priority <= self._limit]])
            if len(self._lowest) > self.cap:
                self._lowest = np.partition(self._lowest, self.cap - 1)[: self.cap]
                self._limit = self._lowest[-1]
        return priority <= self._limit

    def survivors(self, rows: Rows) -> Rows:
        """Drop the trajectories in `rows` that can no longer be in the video's random sample.

        The sample is the `cap` trajectories with the lowest pseudo-random priorities, so a
        trajectory is dropped once `cap` lower priorities have been seen.
        """
        kept = priorities(rows[name] for name in DenseTrajectories.place) <= self._limit
        return rows if kept.all() else select(rows, kept)


def add_described(
    shard: Writer,
    key: str,
    clip: Clip,
    extractor: DenseTrajectories,
    columns: Sequence[str],
    descriptors: Mapping[str, Descriptor],
    cap: int | None,
    sampler: Sampler | None = None,
) -> None:
    """Track a clip, compute descriptors from the patches along its trajectories, and store them.

    They go into `shard`, a file with the features of several videos, under the name `key`. At most
    `cap` trajectories are kept, the same random sample that the extractor gives without these
    descriptors. To save time, a trajectory that is already known to be outside that sample is not
    described.

    Args:
        columns: the extractor's hand-crafted descriptors to store too, such as "hog".
        descriptors: the descriptors to compute from the patches, such as one that was learned from
            pixels, by the name of the column that each one fills.
        sampler: the sampler of earlier passes over the same video, if one cap holds for all passes
            together. Trajectories that those passes have already displaced are then left out.
    """
    sampler = sampler or Sampler(cap)
    drawn_before = sampler.drawn
    streams = sorted({descriptor.stream for descriptor in descriptors.values()})
    most_held = np.clip(ROOM * (cap or 0), *HELD)
    kinds: dict[type[Descriptor], dict[str, Descriptor]] = defaultdict(dict)
    for name, descriptor in descriptors.items():
        kinds[type(descriptor)][name] = descriptor

    def describe(held: list[Rows]) -> Iterator[Rows]:
        while held:
            batch = [held.pop(0)]
            while held and sum(map(count, batch)) < BATCH:
                batch.append(held.pop(0))
            if count(rows := concatenate(batch)):
                volumes = {stream: as_input(rows[stream]) for stream in streams}
                vectors = {}
                for kind, members in kinds.items():
                    outputs = kind.transform_all(list(members.values()), volumes[kind.stream])
                    for name, output in zip(members, outputs, strict=True):
                        vectors[name] = _checked(output, count(rows), kind.name)
                yield {**{name: rows[name] for name in (*extractor.place, *columns)}, **vectors}

    def stream() -> Iterator[Rows]:
        held: list[Rows] = []
        for rows in with_volumes(extractor, clip, streams, sampler.draw):
            held.append(rows)
            if sum(map(count, held)) > most_held:
                held = [sampler.survivors(waiting_rows) for waiting_rows in held]
                if sum(map(count, held)) > 0.75 * most_held:
                    yield from describe(held)
        yield from describe([sampler.survivors(waiting_rows) for waiting_rows in held])

    add_video(shard, key, clip, extractor, stream(), cap)
    shard.header["videos"][key]["found"] = sampler.drawn - drawn_before


def _checked(output: np.ndarray, volumes: int, name: str) -> np.ndarray:
    """Check the output of a descriptor's method `transform`, and return it as an array.

    It must have `volumes` rows, one for each trajectory, of finite values that fit in float16.
    """
    vectors = np.asarray(output)
    if (
        vectors.ndim != 2
        or len(vectors) != volumes
        or not (abs(vectors) <= np.finfo(np.float16).max).all()
    ):
        raise InputError(
            f"The descriptor {name} must give one row for each volume (a trajectory's patches), "
            "of finite values up to 65,504, because the values are stored as float16. "
            "Correct its `transform` method."
        )
    return vectors
