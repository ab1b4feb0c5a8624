"""The real consumers of twinbench's output. `scripts/test --integration` installs them."""

import subprocess
import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).resolve().parents[2]), str(Path(__file__).parents[1] / "e2e")]

from tests.e2e.conftest import Twinbench, twinbench  # noqa: E402, F401


@pytest.fixture(scope="session")
def faulty_run(tmp_path_factory):
    """A real run of two devices, of which opencl:0 flips a bit in all it writes."""
    program = Twinbench(tmp_path_factory.mktemp("faulty"))
    program.inject("flip-always", device=0)
    run = program.run("--quick", "--host", "bench")
    assert run.code == 1
    return run


@pytest.fixture(scope="session")
def healthy_run(tmp_path_factory):
    program = Twinbench(tmp_path_factory.mktemp("healthy"))
    program.use_only_pocl("pthread pthread")
    run = program.run("fill", "--pattern", "keyed", "--size", "8MiB", "--repetitions", "9")
    assert run.code == 0
    return run


@pytest.fixture(scope="module")
def start_server(tmp_path_factory):
    """Starts processes that end with the module. Their output goes to files in /tmp/pytest-*."""
    servers = []

    def start(*command, **options):
        log = tmp_path_factory.mktemp("server") / "output.log"
        with log.open("w") as output:
            servers.append(subprocess.Popen(command, stdout=output, stderr=output, **options))
        return servers[-1]

    yield start
    for server in reversed(servers):
        server.kill()
        server.wait()
