"""Opening a model's file: its methods made again, and checked to fit together."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.classify.decision import Calibration
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.errors import InputError, VideoWarning
from actionwords.features.imported import IMPORTERS
from actionwords.features.preparation import Preparation
from actionwords.features.probe import probe
from actionwords.features.video import ASSUMED_RATE
from actionwords.features.weights import require_extra
from actionwords.methods import Methods, edits_of
from actionwords.model_format import KIND, VERSION, Method, Source, read_header
from actionwords.storage import Archive, damaged

File = Path | str
MOST_STEPS = 8
LONGER = 3  # times the longest training clip, from which a video is told of `detect`


class ModelFile:
    """What a Model is made of, whose docstring explains the arguments.

    Attributes:
        sources: for each, its extractor, and its descriptors of volumes by column.
        representations: for each channel.
    """

    def __init__(
        self,
        path: File,
        plugins: Iterable[File] = (),
        *,
        vectors: File | None = None,
        network: File | None = None,
        fps: float | None = None,
        any_rate: bool = False,
        accept_edits: bool = False,
    ) -> None:
        with Archive(path, KIND, VERSION) as archive:
            self.about, self.arrays = archive.header, archive.group()
        self.path, self._any_rate, self._accept_edits = path, any_rate, accept_edits
        self._methods = Methods(Path(plugin).resolve() for plugin in plugins)
        try:
            self.header = header = read_header(self.about)
            self.sources = [self._source(each, vectors, network) for each in header.sources]
            calibration = self._group("calibration/")
            self.calibration = Calibration(**calibration) if calibration else None
            self.representations = [
                Representation(
                    Vocabulary.restore(self._group(f"channels/{i}/")),
                    self._make("encoder", each.encoder),
                    each.pooling,
                    each.normalisation,
                )
                for i, each in enumerate(header.channels)
            ]
            self.classes = list(header.classes)
            self._try()
        except InputError:
            raise
        except (TypeError, ValueError, LookupError, ArithmeticError):
            raise damaged(path, KIND) from None
        self.conditions = header.conditions
        trained = header.preparation
        self._preparation = replace(trained, stored=False, fps=fps or trained.fps)

    def _try(self) -> None:
        """Raise a ValueError, or the like, unless the parts fit together."""
        raise NotImplementedError

    def prepare(self, video: File, whole: bool = False) -> tuple[Preparation, int]:
        """What brings a video to the size and frame rate of the training videos; about its frames.

        Args:
            whole: it is to get one label, and so should be about as long as those.
        """
        preparation, conditions = self._preparation, self.conditions
        if self.header.precomputed:
            return preparation, 0
        shrunk = replace(preparation, crop=None, short_side=32) if conditions else preparation
        probed = probe(video, shrunk)
        notes = [f"{fault}." for fault in probed.faults]
        if whole and probed.frames > LONGER * (
            conditions.frames[1] if conditions and conditions.frames else 300
        ):
            notes.append(
                f"{video} is far longer than the training clips, and gets one label. "
                "`actionwords detect` says what happens when."
            )
        if not probed.rate and (not whole or (conditions and conditions.rates)):
            rate = conditions.rates[1] if conditions and conditions.rates else ASSUMED_RATE
            notes.append(
                f"{video} states no frame rate, so it is taken to be {rate:g}. --fps gives another."
            )
            preparation = preparation if whole else replace(preparation, fps=rate)
        for note in notes:
            warnings.warn(note, VideoWarning, stacklevel=4)
        if not conditions:
            return preparation, probed.frames
        if not self._any_rate:
            conditions.check_rate(video, probed)
        return conditions.adapt(preparation, video, probed), probed.frames

    def _source(
        self, source: Source, vectors: File | None, network: File | None
    ) -> tuple[Any, dict[str, Any]]:
        """Its extractor, and its descriptors of volumes by column."""
        features = source.features
        if source.columns:
            if not vectors:
                raise InputError(f"{self.path} needs the videos' vectors too: give --vectors.")
            extractor = self._make("features", replace(features, options={"file": str(vectors)}))
            if extractor.columns != source.columns:
                names = ", ".join(source.columns)
                raise InputError(f"{vectors} must have the columns of training: {names:.200}.")
        elif source.fingerprint:
            require_extra()
            if not (name := str(network or source.network)):
                raise InputError(f"{self.path} needs the folder of its network: give --network.")
            options = {**features.options, "network": name}
            revision = source.revision if name == source.network else ""
            extractor = self._make("features", replace(features, options=options))
            if not (extractor := extractor.as_recorded(revision, source.fingerprint)):
                raise InputError(
                    f"The weights of {name} are not those that {self.path} was trained with. Give "
                    "a folder with those as --network, or train it again."
                )
        elif self.header.precomputed:
            extractor = IMPORTERS[features.name]()
        else:
            extractor = self._make("features", features)
        return extractor, {
            column: self._make("descriptor", each).restore(self._group(f"descriptors/{column}/"))
            for column, each in source.descriptors.items()
        }

    def _make(self, what: str, method: Method) -> Any:
        try:
            made = self._methods.make(what, method.name, method.options)
        except InputError as error:
            needs = f"{self.path} needs the plugins that it was trained with"
            raise InputError(f"{needs}: {error}") from None
        if not self._accept_edits and method.edits not in (None, edits_of(made)):
            raise InputError(
                f"The code of '{method.name}' has changed since {self.path} was trained. Train "
                "it again; or, if the change does not alter results, add --accept-edits."
            )
        return made

    def _group(self, prefix: str) -> dict[str, np.ndarray]:
        return {n.removeprefix(prefix): a for n, a in self.arrays.items() if n.startswith(prefix)}
