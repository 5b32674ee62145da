import os
from pathlib import Path

import numpy as np
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Real clips and the original programs' outputs, which are not ours to distribute."""
    if not (SHARED / "reference").is_dir():
        reason = "needs the reference clips in ../shared (see docs/development.md)"
        (pytest.fail if os.environ.get("ACTIONWORDS_REQUIRE_SHARED") else pytest.skip)(reason)
    return SHARED


@pytest.fixture
def rng():
    return np.random.default_rng(0)
