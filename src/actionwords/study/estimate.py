"""What each job will take of time and disk, from its settings and the videos' sizes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from actionwords.components import build
from actionwords.encoding.pca import kept_dimensions
from actionwords.study import rates
from actionwords.study.dataset import Dataset
from actionwords.study.job import Job

#: The settings of an extract or describe job: an `extractor`, and perhaps `descriptors`.
Pass = Mapping[str, Any]
VOLUME = 15 * 32 * 32 * 5  # bytes: grey, and flow as float16
PLACE = 20  # bytes of a feature's place and lot


class Cost(NamedTuple):
    """CPU seconds, and bytes of the output."""

    seconds: float = 0
    disk: float = 0


class Estimate:
    """The costs of one data set's jobs. A method for each stage leaves out the job's start."""

    def __init__(self, dataset: Dataset) -> None:
        self.manifest = dataset.manifest
        self._videos = {video.key: video for video in self.manifest.videos}
        self._size = cache(self._projected_size)

    def __call__(self, job: Job) -> Cost:
        seconds, disk = getattr(self, job.stage, lambda _: Cost())(job)
        return Cost(rates.START.get(job.stage, 1) + seconds, disk)

    def download(self, job: Job) -> Cost:
        pixels = sum(video.frames * video.pixels for video in self._videos.values())
        return Cost(rates.DECODING * pixels / rates.FRAME)

    def extract(self, job: Job) -> Cost:
        work = job.settings
        seconds, stored = self._track(work, job.context["videos"], work["step"], work["cap"])
        sizes = _columns(work)
        names = [*work["columns"], *work["descriptors"]] if "columns" in work else sizes
        return Cost(seconds, stored.sum() * (PLACE + sum(sizes[name][1] for name in names)))

    describe = extract

    def sample(self, job: Job) -> Cost:
        seconds, found = self._track(job.settings, job.context["videos"], 1, None)
        volumes = min(job.settings["volumes"], found.sum())
        return Cost(seconds + volumes * (rates.CUTTING + 5 * rates.BYTE * VOLUME), VOLUME * volumes)

    def learn(self, job: Job) -> Cost:
        [sample], descriptor = job.inputs, build(job.settings["descriptor"])
        positions, field, width, size = rates.network(descriptor)
        seconds = rates.learning(descriptor, sample.settings["volumes"])
        return Cost(seconds, 4 * width * (field + positions * size))

    def pca(self, job: Job) -> Cost:
        seconds, counts = self._read(job, job.context["sources"])
        raw, size = self._size(job)
        drawn = min(counts.sum(), job.settings["samples"])
        seconds += 4 * rates.BYTE * raw * counts.sum() + 6 * rates.FLOP * drawn * raw**2
        return Cost(seconds, 4 * drawn * size)

    def codebook(self, job: Job) -> Cost:
        [pca], words = job.inputs, job.settings["words"]
        size = self._size(pca)[1]
        drawn = min(job.settings["samples"], self.pca(pca).disk / 4 / size)
        return Cost(drawn * rates.fitting(job.settings["kind"], words, size), 8 * words * size)

    def encode(self, job: Job) -> Cost:
        return self._encode(job, job.context["sources"], job.settings["tasks"])

    def timing(self, job: Job) -> Cost:
        cells = job.settings["cells"].values()
        return Cost(sum(self._encode(job, c["sources"], [c["task"]]).seconds for c in cells))

    def pool(self, job: Job) -> Cost:
        videos, channels = len(self._videos), job.settings["channels"].values()
        jobs, seconds = {each.output: each for each in job.inputs}, 0.0
        for channel in channels:
            encode = jobs[channel["files"][0]]
            words, size = self._codebook(encode, encode.settings["tasks"][channel["task"]])[1:]
            values = words * rates.per_word(build(channel["encoder"]), size)
            seconds += videos * (3e-4 + values * (12 * rates.BYTE + videos * rates.FLOP))
        return Cost(seconds, 4 * videos**2 * len(channels))

    def fuse(self, job: Job) -> Cost:
        gram, kernels = 4 * len(self._videos) ** 2, job.settings["kernels"].values()
        passes = sum(len(kernel["channels"]) + 2 for kernel in kernels)
        return Cost(1.5 * rates.BYTE * gram * passes, gram * len(kernels))

    def classify(self, job: Job) -> Cost:
        manifest, cells = self.manifest, job.settings["cells"].values()
        folds = [manifest.folds[i] for each in job.settings["vocabularies"] for i in each["folds"]]
        classes = len(manifest.classes)
        once = sum(rates.svm(len(fold.train), classes) for fold in folds)
        trained = {(kernel, cell["C"]) for cell in cells for kernel in cell["kernels"]}
        scores = 8 * classes * sum(len(fold.test) for fold in folds)
        return Cost(once * sum(10 if C == "cv" else 1 for _, C in trained), scores * len(cells))

    def model(self, job: Job) -> Cost:
        channels = dict(enumerate(job.settings["channels"]))
        pool = self.pool(Job("pool", "", "", {"channels": channels}, job.inputs))
        return Cost(pool.seconds + rates.svm(len(self._videos), len(self.manifest.classes)))

    def _track(
        self, work: Pass, keys: Iterable[str], step: int, cap: int | None
    ) -> tuple[float, np.ndarray]:
        """A pass's seconds, and the features that it keeps of each video."""
        extractor = build(work["extractor"])
        pace, density = rates.EXTRACTORS.get(type(extractor).__name__, (0, 0))
        sizes = [(self._videos[key].frames, self._videos[key].pixels) for key in keys]
        frames, area = np.array(sizes, float).T / [[step], [rates.FRAME]]
        found = density * area * (frames - getattr(extractor, "length", 0)).clip(0)
        kept = found.clip(0, cap)
        seconds = frames @ area * (pace + (step - 1) * rates.DECODING)
        if described := [
            build(each["descriptor"]) for each in work.get("descriptors", {}).values()
        ]:
            # Until a video ends, more trajectories than its cap have a chance to stay.
            cut = kept * (1 + np.log(found.clip(1) / kept.clip(1)))
            seconds += rates.CUTTING * cut.sum() + kept.sum() * sum(map(rates.applying, described))
        return seconds, kept

    def _read(self, job: Job, sources: Sequence[Mapping[str, Any]]) -> tuple[float, np.ndarray]:
        """The seconds of any tracking in passing, and each video's features over all levels."""
        jobs, seconds, counts = {each.output: each for each in job.inputs}, 0.0, []
        for source in sources:
            if work := source.get("arguments"):
                levels = [self._track(work, source["videos"], step, None) for step in work["steps"]]
                seconds += sum(each for each, _ in levels)
            else:
                stored = ({**jobs[file].settings, "descriptors": {}} for file in source["levels"])
                levels = [self._track(s, source["videos"], s["step"], s["cap"]) for s in stored]
            seconds += 1e-3 * len(levels) * len(source["videos"])  # opening their arrays
            counts.append(sum(kept for _, kept in levels))
        return seconds, np.concatenate(counts)

    def _encode(
        self, job: Job, sources: Sequence[Mapping[str, Any]], tasks: Sequence[Mapping[str, Any]]
    ) -> Cost:
        (seconds, counts), values = self._read(job, sources), 0
        for task in tasks:
            (raw, words, size), encoders = (
                self._codebook(job, task),
                [*map(build, task["encoders"])],
            )
            each = rates.encoding(encoders, words, size) + raw * (
                rates.BYTE + 2 * rates.FLOP * size
            )
            seconds += (
                rates.BYTE * raw * counts.sum()
                + each * counts.clip(0, task["channel"]["cap"]).sum()
            )
            # Sums, and maxima too of all but super vectors.
            values += words * sum(max(rates.per_word(encoder, size), 2) for encoder in encoders)
        disk = 4 * values * len(counts)
        return Cost(seconds + 4 * rates.BYTE * disk, disk)

    def _codebook(self, job: Job, task: Mapping[str, Any]) -> tuple[int, int, int]:
        """A task's values before PCA, its words, and its values after."""
        codebook = next(each for each in job.inputs if each.output == task["codebook"])
        raw, size = self._size(next(iter(codebook.inputs)))
        return raw, codebook.settings["words"], size

    def _projected_size(self, pca: Job) -> tuple[int, int]:
        work = pca.context["sources"][0].get("arguments") or next(iter(pca.inputs)).settings
        channel, sizes = pca.settings["channel"], _columns(work)
        raw = sum(sizes[name][0] for name in channel["columns"])
        return raw, kept_dimensions(raw, pca.settings["pca"]) + 3 * channel["xyt"]


def _columns(work: Pass) -> dict[str, tuple[int, int]]:
    """The values and bytes of each descriptor that a pass can give."""
    extractor = build(work["extractor"])
    learned = work.get("descriptors", {}).items()
    sizes = extractor.descriptors | {
        n: rates.network(build(e["descriptor"]))[3] for n, e in learned
    }
    return {name: (n, n * (1 if name in extractor.histograms else 2)) for name, n in sizes.items()}
