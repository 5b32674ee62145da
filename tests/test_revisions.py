"""What a change to the code makes run again: ours in a release, and a user's own."""

import json
import os
import shutil
import subprocess
import sys

import golden
import numpy as np
import pytest
from helpers import needs_torch

from actionwords import revisions
from actionwords.code_digests import _parse, code_digest, source_digests
from actionwords.home import HOME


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
    assert golden.CODE.keys() - now.keys() == {"stage timing"}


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

    def edit(self, file, old, new):
        text = (self.package / file).read_text()
        assert old in text
        (self.package / file).write_text(text.replace(old, new))

    def release(self):
        command = [sys.executable, self.folder / "tests/golden.py"]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)


@needs_torch
def test_our_refactoring_reruns_nothing_and_cannot_hide_a_changed_kernel(project, tmp_path):
    checkout = Checkout(tmp_path / "checkout")
    (checkout.package / "features/cap.py").rename(checkout.package / "features/bottom_k.py")
    for file in checkout.package.rglob("*.py"):
        file.write_text(file.read_text().replace("features.cap ", "features.bottom_k "))
    checkout.edit("features/video.py", "does not fit", "is too large for")
    checkout.edit("features/bottom_k.py", "kept", "survivors")
    assert checkout.release().returncode == 0
    assert set(project.run(env=checkout.environment).jobs) <= {"download", "report", "experiments"}

    checkout.edit("encoding/fisher.py", "2 * priors", "3 * priors")
    refused = checkout.release()
    assert refused.returncode == 1
    assert "need a new revision: encoder fv" in refused.stderr


def test_a_users_edit_reruns_exactly_what_follows(project, tmp_path):
    checkout = Checkout(tmp_path / "checkout")

    def run():
        return project.run(env=checkout.environment).jobs

    checkout.edit(
        "features/idt/flow.py", '"""The trajectories', '# A comment.\n"""Our trajectories'
    )
    checkout.edit("features/video.py", "does not fit", "is too large for")
    checkout.edit("encoding/voting.py", "return block.hard()", "return 2 * block.hard()")
    assert set(run()) == {"download", "experiments"}

    checkout.edit("encoding/normalise.py", "size **= self.power", "size **= self.power / 2")
    assert set(run()) == {"pool", "fuse", "classify", "report", "experiments"}
    checkout.edit("encoding/fisher.py", "2 * priors", "3 * priors")
    assert set(run()) == {"encode", "pool", "fuse", "classify", "report", "experiments"}

    # A helper in a file of its own, which Numba's cache would miss.
    before = {path.name[:11]: dict(np.load(path)) for path in project.outputs("extract")}
    checkout.edit(
        "features/borders.py",
        "rows[i, margin], rows[i, last]",
        "rows[i, margin] / 2, rows[i, last] / 2",
    )
    assert run()["extract"] == 2
    after = dict(np.load(newest := project.outputs("extract")[-1]))
    name = next(name for name in after if name.endswith("/hof"))
    assert not np.array_equal(after[name], before[newest.name[:11]][name])
