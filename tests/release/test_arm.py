"""The aarch64 packages under qemu, on Debian's PoCL for arm64."""

import json
import re
import shutil

import pytest
from answers import answers_of
from arm import ArmTwinbench

from tools import ROOT, call

WORK = ROOT / "build-package"
CASES = {
    "fill": "fill/math/f32",
    "permutation": "permutation/12",
    "combination": "combination/cover/40c3",
    "text": "text/disk/16MB",
    "memory": "memory/caches",
    "arithmetic": "arithmetic/f32",
    "matrix": "matrix/f32/256",
    "link": "link/up",
}
PATIENT = ("--timeout", "15m", "--max-time", "15m")


@pytest.fixture
def arm(made, tmp_path):
    home = tmp_path / "arm"
    home.mkdir()
    call("tar", "-xf", made("aarch64.tar.gz"), "-C", home, "--strip-components=1")
    return ArmTwinbench(home, home / "bin" / "twinbench")


def test_the_references_have_the_bits_of_x86(arm):
    arm.binary = shutil.copy(WORK / "linux-aarch64" / "tests" / "print_references", arm.folder)
    assert arm.command().stdout == call(ROOT / "build" / "tests" / "print_references").stdout


def test_every_workload_has_a_case_here(arm):
    listed = re.search(r"Any of ([\w, ]+) \(all\)", arm.command("run", "--help").stdout)
    assert set(listed[1].split(", ")) == {*CASES, "peer"}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_case_passes_with_the_answer_of_x86(arm, linux, case):
    options = ("--quick", "--case", case, "--repetitions", 1, *PATIENT)
    ours = answers_of(arm.run(*options))
    assert ours[case][0] == "pass"
    assert ours == answers_of(linux.run(*options))


def test_two_devices_pass_as_peers(arm):
    arm.env["POCL_DEVICES"] = "pthread pthread"
    run = arm.run("peer", "--quick", "--case", "peer/copy", *PATIENT)
    assert run.code == 0
    assert [pair["verdict"] for one in run.results.values() for pair in one["pairs"]] == [
        "pass"
    ] * 2


def test_check_finds_a_bug(arm):
    shutil.copy(WORK / "linux-aarch64" / "examples" / "opencl" / "uncleared_sum", arm.folder)
    check = ("check", "--json", "--timeout", "15m", "--", "./uncleared_sum")
    (finding,) = json.loads(arm.command(*check).stdout)["findings"]
    assert (finding["kind"], finding["kernel"]) == ("uninitialised", "accumulate")


def test_the_tarball_judges_as_x86s_does(arm, linux):
    folder = shutil.copytree(ROOT / "results" / "reference", arm.folder / "reference")
    ours = arm.command("compare", folder).stdout
    assert "H100" in ours
    assert ours == linux.command("compare", folder).stdout


def test_it_has_machine_code_for_orin_grace_and_gb10(arm):
    program = arm.binary.read_bytes()
    fatbins = list(WORK.glob("linux-x86_64/generated/programs/*/kernels.fatbin"))
    assert fatbins
    for fatbin in fatbins:
        assert fatbin.read_bytes() in program
        built = set(re.findall(r"sm_\w+", call("cuobjdump", "--list-elf", fatbin).stdout))
        is_hoppers = fatbin.parent.name.endswith("hopper")
        assert built >= ({"sm_90a"} if is_hoppers else {"sm_87", "sm_90", "sm_121"}), fatbin


def test_the_deb_is_for_arm64_and_has_the_tarballs_program(arm, made, tmp_path):
    deb = made("arm64.deb")
    assert call("dpkg-deb", "--field", deb, "Architecture").stdout == "arm64\n"
    call("dpkg-deb", "--extract", deb, tmp_path / "deb")
    assert (tmp_path / "deb/usr/bin/twinbench").read_bytes() == arm.binary.read_bytes()
