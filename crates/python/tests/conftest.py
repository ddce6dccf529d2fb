import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def samples():
    return ROOT / "docs/samples"


@pytest.fixture(scope="session")
def blobs():
    """Four groups of unequal size in three dimensions, without ties."""
    rng = np.random.default_rng(0)
    return (
        rng.normal(size=(600, 3))
        + np.repeat(8 * np.eye(4, 3), [240, 180, 120, 60], axis=0)[rng.permutation(600)]
    )


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        main = "import sys, ryvas._command as c; sys.exit(c.main())"
        return subprocess.run(
            [sys.executable, "-c", main, *map(str, arguments)], check=True, capture_output=True
        )

    return run
