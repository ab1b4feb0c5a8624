"""The zip under Wine, on Intel's runtime for Windows, which fetch.sh unpacks."""

import json
import shutil
import zipfile

import pytest
from answers import answers_of, real_inputs
from image import RULES
from wine import WINDOWS, WindowsTwinbench, windows_path, wine_tool

VENDORS = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"


@pytest.fixture
def intel(wine_server, made, tmp_path):
    with zipfile.ZipFile(made(".zip")) as files:
        twinbench = WindowsTwinbench(tmp_path, files.extract("twinbench.exe", tmp_path))
    for file in (WINDOWS.parent / "intel-windows" / "Library" / "bin").iterdir():
        (twinbench.folder / file.name).symlink_to(file)
    twinbench.env["WINEDLLOVERRIDES"] += ";opencl=n"
    driver = windows_path(twinbench.folder / "intelocl64.dll")
    wine_tool("wine", "reg", "add", VENDORS, "/v", driver, "/t", "REG_DWORD", "/d", "0", "/f")
    assert [device["platform"] for device in twinbench.devices()] == ["Intel(R) OpenCL"]
    yield twinbench
    wine_tool("wine", "reg", "delete", VENDORS, "/f")


def test_a_quick_run_is_answered_compared_and_exported_as_on_linux(intel, linux):
    ours = intel.run("--quick")
    assert answers_of(ours) == answers_of(linux.run("--quick"))
    assert intel.command("compare", ours.out).code == 0
    for form in ("bmf", "csv", "github", "junit", "markdown", "prometheus"):
        export = ("export", ours.out, "--format", form)
        text = intel.command(*export).stdout
        assert "fill/ones" in text
        assert text == linux.command(*export).stdout


def test_the_real_inputs_get_the_answers_of_linux(intel, linux, data):
    for options in real_inputs(shutil.copytree(data, intel.folder / "測定 データ")):
        assert answers_of(intel.run(*options)) == answers_of(linux.run(*options))


def test_a_soak_repeats_its_cases(intel):
    run = intel.run("--case", "fill/math/f32", "--case", "permutation/12", "--duration", "10s")
    assert (run.code, run.results["opencl:0"]["mode"]) == (0, "soak")
    assert [case["iterations"] > 1 for case in run.cases("opencl:0").values()] == [True, True]


def test_accept_decides(intel):
    (intel.folder / "rules.json").write_text(json.dumps(RULES))
    run = intel.command("accept", "--device", "cpu", "--duration", "2s", "--rules", "rules.json")
    assert (run.code, run.stdout.split(":")[0]) == (0, "ACCEPT")
