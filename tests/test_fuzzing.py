"""Our readers on mutated files: each gives a result or our own error, in bounded time and memory.

python tests/test_fuzzing.py READER ROUNDS [SEED]    # a longer run
"""

import gzip
import io
import json
import resource
import subprocess
import sys
import warnings
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from actionwords.errors import InputError

PIECES = [
    *(b'"', b"'", b",", b";", b"\t", b"\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b"\\", b"../"),
    *(
        b"-1",
        b"0",
        b"1e999",
        b"nan",
        b"null",
        b"true",
        b"9" * 30,
        b"[]",
        b"{}",
        b"&a ",
        b"*a",
        b": ",
        b"- ",
    ),
]
VALUES = [None, True, -1, 0, 0.5, 10**12, "", "x", [], [0], [[]], {}, {"a": 1}]
LIST = b'path,label,group,split,notes\na.avi,walk,s1,train,"a, b"\nb.avi,run,s2,test,\n'
STUDY = {
    "seeds": [0, 1],
    "datasets": {
        "d": {"format": "csv", "path": "v.csv", "crop": [0, 0, 32, 32], "group_pattern": "^(s)"}
    },
    "experiments": {
        "a": {
            "features": "dt",
            "feature_options": {"length": 9},
            "grid": {"words": [2, 4], "C": [1]},
        },
        "b": {"descriptors": ["lop"], "descriptor_options": {"field": [8, 5], "size": 4}, "pca": 2},
        "c": {"channels": [{"features": "stip"}], "encoder": "llc", "encoder_options": {"k": 2}},
    },
    "papers": ["lan_fig3"],
    "targets": {"lan": {"strides": [[8, 5]], "width": 8}},
}


def mutated_bytes(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(len(content) + 1)
        piece = [PIECES[rng.integers(len(PIECES))], rng.bytes(1), b""][rng.integers(3)]
        content[start : start + rng.choice([0, 1, 1, 8])] = piece
    return bytes(content)


def mutated_values(value, rng):
    """With one value, at any depth, replaced."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
        return VALUES[rng.integers(len(VALUES))]
    value = value.copy()
    key = list(value if isinstance(value, dict) else range(len(value)))[rng.integers(len(value))]
    value[key] = mutated_values(value[key], rng)
    return value


def manifest(folder, rng):
    from helpers import list_own

    from actionwords.datasets.source import Source

    (folder / "v.csv").write_bytes(mutated_bytes(LIST, rng))
    list_own(Source("csv", str(folder / "v.csv")))


def events(folder, rng):
    from annotated import blank_video
    from helpers import list_own

    from actionwords.datasets.formats.elan import as_elan
    from actionwords.datasets.source import Source

    video = blank_video(folder / "a.mkv", 3)
    observation = {
        "type": "MEDIA",
        "file": {"1": ["a.mkv"]},
        "media_info": {"length": {"a.mkv": 3}},
        "time offset": 1,
        "observation time interval": [0, 2],
        "events": [[1, "", "dig", ""], [2, "", "dig", ""]],
    }
    project = {
        "behaviors_conf": {"0": {"code": "dig", "type": "State event"}},
        "observations": {"o": observation},
    }
    files = [
        ("csv", "e", b"path,label,start,end\na.mkv,dig,1.5,0:03\na.mkv,,4,5\n"),
        (
            "boris",
            "e",
            b"Observation id,Source,Media duration (s),Behavior,Start (s),"
            b"Stop (s)\no,player #1:a.mkv,3,dig,1,2\n",
        ),
        ("boris", "e.boris", json.dumps(project).encode()),
        ("elan", "e", as_elan(video, folder, ["dig"], [("dig", 1, 2)])),
        ("deepethogram", "a_labels.csv", b",background,dig\n0,1,0\n1,0,1\n2,-1,-1\n"),
    ]
    format, name, content = files[rng.integers(len(files))]
    if name == "e.boris" and rng.random() < 0.7:
        content = json.dumps(mutated_values(project, rng)).encode()
    else:
        content = mutated_bytes(content, rng)
    (folder / name).write_bytes(content)
    list_own(Source(format, str(folder / name), recordings=True))


def vectors(folder, rng):
    from actionwords.features.vectors import VectorTable

    (folder / "v.csv").write_bytes(mutated_bytes(b"path,a,b\na.avi,1.5,2\nb.avi,-3,4e-2\n", rng))
    assert np.isfinite(VectorTable(str(folder / "v.csv")).extract(folder / "a.avi")["vector"]).all()


def study(folder, rng):
    import yaml

    from actionwords.study.config import read_study
    from actionwords.study.files import read_file

    text = yaml.safe_dump(
        mutated_values(STUDY, rng) if (whole := rng.random() < 0.6) else STUDY
    ).encode()
    (file := folder / "s.yaml").write_bytes(text if whole else mutated_bytes(text, rng))
    read_study(read_file(file), [file])


@cache
def stored_models():
    """Read models of formats 1 and 2, and a small detector of format 3."""
    tests = Path(__file__).parent
    first, second = (zipfile.ZipFile(tests / f"release-{n}.zip") for n in ("0.2.1", "0.3.0"))
    return [
        *(first.read(f"reports/s/models/d-{name}.npz") for name in ("plain", "points", "learned")),
        *(second.read(f"models/{name}.npz") for name in ("clips-svm", "long-plain")),
        (tests / "detector-format-3.npz").read_bytes(),
    ]


def model(folder, rng):
    from actionwords.model.model import Model

    content = stored_models()[rng.integers(len(stored_models()))]
    if rng.random() < 0.2:
        (folder / "m.npz").write_bytes(mutated_bytes(content, rng))
    else:  # with its checksums right, as a hostile file would have them
        source = zipfile.ZipFile(io.BytesIO(content))
        chosen = rng.choice(source.namelist()) if rng.random() < 0.3 else "header.json"
        with zipfile.ZipFile(folder / "m.npz", "w") as copy:
            for name in source.namelist():
                member = source.read(name)
                if name == chosen == "header.json":
                    member = json.dumps(mutated_values(json.loads(member), rng))
                elif name == chosen:
                    member = mutated_bytes(member[:128], rng) + member[128:]
                copy.writestr(name, member)
    Model(folder / "m.npz")


def imported(folder, rng):
    from actionwords.features.imported import IMPORTERS

    kind, columns = [("idt", 436), ("stip", 171)][rng.integers(2)]
    content = mutated_bytes((b"0.5 " * columns + b"\n") * 2, rng)
    file = folder / rng.choice(["f.txt", "f.gz"])
    file.write_bytes(
        content if file.suffix == ".txt" else mutated_bytes(gzip.compress(content), rng)
    )
    assert all(np.isfinite(column).all() for column in IMPORTERS[kind]().extract(file).values())


READERS = {each.__name__: each for each in (manifest, events, vectors, study, model, imported)}


@pytest.mark.parametrize("reader", READERS)
def test_a_mutated_file_gives_a_result_or_our_own_error(reader):
    result = subprocess.run(
        [sys.executable, __file__, reader, "150"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]
    assert 0 < int(result.stdout) < 150  # some were read, and some refused


def test_the_models_open_before_they_are_mutated(tmp_path):
    from actionwords.model.model import Model

    versions = set()
    for content in stored_models():
        (tmp_path / "m.npz").write_bytes(content)
        versions.add(Model(tmp_path / "m.npz").about["version"])
    assert versions == {1, 2, 3}


def main(reader, rounds, first=0):
    resource.setrlimit(resource.RLIMIT_DATA, (2**31,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30 + int(rounds) // 5,) * 2)
    warnings.simplefilter("error", RuntimeWarning)
    read = 0
    for seed in range(int(first), int(first) + int(rounds)):
        with TemporaryDirectory() as folder, suppress(InputError):
            try:
                READERS[reader](Path(folder), np.random.default_rng(seed))
            except Exception as error:
                error.add_note(f"at seed {seed}")
                raise
            read += 1
    print(read)


if __name__ == "__main__":
    main(*sys.argv[1:])
