"""Extracting and caching the features and per-step vectors that a model needs of a recording."""

import hashlib
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property, partial

from actionwords.index.stored import Index
from actionwords.index.windows import View, WindowChannel
from actionwords.model.cached_check import CachedCheck
from actionwords.model.cached_video import Advance, CachedVideo, Extraction
from actionwords.model.file import ModelFile
from actionwords.support.plain_data import dump
from actionwords.support.storage import under
from actionwords.video.region import Region

PER_SECOND = 1500  # the most features that a model of clips keeps for each second


class Recording(CachedVideo):
    """A new recording, with the features that some of a model's kernels need.

    A kernel is the group of feature channels (descriptor types) that one classifier sees.

    Args:
        kernels: the numbers of those kernels.
        stack: closes the cache files that are opened.
        region: the part of the picture to use, in place of the model's own crop.
    """

    def __init__(
        self,
        model: ModelFile,
        check: CachedCheck,
        kernels: Collection[int],
        stack: ExitStack,
        advance: Advance,
        region: Region | None = None,
    ) -> None:
        self._model, self._kernels, header = model, kernels, model.header
        channels = [number for kernel in kernels for number in header.kernels[kernel].channels]
        sources = model.needed(channels)
        extraction = Extraction(
            partial(model.prepare, region=region),
            {number: model.sources[number][0] for number in sources},
            {number: header.sources[number].guide for number in sources},
            header.per_second if header.for_recordings else PER_SECOND,
        )
        super().__init__(check, extraction, stack, advance)

    @cached_property
    def views(self) -> dict[int, View]:
        """The recording's features as each kernel sees them, by the kernel's number."""
        return {kernel: self._view(kernel) for kernel in self._kernels}

    def index(self) -> Index:
        """Return the recording's index: a compact feature vector for each time step.

        Vectors that are not in the cache yet are computed and stored there.
        """
        inputs = {kernel: self._index_inputs(kernel) for kernel in self.views}
        return self.cached_index(inputs, self.views.__getitem__, self._model.axes)

    def _view(self, kernel: int) -> View:
        model, numbers = self._model, self._model.header.kernels[kernel].channels
        features = self.features
        first_source = features[model.header.channels[numbers[0]].source]
        channels = [
            WindowChannel(features[model.header.channels[channel].source], *model.channel(channel))
            for channel in numbers
        ]
        return View(
            channels, model.header.for_recordings and not first_source.embeds, model.header.detector
        )

    def _index_inputs(self, kernel: int) -> object:
        """List all that one kernel's vectors for each time step depend on, to name their file.

        A kernel is the group of feature channels (descriptor types) that one classifier sees. The
        file's name depends on the codebooks and the PCA projections. No label shapes those, so a
        model that is retrained on other labels of the same recordings uses the same file.
        """
        model, learned, channels = self._model, hashlib.sha256(), []
        prefixes = [f"index/{kernel}/"]
        for number in model.header.kernels[kernel].channels:
            channel, prefixes = model.header.channels[number], [*prefixes, f"channels/{number}/"]
            encoder = dump(model.encoder_code(number), keyed=True)
            features = self.features_key(channel.source)
            channels.append([asdict(replace(channel, source=0)), encoder, features])
        for prefix in prefixes:
            for _, array in sorted(under(prefix, model.arrays).items()):
                learned.update(array.tobytes())
        return channels, learned.hexdigest()
