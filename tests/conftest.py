import os
import shutil
import socket
from pathlib import Path
from uuid import uuid4

# Tests run side by side, as jobs do, and BLAS threads that wait for a core slow all of them.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for tests that import ONNX Runtime themselves

import numpy as np
import pytest
from project import Project

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Slow files go first, so that no worker is left alone with one at the end."""
    for item in items:
        if {"built", "reports", "shared"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    first = {item.path for item in items if {"built", "reports"} & set(item.fixturenames)}
    items.sort(key=lambda item: item.path not in first)


@pytest.fixture(scope="session")
def shared():
    """Real clips and the original programs' outputs, which are not ours to distribute."""
    if not (SHARED / "reference").is_dir():
        reason = "needs the reference clips in ../shared (see docs/development.md)"
        (pytest.fail if os.environ.get("ACTIONWORDS_REQUIRE_SHARED") else pytest.skip)(reason)
    return SHARED


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's cache of recordings, or of converted networks."""
    session = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:  # the workers share each conversion
        session = session.parent
    monkeypatch.setenv("ACTIONWORDS_NETWORK_CACHE", str(session / "converted networks"))
    folder = tmp_path_factory.getbasetemp() / "caches" / uuid4().hex
    monkeypatch.setenv("ACTIONWORDS_CACHE", str(folder))
    return folder


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test may reach a data set's real address."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built")).create()
    project.run(env=os.environ)  # in a new interpreter, with a job server of its own
    return project


@pytest.fixture
def project(built, tmp_path):
    """A copy in another place, which must not cost any work on the videos."""
    return Project(Path(shutil.copytree(built.folder, tmp_path / "a copy")))


@pytest.fixture(scope="session")
def first_squares(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("squares")).create()
    project.build()
    return project


@pytest.fixture
def squares(first_squares, tmp_path):
    """Like `project`, for tests that build in this process."""
    return Project(Path(shutil.copytree(first_squares.folder, tmp_path / "squares")))
