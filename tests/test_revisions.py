"""What a change to the code makes run again: ours in a release, and a user's own."""

import ast
import json
import os
import pkgutil
import shutil
import subprocess
import sys

import golden
import golden_cases
import numpy as np
import pytest
from helpers import needs_torch

from actionwords.home import HOME
from actionwords.revisions import shipped as revisions
from actionwords.revisions.code_digests import _parse, code_digest, source_digests

SQUARED_FISHER_VECTORS = "FV.finish = lambda self, pooled: pooled**2"
ZEROS_BEYOND_THE_BORDER = """
@inline
def replicate_ends(rows, margin):
    rows[:, :margin] = 0
    rows[:, rows.shape[1] - margin :] = 0
"""


def test_the_table_of_revisions_knows_the_code():
    assert revisions.shipped() == golden.table(), "run python tests/golden.py"


@needs_torch
def test_every_stage_and_method_gives_the_output_of_its_revision():
    now, stored = golden.outputs(), json.loads(golden.GOLDEN.read_text())
    assert not golden.differing(now, stored), "these need a new revision: see tests/golden.py"
    # So keys are also the same on every machine, and under every version of Python.
    assert {name: each["of"] for name, each in now.items()} == {
        n: e["of"] for n, e in stored.items()
    }
    assert golden_cases.CODE.keys() - now.keys() == {"stage timing"}


def _altered(change):
    """Make a fault that passes a function's result through `change`."""
    return lambda function: lambda *arguments, **options: change(function(*arguments, **options))


def _reversed_rows(chunks):
    return ({name: column[::-1] for name, column in rows.items()} for rows in chunks)


@pytest.mark.parametrize(
    ("case", "target", "fault", "noticed"),
    [
        ("mirroring", "features.channel.mirrored", _altered(np.fliplr), "stage encode, mirror"),
        ("capping", "features.shard.priorities", _altered(np.invert), "stage extract, cap"),
        ("capping", "features.channel.lowest", _altered(np.flip), "stage encode, cap"),
        ("capping", "features.shard.concatenate", _altered(dict), None),
        (
            "skipping_frames",
            "features.channel.Channel.read",
            lambda read: lambda channel, levels, key: read(channel, levels[:3], key),
            "stage encode, mifs",
        ),
        (
            "tracking_options",
            "features.idt.trajectories.track",
            lambda track: lambda *arguments: track(*arguments[:-1], True),
            "features idt, warp false",
        ),
        (
            "tracking_options",
            "features.idt.boxes.Boxes.of",
            _altered(lambda boxes: boxes[:0]),
            "features idt, boxes",
        ),
        (
            "tracking_options",
            "features.idt.trajectories.DenseTrajectories.describe",
            _altered(_reversed_rows),
            "features idt, as in fast",
        ),
    ],
    ids=["mirror", "stored cap", "read cap", "no change", "mifs", "warp", "boxes", "row order"],
)
def test_a_changed_result_fails_the_golden_check(monkeypatch, case, target, fault, noticed):
    """A copy of a table of features changes nothing, and must not be reported."""
    target = f"actionwords.{target}"
    monkeypatch.setattr(target, fault(pkgutil.resolve_name(target)))
    now = golden.outputs([getattr(golden_cases, case)])
    differing = golden.differing(now, json.loads(golden.GOLDEN.read_text()))
    assert noticed in differing if noticed else not differing


@pytest.mark.parametrize(
    "line", ["from .deep import X", "from . import X", "import kit.deep", "from kit import X"]
)
def test_an_edit_is_noticed_however_a_module_is_reached(tmp_path, monkeypatch, line):
    (kit := tmp_path / "kit").mkdir()
    (kit / "__init__.py").write_text("from .deep import X" * ("deep" not in line))
    (kit / "plugin.py").write_text(line)
    monkeypatch.syspath_prepend(tmp_path)
    digests = set()
    for text in ("X = 1", "X = 1  # one", "X = 2"):
        (kit / "deep.py").write_text(text)
        _parse.cache_clear()
        source_digests.cache_clear()
        digests.add(code_digest(kit / "plugin.py"))
    assert len(digests) == 2


class Checkout:
    """A copy of ours, to edit."""

    def __init__(self, folder):
        for name in ("src", "tests", "workflow", "envs", "profiles", "config"):
            shutil.copytree(HOME / name, folder / name)
        shutil.copy(HOME / "Snakefile", folder)
        self.folder, self.package = folder, folder / "src/actionwords"
        self.environment = {**os.environ, "PYTHONPATH": str(folder / "src")}

    def append(self, file, code):
        with (self.package / file).open("a") as source:
            source.write(f"\n{code}\n")

    def reword(self, file):
        """Give a file another layout and a comment, and replace all its docstrings and messages."""
        tree = ast.parse((self.package / file).read_text())
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = "Other words."
            elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
                node.exc.args = [ast.Constant("Another message.")]
        (self.package / file).write_text(f"# A comment.\n{ast.unparse(tree)}")

    def release(self):
        command = [sys.executable, self.folder / "tests/golden.py"]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)


@needs_torch
def test_our_refactoring_reruns_nothing_and_cannot_hide_a_changed_kernel(project, tmp_path):
    checkout = Checkout(tmp_path / "checkout")
    (checkout.package / "features/cap.py").rename(checkout.package / "features/bottom_k.py")
    for file in checkout.package.rglob("*.py"):
        file.write_text(file.read_text().replace("features.cap ", "features.bottom_k "))
    checkout.reword("video/clip.py")
    checkout.append("features/bottom_k.py", "UNUSED = 1")
    before = set(revisions.TABLE.read_text().splitlines())
    assert checkout.release().returncode == 0
    [table] = checkout.package.rglob("revisions.json")
    assert len(set(table.read_text().splitlines()) - before) == 1
    assert set(project.run(env=checkout.environment).jobs) <= {"download", "report", "experiments"}

    checkout.append("encoding/fisher.py", SQUARED_FISHER_VECTORS)
    refused = checkout.release()
    assert refused.returncode == 1
    assert "need a new revision: encoder fv" in refused.stderr


def test_a_users_edit_reruns_exactly_what_follows(project, tmp_path):
    checkout = Checkout(tmp_path / "checkout")

    def run():
        return project.run(env=checkout.environment).jobs

    checkout.reword("features/idt/flow.py")
    checkout.reword("video/clip.py")
    checkout.append("encoding/voting.py", "UNUSED = 1")
    assert set(run()) == {"download", "experiments"}

    checkout.append("encoding/normalise.py", "NOISE = 0.01")
    assert set(run()) == {"pool", "fuse", "classify", "report", "experiments"}
    checkout.append("encoding/fisher.py", SQUARED_FISHER_VECTORS)
    assert set(run()) == {"encode", "pool", "fuse", "classify", "report", "experiments"}

    # A helper in a file of its own, which Numba's cache would miss.
    before = {path.name[:11]: dict(np.load(path)) for path in project.outputs("extract")}
    checkout.append("features/borders.py", ZEROS_BEYOND_THE_BORDER)
    assert run()["extract"] == 2
    after = dict(np.load(newest := project.outputs("extract")[-1]))
    name = next(name for name in after if name.endswith("/hof"))
    assert not np.array_equal(after[name], before[newest.name[:11]][name])


@pytest.mark.parametrize("stage", ["pool", "export", "model", "axes", "indexing"])
def test_a_stage_that_normalises_follows_edits_to_the_normalisation(stage):
    followed = source_digests(HOME / f"src/actionwords/stages/{stage}.py")
    assert HOME / "src/actionwords/encoding/normalise.py" in followed
