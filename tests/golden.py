"""Keeps revisions honest: python tests/golden.py [NAME...], after any change to the library.

If every stage and method still gives its golden output, this enters the source files' new digests
in revisions.json, and no user's result is made again. Otherwise it names what differs. Mend that;
or give those names, such as "encoder fv", and each gets a new revision and a new golden output.
"""

import json
import re
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from direct import Build
from helpers import film, recordings, tiny_network, write_csv

from actionwords import revisions
from actionwords.code_digests import source_digests
from actionwords.components import resolve, source_file
from actionwords.encoding.codebook import KINDS, fit_codebook
from actionwords.encoding.encoder import accumulate
from actionwords.encoding.registry import ENCODERS
from actionwords.features.imported import IMPORTERS
from actionwords.features.registry import EXTRACTORS
from actionwords.methods import DESCRIPTORS
from actionwords.stages.settings import STAGES

GOLDEN = Path(__file__).with_name("golden.json")
SOURCES = {kind.name: kind for kind in (*EXTRACTORS.values(), *IMPORTERS.values())}
CODE = {
    **{
        f"stage {n}": f"actionwords.stages.{n}:run"
        for n in STAGES
        if n not in ("download", "report", "page")
    },
    **{f"features {name}": f"{kind.__module__}:" for name, kind in SOURCES.items()},
    **{f"encoder {name}": f"{kind.__module__}:" for name, kind in ENCODERS.items()},
    **{f"descriptor {name}": reference for name, reference in DESCRIPTORS.items()},
    **{f"codebook {name}": reference for name, (reference, _) in KINDS.items()},
}
#: What another processor may change. Where videos are tracked, a few features may come or go.
CLOSE, TRACKED = 0.002, 0.02


def table(raised=()):
    """What revisions.json should hold."""
    return {
        name: {
            "revision": revisions.shipped().get(name, {"revision": 1})["revision"]
            + (name in raised),
            "files": " ".join(
                sorted({each[:8] for each in source_digests(source_file(place)).values()})
            ),
        }
        for name, place in CODE.items()
    }


def summary(arrays):
    """For each name's rows: their number, their size, and two mixtures of their mean."""
    values = []
    for name in sorted(arrays):
        rows = np.atleast_1d(arrays[name]).astype(float)
        rows = rows.reshape(len(rows), -1)
        size = np.sqrt(np.mean(rows**2)) + 1e-9
        mixtures = np.cos(np.outer([1, 2.3], np.arange(rows.shape[1]) ** 2)) @ rows.mean(axis=0)
        values += [np.log(len(rows)), np.log(size), *mixtures / size / rows.shape[1] ** 0.5]
    return np.round(values, 4).tolist()


def methods(folder):
    """Each method's name, output and tolerance."""
    rng = np.random.default_rng(0)
    sample = np.float32(rng.normal(size=(600, 6)) + 3 * rng.normal(size=(8, 6))[np.arange(600) % 8])
    codebooks = {kind: fit_codebook(kind, sample, 8, 0) for kind in KINDS}
    for kind, codebook in codebooks.items():
        yield (
            f"codebook {kind}",
            {n: a.reshape(1, -1) for n, a in codebook.arrays.items() if a.size},
            CLOSE,
        )
    for name, kind in ENCODERS.items():
        [pooled] = accumulate([kind()], codebooks[kind.codebook], [sample[:40] + 0.3])
        finished = {n: kind().finish(each[None]).reshape(1, -1) for n, each in pooled.items()}
        yield f"encoder {name}", finished, CLOSE
    for name, reference in DESCRIPTORS.items():
        network = resolve(reference)(field=(4, 2), width=4, size=4, steps=3)
        volumes = rng.laplace(size=(200, 1 + (name == "lof"), 4, 8, 8)).cumsum(3).cumsum(4)
        yield (
            f"descriptor {name}",
            {"": network.fit(volumes := np.float32(volumes)).transform(volumes)[:5]},
            TRACKED,
        )

    video = film(folder / "a.avi", frames=30, velocity=(2, 1), pan=(1, 0), size=(128, 96), side=40)
    write_csv(folder / "vectors.csv", [["path", "a", "b"], ["a.avi", 1.5, -2]])
    for name, columns in (("trajectory-text", 436), ("stip-text", 171)):
        np.savetxt(folder / name, rng.random((5, columns)), "%.4f")
    for name, kind in SOURCES.items():
        files = {"vectors": [str(folder / "vectors.csv")], "network": [tiny_network(folder)]}
        extractor = kind(*files.get(name, ()))
        yield (
            f"features {name}",
            extractor.extract(folder / name if "text" in name else video),
            TRACKED,
        )


