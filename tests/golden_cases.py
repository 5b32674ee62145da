"""The small computations whose outputs golden.py records.

A case takes an empty folder, and yields a name, some arrays, a tolerance, and what the arrays are
of: the revision of a method, or the keys of a stage's results. A name is that of a stage or method,
with any variant after a comma.
"""

import re
from collections import defaultdict

import numpy as np
from direct import Build
from helpers import film, recordings, tiny_network, tiny_video_network, write_csv

from actionwords import Clip
from actionwords.encoding.codebook import KINDS, fit_codebook
from actionwords.encoding.encoder import accumulate
from actionwords.encoding.registry import ENCODERS
from actionwords.features.extractor import concatenate
from actionwords.features.imported import IMPORTERS
from actionwords.features.registry import EXTRACTORS
from actionwords.features.scene import Scene
from actionwords.recipes.methods import DESCRIPTORS
from actionwords.recipes.recipe import METHODS
from actionwords.revisions import shipped as revisions
from actionwords.revisions.components import resolve
from actionwords.stages.settings import STAGES

SOURCES = {kind.name: kind for kind in (*EXTRACTORS.values(), *IMPORTERS.values(), Scene)}
#: Where the code of each stage and method with a revision begins.
CODE = {
    **{
        f"stage {name}": f"actionwords.stages.{name}:run"
        for name in STAGES
        if name not in ("download", "report", "page")
    },
    **{f"features {name}": f"{kind.__module__}:" for name, kind in SOURCES.items()},
    **{f"encoder {name}": f"{kind.__module__}:" for name, kind in ENCODERS.items()},
    **{f"descriptor {name}": reference for name, reference in DESCRIPTORS.items()},
    **{f"codebook {name}": reference for name, (reference, _) in KINDS.items()},
}
#: What another processor may change. Where videos are tracked, a few features may come or go.
CLOSE, TRACKED = 0.002, 0.02
#: An extractor that copies pixels, so that its features are the same on every processor.
PIXELS = """
from dataclasses import dataclass
import numpy as np
from actionwords import Extractor

@dataclass(frozen=True)
class Pixels(Extractor):
    name, place, descriptors = "pixels", ("frame", "x", "y"), {"patch": 4}

    def stream(self, clip):
        x = np.float32([20, 26, 32, 38])
        for t, frame in enumerate(clip):
            patch = np.float32([frame[24, int(left) : int(left) + 4, 0] for left in x]) / 255
            yield {"frame": 0 * x + t, "x": x, "y": 0 * x + 24, "patch": patch}
"""


def _method(name, arrays, tolerance):
    return name, arrays, tolerance, revisions.shipped()["revisions"][name.split(",")[0]]["revision"]


def _stages(built, stages, tolerance, variant=""):
    """Yield the numbers that some stages wrote during a build."""
    for stage in stages.split():
        jobs = [job for job in built.schedule.jobs.values() if job.stage == stage]
        assert jobs, f"{stage} did not run"
        arrays = defaultdict(list)
        parts = [(job.name, job.output, "") for job in jobs]
        if stage in ("pca", "codebook"):  # estimated times decide which of these share a job
            parts = [(r.name, job.output, r.key) for job in jobs for r in job.results]
        for _, file, key in sorted(parts, key=lambda part: part[0]):
            stored = np.load(built.folder / file)
            for name, array in ((name, stored[name]) for name in stored if name.startswith(key)):
                numbers = isinstance(array, np.ndarray) and array.dtype.kind in "fiu" and array.size
                # A feature's lot is a hash of its place, which tracking may round differently.
                if numbers and not (name.endswith("/lot") and tolerance > CLOSE):
                    kind = re.sub(r"[0-9a-f]{16}/(\d+/)?|-[0-9a-f]{8}|^\d+/", "", name)
                    arrays[kind, array.shape[1:]].append(np.atleast_1d(array))
        yield (
            f"stage {stage}" + f", {variant}" * bool(variant),
            {str(name): np.concatenate(parts) for name, parts in arrays.items()},
            tolerance,
            sorted(result.key for job in jobs for result in job.results),
        )


