"""The wheels: Linux's in a fresh virtual environment, and that all hold the packages' programs."""

import json
import tarfile
import zipfile

import pytest

from tools import ROOT, call


def program_in(archive):
    names = ("twinbench", "twinbench.exe")
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as files:
            (name,) = (
                one for one in files.namelist() if one in names or "/scripts/twinbench" in one
            )
            return files.read(name)
    with tarfile.open(archive) as files:
        (name,) = (one for one in files.getnames() if one.endswith("/bin/twinbench"))
        return files.extractfile(name).read()


@pytest.mark.parametrize(
    ("wheel", "package"),
    [("x86_64.whl", "x86_64.tar.gz"), ("aarch64.whl", "aarch64.tar.gz"), ("amd64.whl", ".zip")],
)
def test_a_wheel_has_its_packages_program(made, wheel, package):
    assert program_in(made(wheel)) == program_in(made(package))


@pytest.mark.parametrize("place", ["env", "target"])
def test_pip_gives_the_command(made, tmp_path, place):
    call("/usr/bin/python3", "-m", "venv", tmp_path / "env")
    options = ("--target", tmp_path / place) if place == "target" else ()
    call(tmp_path / "env/bin/pip", "install", "--no-index", *options, made("x86_64.whl"))
    twinbench = tmp_path / place / "bin/twinbench"
    assert "PASS" in call(twinbench, "run", "--quick", "--device", "cpu", cwd=tmp_path).stdout
    example = ROOT / "build/examples/opencl/uncleared_sum"
    answer = call(twinbench, "check", "--json", "--sanitizer", "off", "--", example, expect=1)
    assert json.loads(answer.stdout)["findings"][0]["kind"] == "uninitialised"