def stages(folder):
    """Each stage's name, output and tolerance, and the keys of its results.

    From PCA on they get imported features, which no processor changes.
    """
    rng = np.random.default_rng(0)
    for i in range(12):
        rows = 0.3 * rng.random((30, 171)) + 0.6 * np.random.default_rng(i % 3).random(171)
        rows[:, -8:] += 0.1 * rng.random((30, 1))
        np.savetxt(folder / f"{i}.txt", rows, "%.3f")
        film(folder / f"{i}.y4m", i, velocity=[(1, 0), (0, 1), (-1, 0)][i % 3])
    datasets = {}
    for ending in ("txt", "y4m"):
        listed = [[f"{i}.{ending}", i % 3, "test" if i > 8 else "train"] for i in range(12)]
        write_csv(folder / f"{ending}.csv", [["path", "label", "split"], *listed])
        datasets[ending] = {"format": "csv", "path": f"{ending}.csv", "shards": 1}
    imported = {"txt": {**datasets["txt"], "precomputed": "stip"}}
    recipe = {"features": "stip", "pca": 2, "words": 3, "xyt": True, "intra": True, "rerank": "mir"}
    ridge = {"features": "stip", "pca": 2, "words": 3, "classifier": "ridge"}
    goals = "experiments", "models/txt-e", "vectors/txt-e"
    later = Build(folder, *goals, datasets=imported, experiments={"e": recipe, "ridge": ridge})
    recipe = {
        "features": "dt",
        "descriptors": "lof",
        "words": 1,
        "pca": 1,
        "training_volumes": 9999,
    }
    recipe["descriptor_options"] = {"width": 2, "size": 2, "steps": 1}
    recipe["network"] = tiny_network(folder)
    first = Build(folder, datasets={"y4m": datasets["y4m"]}, experiments={"e": recipe})
    write_csv(folder / "events.csv", [["path", "label", "start", "end"], *recordings(folder, 4, 3)])
    datasets = {"long": {"format": "csv", "path": "events.csv", "shards": 1}}
    recipe = {"features": "dt", "descriptors": "hof", "words": 1, "pca": 2}
    long = Build(
        folder, "experiments", "models/long-e", datasets=datasets, experiments={"e": recipe}
    )
    for stage in (
        name[6:] for name in CODE if name.startswith("stage ") and name != "stage timing"
    ):
        tracked = stage in ("extract", "network", "sample", "learn", "describe")
        jobs = [
            job
            for job in (
                long if "detect" in stage else first if tracked else later
            ).schedule.jobs.values()
            if job.stage == stage
        ]
        arrays = defaultdict(list)
        for job in sorted(jobs, key=lambda job: job.name):
            for name, array in np.load(folder / job.output).items():
                numbers = isinstance(array, np.ndarray) and array.dtype.kind in "fiu" and array.size
                if numbers and not name.endswith("/lot"):
                    kind = re.sub(r"[0-9a-f]{16}/(\d+/)?|-[0-9a-f]{8}|^\d+/", "", name)
                    arrays[kind, array.shape[1:]].append(np.atleast_1d(array))
        output = {str(name): np.concatenate(parts) for name, parts in arrays.items()}
        keys = sorted(result.key for job in jobs for result in job.results)
        yield (
            f"stage {stage}",
            output,
            5 * TRACKED if "detect" in stage else TRACKED if tracked else CLOSE,
            keys,
        )


def outputs():
    """By name: what the output is `of`, its `summary`, and the `tolerance`."""
    with TemporaryDirectory() as name, redirect_stdout(StringIO()):
        found = [(*each, revisions.shipped()[each[0]]["revision"]) for each in methods(Path(name))]
        found += stages(Path(name))
    return {
        name: {"of": of, "summary": summary(arrays), "tolerance": tolerance}
        for name, arrays, tolerance, of in found
    }


def differing(now, golden):
    """The names whose outputs have changed although their revision, or their key, has not."""

    def close(a, b, tolerance):
        return len(a) == len(b) and np.allclose(a, b, 0, tolerance)

    return [
        name
        for name, each in now.items()
        if each["of"] == golden.get(name, {}).get("of")
        if not close(each["summary"], golden[name]["summary"], each["tolerance"])
    ]


def _write(path, entries):
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    revisions.shipped.cache_clear()


def main(*raised):
    if unknown := set(raised) - CODE.keys():
        sys.exit(f"Nothing with a revision is called {', '.join(unknown)}.")
    before, golden = revisions.shipped(), json.loads(GOLDEN.read_text())
    _write(revisions.TABLE, table(raised))
    try:
        if names := differing(now := outputs(), golden):
            sys.exit(
                f"These compute something else, and so need a new revision: {', '.join(names)}"
            )
    except BaseException:
        _write(revisions.TABLE, before)
        raise
    # An output that still holds stays as first recorded, so that small changes cannot add up.
    same = {
        name: each for name, each in golden.items() if each["of"] == now.get(name, {}).get("of")
    }
    _write(GOLDEN, now | same)


if __name__ == "__main__":
    main(*sys.argv[1:])
