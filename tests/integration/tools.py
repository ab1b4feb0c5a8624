import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TWINBENCH_BUILD", ROOT / "build")).resolve()
BINARY = Path(os.environ.get("TWINBENCH", BUILD / "twinbench")).resolve()


def call(*command, expect=0, timeout=300, **options):
    """Runs a command, which must exit with `expect` unless that is None."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    assert expect in (None, done.returncode), done.stdout + done.stderr
    return done


def wait_for(what, probe, seconds=90):
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)
    return found
