"""Opening a model's file, and rebuilding and checking its extractors, encoders and classifiers."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionwords.classify.decision import Calibration
from actionwords.detection.detector import Detector
from actionwords.encoding.embeddings import CentredAverage
from actionwords.encoding.pca import Projection
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.errors import InputError, VideoWarning
from actionwords.features.channel import Channel
from actionwords.features.imported import IMPORTERS
from actionwords.features.networks.weights import require_extra
from actionwords.model.consistency import check_parts
from actionwords.model.edits import edits_for
from actionwords.model.format import KIND, VERSION, Header, Method, Source
from actionwords.model.migrations import migrate
from actionwords.model.scoring import KernelClassifiers
from actionwords.recipes.methods import Methods, component, edits_of
from actionwords.revisions.components import Component
from actionwords.support.plain_data import load
from actionwords.support.storage import Archive, damaged, under
from actionwords.video.clip import ASSUMED_RATE
from actionwords.video.faults import warn_of_faults
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe, probe
from actionwords.video.region import Region

File = Path | str
CHECKED_SIDE = 32  # pixels; frames are shrunk to this short side while a video is only checked
LONGER = 3  # a video this many times as long as the longest training clip gets a hint to `detect`


class ModelFile:
    """The parts of a model, read from its file. The class `Model` explains the arguments.

    A feature source is an extractor, such as iDT or a pretrained network. A feature channel is one
    descriptor type, such as HOG, with its own PCA and codebook. A kernel is the group of channels
    that one classifier sees.

    Attributes:
        sources: each source's extractor, and its learned descriptors by the names of their columns.
        representations: the encoder of each channel, with its PCA, codebook and normalisation.
            Channels that differ only by mirroring share one.
        classifiers: the linear classifiers of the kernels, unless the model has a `detector`.
        axes: the PCA that shortens the vectors of each kernel that the detector uses, by the
            kernel's number.
    """

    def __init__(
        self,
        path: File,
        plugins: Iterable[File] = (),
        *,
        vectors: File | None = None,
        network: File | Sequence[File] | None = None,
        fps: float | None = None,
        any_rate: bool = False,
        accept_edits: bool = False,
    ) -> None:
        with Archive(path, KIND, VERSION) as archive:
            self.about, self.arrays = archive.header, archive.group()
        self.path, self._any_rate, self._accept_edits = path, any_rate, accept_edits
        self._methods = Methods(Path(plugin).resolve() for plugin in plugins)
        try:
            fields, self.arrays = migrate(self.about, self.arrays)
            self.header: Header = load(Header, fields)
            header, arrays = self.header, self.arrays
            self.check_edits("clips")
            networks = [network] if isinstance(network, Path | str) else network or []
            self.sources = [self._source(source, vectors, networks) for source in header.sources]
            calibration = under("calibration/", arrays)
            self.calibration = Calibration(**calibration) if calibration else None
            self.representations = self._representations()
            self.detector = (
                Detector.restore(under("detector/", arrays)) if header.detector else None
            )
            views = self.detector.views if self.detector else []
            self.axes = {view: Projection(**under(f"index/{view}/", arrays)) for view in views}
            kernels = 0 if self.detector else len(header.kernels)
            self.classifiers = KernelClassifiers(
                under("kernels/", arrays), kernels, header.score_mean
            )
            self.classes = list(header.classes)
            check_parts(self)
        except InputError:
            raise
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            raise damaged(path, KIND) from None
        self.conditions = header.conditions
        trained = header.preparation
        self._preparation = replace(trained, stored=False, fps=fps or trained.fps)

    def check_edits(self, kind: str) -> None:
        """Raise an error if the code that applies models to "clips" or "recordings" was edited."""
        if not self._accept_edits and self.header.edits.get(kind) not in (None, edits_for(kind)):
            raise self._edited(f"The code of actionwords that applies a model to {kind}")

    def needed(self, channels: Iterable[int]) -> list[int]:
        """List the numbers of the feature sources that must run for some feature channels.

        A feature source is an extractor, such as iDT or a pretrained network. A channel is one of
        its descriptor types. A network that is pooled along trajectories also needs the source of
        those trajectories (its guide), which is listed first.
        """
        sources = {self.header.channels[number].source for number in channels}
        guides = {
            guide for number in sources if (guide := self.header.sources[number].guide) is not None
        }
        return sorted(sources | guides)

    def channel(self, number: int) -> tuple[Channel, Representation | CentredAverage]:
        """Return a pair: the reader of a feature channel's descriptors, and their encoder.

        A feature channel is one descriptor type, such as HOG, with its own PCA and codebook. The
        encoder turns a video's descriptors into one vector.
        """
        stored = self.header.channels[number]
        source = self.header.sources[stored.source]
        reader = Channel(
            stored.columns, stored.xyt, source.cap, stored.mirror, source.cap_first_level
        )
        return reader, self.representations[number]

    def encoder_code(self, number: int) -> Component | None:
        """Identify the code and options of the encoder of a feature channel (a descriptor type).

        The result is None for a channel that only averages its vectors, and so has no encoder.
        """
        encoder = getattr(self.representations[number], "encoder", None)
        return encoder and component(encoder)

    def prepare(
        self,
        video: File,
        examine: Callable[[File, Preparation], Probe] = probe,
        whole: bool = False,
        region: Region | None = None,
    ) -> tuple[Preparation, int]:
        """Work out how to resize and resample a video so that it matches the training videos.

        Args:
            examine: decodes the whole video to learn what it is, as `probe` does.
            whole: whether the video is to get one label, and so should be as short as the training
                clips.
            region: the part of the picture to use, in place of the model's own crop.

        Returns:
            The settings for decoding the video, and about how many frames the video has.
        """
        preparation, conditions = self._preparation, self.conditions
        if self.header.precomputed:
            return preparation, 0
        if region:
            preparation = replace(preparation, crop=region.crop)
        shrunk = (
            replace(preparation, crop=None, short_side=CHECKED_SIDE) if conditions else preparation
        )
        probed = examine(video, shrunk)
        assumed = conditions.rates[1] if conditions and conditions.rates else None
        assumed = assumed or (None if whole else ASSUMED_RATE)
        warn_of_faults(video, probed, assumed, "--fps gives another.")
        if not probed.rate and not whole:
            preparation = replace(preparation, fps=assumed)
        longest = conditions.frames[1] if conditions and conditions.frames else 300
        if whole and probed.frames > LONGER * longest:
            warnings.warn(
                f"{video} is far longer than the training clips, and gets one label. "
                "`actionwords detect` says what happens when.",
                VideoWarning,
                stacklevel=4,
            )
        if not conditions:
            return preparation, probed.frames
        if not self._any_rate:
            # The slow stretches of a long recording are marked as unobserved, and need no refusal.
            rate = probed.rate if whole else probed.usual_rate or probed.rate
            conditions.check_rate(video, replace(probed, rate=rate))
        if region:  # it is given in this video's pixels, and so is not scaled
            conditions = replace(conditions, cropped=[probed.size])
        return conditions.adapt(preparation, video, probed), probed.frames

    def _source(
        self, source: Source, vectors: File | None, networks: Sequence[File]
    ) -> tuple[Any, dict[str, Any]]:
        """Rebuild a feature extractor that the model records, such as iDT or a pretrained network.

        The result is the extractor, and its learned descriptors by the names of their columns.
        """
        if source.columns:
            extractor = self._table(source, vectors)
        elif source.fingerprint:
            extractor = self._network(source, networks)
        elif self.header.precomputed:
            extractor = IMPORTERS[source.features.name]()
        else:
            extractor = self._make("features", source.features)
        return extractor, {
            column: self._make("descriptor", method).restore(
                under(f"descriptors/{column}/", self.arrays)
            )
            for column, method in source.descriptors.items()
        }

    def _table(self, source: Source, vectors: File | None) -> Any:
        """Open the user's table of per-video feature vectors, for a model trained on one."""
        if not vectors:
            raise InputError(
                f"{self.path} was trained with a table of vectors, and needs such a table for the "
                "new videos too: give --vectors."
            )
        table = self._make("features", replace(source.features, options={"file": str(vectors)}))
        if table.table_columns != source.columns:
            names = ", ".join(source.columns)
            raise InputError(
                f"{vectors} must have the columns of training: {names:.200}. Give --vectors a "
                "table with these feature columns, in this order."
            )
        return table

    def _network(self, source: Source, networks: Sequence[File]) -> Any:
        """Find the pretrained network that has the same weights as the one used in training.

        Args:
            networks: the folders or names that the user gave. The name that the model records is
                tried too, unless the user gave as many networks as the model has.
        """
        require_extra()
        names = list(map(str, networks))
        needed = {other.fingerprint for other in self.header.sources if other.fingerprint}
        if len(names) < len(needed) and source.network:
            names.append(source.network)
        for name in names:
            method = replace(source.features, options={**source.features.options, "network": name})
            revision = source.revision if name == source.network else ""
            if network := self._make("features", method).as_recorded(revision, source.fingerprint):
                return network
        if len(names) < len(needed) and not source.network:
            raise InputError(
                f"{self.path} needs the folder of each pretrained network that computed its "
                f"features in training. The number of those networks is {len(needed)}: give "
                "--network for each."
            )
        raise InputError(
            f"The weights of {' and '.join(names)} are not those that {self.path} was trained "
            "with. Give a folder with those weights as --network, or train the model again."
        )

    def _make(self, what: str, method: Method) -> Any:
        """Create an extractor, descriptor or encoder from its recorded name and options.

        `what` says which: "features", "descriptor" or "encoder". An InputError is raised if the
        method is unknown, or if its code has been edited since training and edits are not accepted.
        """
        try:
            made = self._methods.make(what, method.name, method.options)
        except InputError as error:
            needs = f"{self.path} needs the plugins that it was trained with"
            raise InputError(f"{needs}: {error} Name each plugin's file with --plugin.") from None
        if not self._accept_edits and method.edits not in (None, edits_of(made)):
            raise self._edited(f"The code of '{method.name}'")
        return made

    def _edited(self, code: str) -> InputError:
        return InputError(
            f"{code} has changed since {self.path} was trained. Train it again; or, if the change "
            "does not alter results, add --accept-edits."
        )

    def _representations(self) -> list[Representation | CentredAverage]:
        """Rebuild for each feature channel the encoder that turns a video's features into a vector.

        A feature channel is one descriptor type, such as HOG, with its own PCA and codebook. The
        frame vectors of a pretrained network are centred and averaged instead.
        """
        shared: dict[tuple[str, bytes], Representation] = {}
        representations: list[Representation | CentredAverage] = []
        for number, channel in enumerate(self.header.channels):
            arrays = under(f"channels/{number}/", self.arrays)
            if not channel.encoder:
                representations.append(CentredAverage(arrays["centre"], channel.normalisation))
                continue
            vocabulary = Vocabulary.restore(arrays)
            how = self._make("encoder", channel.encoder), channel.pooling, channel.normalisation
            name = repr(replace(channel, mirror=0)), vocabulary.codebook.words.tobytes()
            representations.append(shared.setdefault(name, Representation(vocabulary, *how)))
        return representations