def _listed(folder, ending, **settings):
    """List twelve files of three classes as a data set."""
    rows = [[f"{i}.{ending}", i % 3, "test" if i > 8 else "train"] for i in range(12)]
    write_csv(folder / "list.csv", [["path", "label", "split"], *rows])
    return {"d": {"format": "csv", "path": "list.csv", "shards": 1, **settings}}


def _imported(folder, features, columns, **settings):
    """Write features in the original programs' text format, which no processor changes."""
    rng = np.random.default_rng(0)
    for i in range(12):
        rows = 0.3 * rng.random((30, columns)) + 0.6 * np.random.default_rng(i % 3).random(columns)
        rows[:, -8:] += 0.1 * rng.random((30, 1))
        np.savetxt(folder / f"{i}.txt", rows, "%.3f")
    return _listed(folder, "txt", precomputed=features, **settings)


def _filmed(folder):
    for i in range(12):
        film(folder / f"{i}.y4m", i, velocity=[(1, 0), (0, 1), (-1, 0)][i % 3])
    return _listed(folder, "y4m")


def _panning(folder):
    return film(folder / "a.avi", frames=30, velocity=(2, 1), pan=(1, 0), size=(128, 96), side=40)


def codebooks_and_encoders(_):
    rng = np.random.default_rng(0)
    sample = np.float32(rng.normal(size=(600, 6)) + 3 * rng.normal(size=(8, 6))[np.arange(600) % 8])
    codebooks = {kind: fit_codebook(kind, sample, 8, 0) for kind in KINDS}
    for kind, codebook in codebooks.items():
        arrays = {
            name: array.reshape(1, -1) for name, array in codebook.arrays.items() if array.size
        }
        yield _method(f"codebook {kind}", arrays, CLOSE)
    for name, kind in ENCODERS.items():
        [pooled] = accumulate([kind()], codebooks[kind.codebook], [sample[:40] + 0.3])
        finished = {how: kind().finish(sums[None]).reshape(1, -1) for how, sums in pooled.items()}
        yield _method(f"encoder {name}", finished, CLOSE)


def learned_descriptors(_):
    rng = np.random.default_rng(0)
    for name, reference in DESCRIPTORS.items():
        network = resolve(reference)(field=(4, 2), width=4, size=4, steps=3)
        volumes = rng.laplace(size=(200, 1 + (name == "lof"), 4, 8, 8)).cumsum(3).cumsum(4)
        described = network.fit(volumes := np.float32(volumes)).transform(volumes)
        yield _method(f"descriptor {name}", {"": described[:5]}, TRACKED)


def extractors(folder):
    video, rng = _panning(folder), np.random.default_rng(0)
    write_csv(folder / "vectors.csv", [["path", "a", "b"], ["a.avi", 1.5, -2]])
    for name, columns in (("trajectory-text", 436), ("stip-text", 171)):
        np.savetxt(folder / name, rng.random((5, columns)), "%.4f")
    files = {"vectors": [str(folder / "vectors.csv")], "network": [tiny_network(folder)]}
    files["video-network"] = [tiny_video_network(folder)]
    for name, kind in SOURCES.items():
        features = kind(*files.get(name, ())).extract(folder / name if "text" in name else video)
        yield _method(f"features {name}", features, TRACKED)
    unrounded = SOURCES["video-network"](*files["video-network"], every=8, precision="float32")
    windows = concatenate(unrounded.describe(Clip(video), 20, np.empty((0, 3))))
    yield _method("features video-network, float32 on a recording", windows, TRACKED)


def tracking_options(folder):
    video, idt = _panning(folder), SOURCES["idt"]
    yield _method("features idt, warp false", idt(warp=False).extract(video), TRACKED)
    smaller = idt(**{**METHODS["fast"].feature_options, "side": 64})
    yield _method("features idt, as in fast", smaller.extract(video), TRACKED)
    # The square fills most of the picture, so without its box it is taken for the background.
    large = film(folder / "b.avi", velocity=(1, 0), size=(128, 96), side=88)
    (boxes := folder / "b.bb").write_text(
        "".join(f"{t} {9 + t} 0 {100 + t} 96 1\n" for t in range(20))
    )
    yield _method("features idt, boxes", idt().extract(Clip(large, boxes=boxes)), TRACKED)


