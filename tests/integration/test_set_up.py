"""`scripts/run` for a user who cannot install packages."""

import os
import shutil
import tempfile
from pathlib import Path

from tools import ROOT, call

NOBODY = 65534


def test_without_root_it_names_what_is_missing_and_what_else_will_do():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        # With no sources beside the scripts, the build fails as it would without its libraries.
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        (folder / "status").write_text(call("dpkg-query", "--status", "libfmt-dev").stdout)
        (folder / "sudo").write_text('#!/bin/sh\n[ "$1" = -n ] || echo Password: >&2\nexit 1\n')
        (folder / "sudo").chmod(0o755)
        done = call(
            folder / "scripts" / "run",
            "--quick",
            expect=3,
            env={"PATH": f"{folder}:/usr/bin:/bin", "DPKG_ADMINDIR": name},
            user=NOBODY if os.geteuid() == 0 else None,
            cwd=folder,
            input="",
        )
    advice = next(line for line in done.stderr.splitlines() if "apt-get install" in line).split()
    assert "libbenchmark-dev" in advice
    assert "libfmt-dev" not in advice
    assert "tarball" in done.stderr
    assert "micromamba create" in done.stderr
    assert "no device was tested" in done.stderr
    assert "Password" not in done.stderr
