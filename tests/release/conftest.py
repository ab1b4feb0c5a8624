"""What scripts/package made, used as its users would. `scripts/test --release` runs these."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).parents[2]), str(Path(__file__).parents[1] / "integration")]

from image import Image  # noqa: E402
from wine import WINDOWS, WindowsTwinbench, wine_tool  # noqa: E402

from tests.e2e.conftest import Twinbench, data  # noqa: E402, F401
from tests.integration.conftest import start_server  # noqa: E402, F401
from tools import ROOT, call  # noqa: E402


@pytest.fixture(scope="session")
def made():
    """Finds the one file of scripts/package that has this ending."""

    def find(ending):
        found = list((ROOT / "build-package" / "dist").glob(f"twinbench*{ending}"))
        assert len(found) == 1, "run scripts/package first"
        return found[0]

    return find


@pytest.fixture(scope="session")
def prefix(made, tmp_path_factory):
    """The tarball, unpacked."""
    folder = tmp_path_factory.mktemp("prefix")
    call("tar", "-xf", made("x86_64.tar.gz"), "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture(scope="session")
def open_folder():
    """Makes folders that any user may reach and write, unlike pytest's own."""
    assert os.geteuid() == 0, "it takes root to act as other users"
    top = Path(tempfile.mkdtemp(prefix="twinbench-release-"))
    top.chmod(0o755)

    def make():
        folder = Path(tempfile.mkdtemp(dir=top))
        folder.chmod(0o777)
        return folder

    yield make
    shutil.rmtree(top)


@pytest.fixture(scope="session")
def image(made, open_folder):
    return Image(made(".oci.tar"), open_folder())


@pytest.fixture(scope="module")
def wine_server():
    (WINDOWS / "wine").mkdir(exist_ok=True)
    wine_tool("wineserver", "--persistent")
    wine_tool("wine", "wineboot")
    yield
    wine_tool("wineserver", "--kill")


@pytest.fixture
def windows(wine_server, tmp_path):
    return WindowsTwinbench(tmp_path)


@pytest.fixture
def linux(tmp_path):
    """What the other systems are held to."""
    twinbench = Twinbench(tmp_path)
    twinbench.use_only_pocl("pthread")
    return twinbench