def classifying(folder):
    small = {"features": "stip", "pca": 2, "words": 3}
    experiments = {
        "e": {**small, "xyt": True, "intra": True, "rerank": "mir"},
        "ridge": {**small, "classifier": "ridge"},
        "tuned": {**small, "norm": "l1", "C": "cv", "fusion": "score"},
    }
    goals, datasets = ("experiments", "models/d-e", "vectors/d-e"), _imported(folder, "stip", 171)
    built = Build(folder, *goals, datasets=datasets, experiments=experiments)
    yield from _stages(built, "pca codebook encode pool fuse classify rerank model export", CLOSE)


def mirroring(folder):
    recipe = {"descriptors": ["shape", "hog", "hof", "mbhx", "mbhy"], "pca": 2, "words": 2}
    experiments = {"e": {**recipe, "mirror": True}}
    built = Build(folder, datasets=_imported(folder, "idt", 436), experiments=experiments)
    yield from _stages(built, "encode pool", CLOSE, "mirror")


def capping(folder):
    datasets = _imported(folder, "stip", 171, max_descriptors_per_video=20)
    recipe = {"features": "stip", "pca": 2, "words": 2, "max_descriptors_per_video": 8}
    built = Build(folder, datasets=datasets, experiments={"e": recipe})
    yield from _stages(built, "extract pca encode", CLOSE, "cap")


def skipping_frames(folder):
    (folder / "pixels.py").write_text(PIXELS)
    recipe = {"features": "pixels", "pca": 2, "words": 2, "mifs": True, "xyt": True}
    experiments = {"e": recipe, "capped": {**recipe, "max_descriptors_per_video": 30}}
    built = Build(folder, datasets=_filmed(folder), experiments=experiments, plugins=["pixels.py"])
    yield from _stages(built, "extract pca encode", CLOSE, "mifs")


def learning(folder):
    recipe = {
        "features": "dt",
        "descriptors": "lof",
        "words": 1,
        "pca": 1,
        "training_volumes": 9999,
    }
    recipe["descriptor_options"] = {"width": 2, "size": 2, "steps": 1}
    recipe["network"] = tiny_network(folder)
    built = Build(folder, datasets=_filmed(folder), experiments={"e": recipe})
    yield from _stages(built, "extract network sample learn describe centre average", TRACKED)


def detecting(folder):
    write_csv(folder / "events.csv", [["path", "label", "start", "end"], *recordings(folder, 4, 3)])
    datasets = {"d": {"format": "csv", "path": "events.csv", "shards": 1, "independent": True}}
    recipe = {"features": "dt", "descriptors": "hof", "words": 1, "pca": 2}
    built = Build(folder, "experiments", "models/d-e", datasets=datasets, experiments={"e": recipe})
    yield from _stages(built, "extract", TRACKED, "recordings")
    yield from _stages(built, "axes indexing detect detector", 5 * TRACKED)


def scattered_pieces_of_regions(folder):
    header = ["path", "label", "start", "end", "reviewed", "region", "left", "top"]
    region, rows = ["drawn", "cage", 2, 2, 60, 44], []
    for path, label, start, end in recordings(folder, 4, 3):
        middle = (start + end) / 2
        rows += [[path, label, middle - 0.2, middle + 0.2], [path, "", start - 0.4, start - 0.1]]
    table = [[*header, "width", "height"], *([*row, *region] for row in rows)]
    write_csv(folder / "events.csv", table)
    datasets = {"d": {"format": "csv", "path": "events.csv", "shards": 1, "independent": True}}
    recipe = {"features": "dt", "descriptors": "hof", "words": 1, "pca": 2}
    built = Build(folder, datasets=datasets, experiments={"e": recipe})
    assert "self-training" in {row["setting"] for row in built.report("experiments_choices.csv")}
    yield from _stages(built, "extract", TRACKED, "regions")
    yield from _stages(built, "detect", 5 * TRACKED, "scattered pieces")


CASES = (
    *(codebooks_and_encoders, learned_descriptors, extractors, tracking_options),
    *(classifying, mirroring, capping, skipping_frames, learning, detecting),
    scattered_pieces_of_regions,
)
