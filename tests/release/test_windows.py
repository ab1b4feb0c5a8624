"""The Windows build under Wine, on PoCL. CI runs those that have `short` in their names."""

import json
import os
import signal
import subprocess
import time

import pytest
from wine import WINDOWS, WINE_ENV, Twinbench, WindowsTwinbench, wine_tool

from tests.e2e.conftest import BINARY, read_results
from tools import ROOT

FILL = ("--quick", "--case", "fill/ones/750x56x56")
WATCHDOG = r"HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers"


@pytest.fixture(scope="module", autouse=True)
def wine_server():
    (WINDOWS / "wine").mkdir(exist_ok=True)
    wine_tool("wineserver", "--persistent")
    wine_tool("wine", "wineboot")
    yield
    wine_tool("wineserver", "--kill")


@pytest.fixture
def windows(tmp_path):
    return WindowsTwinbench(tmp_path)


@pytest.fixture
def linux(tmp_path):
    twinbench = Twinbench(tmp_path)
    twinbench.use_only_pocl("pthread")
    return twinbench


def answers_of(run):
    assert run.code == 0
    return {name: case["answer"] for name, case in run.cases("opencl:0").items()}


def checked(windows, name, *arguments, options=()):
    program = WINDOWS / "examples" / "opencl" / f"{name}.exe"
    answer = json.loads(
        windows.command("check", "--json", *options, "--", program, *arguments).stdout
    )
    return answer["conclusion"], {finding["kind"] for finding in answer["findings"]}


def workers():
    found = subprocess.run(
        ["pgrep", "-f", "^twinbench worker|twinbench.exe worker"], capture_output=True
    )
    return found.stdout.split()


def stored(folder):
    return [file["twinbench"] for file in read_results(folder).values()]


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_short_run_answers_as_on_linux_and_each_judges_the_others(windows, linux):
    ours, theirs = windows.run("--quick"), linux.run("--quick")
    assert answers_of(ours) == answers_of(theirs)
    assert linux.command("compare", ours.out).code == 0
    assert windows.command("compare", theirs.out).code == 0
    export = ("export", ours.out, "--format", "csv")
    assert windows.command(*export).stdout == linux.command(*export).stdout


@pytest.mark.parametrize("variables", [{}, {"TWINBENCH_NO_FMA": "1"}], ids=["short", "old"])
def test_the_references_have_the_bits_of_linux(variables):
    program = ("wine", WINDOWS / "tests" / "print_references.exe")
    ours = subprocess.check_output(program, env=os.environ | WINE_ENV | variables, text=True)
    assert ours == subprocess.check_output(BINARY.parent / "tests" / "print_references", text=True)


def test_accept_tests_and_soaks(windows):
    assert windows.command("accept", "--duration", "2s", "--device", "opencl:0").code in (0, 3)
    files = (windows.folder / "twinbench-results").glob("*/*.json")
    runs = [json.loads(file.read_text())["twinbench"] for file in files]
    assert {(run["mode"], run["verdict"]) for run in runs} == {("alone", "pass"), ("soak", "pass")}


@pytest.mark.parametrize(
    ("fault", "verdict"), [("flip-always", "wrong"), ("hang", "hung"), ("crash", "crashed")]
)
def test_a_fault_is_caught(windows, fault, verdict):
    windows.inject(fault)
    run = windows.run(*FILL, "--device", "opencl:0", "--timeout", "5s")
    assert (run.code, run.cases("opencl:0")[FILL[-1]]["verdict"]) == (1, verdict)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_keeps_the_results_and_leaves_no_worker(windows, stop):
    out = windows.folder / "out"
    with windows.start("run", "fill", "--duration", "1m", "--out", out) as process:
        wait_until(lambda: any(one["cases"] for one in stored(out)))
        assert workers()
        process.send_signal(stop)
        process.wait(timeout=30)
    wait_until(lambda: not workers())
    assert stored(out)[0]["cases"][0]["verdict"] == "pass"


def test_short_check_finds_a_bug_that_linux_reads_too(windows, linux):
    out = windows.folder / "record"
    assert checked(windows, "uncleared_sum", options=("--out", out)) == ("code", {"uninitialised"})
    assert checked(windows, "uncleared_sum", "--fixed") == ("clean", set())
    assert linux.command("check", "--against", out).code == 1


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("missing_bound", "out-of-bounds"),
        ("ignored_launch", "api-error"),
        ("acos_domain", "nan"),
        ("host_crash", "crashed"),
    ],
)
def test_an_example_gets_the_conclusion_of_linux(windows, name, kind):
    assert checked(windows, name) == ("code", {kind})
    assert checked(windows, name, "--fixed") == ("clean", set())


def test_a_child_is_watched(windows):
    program = WINDOWS / "examples" / "opencl" / "uncleared_sum.exe"
    assert windows.command("check", "--", "cmd", "/c", program).stdout.startswith("Your code")


def test_replay_repeats_a_programs_kernels(windows):
    program = WINDOWS / "examples" / "opencl" / "correct.exe"
    assert windows.command("replay", "--duration", "0.3s", "--", program).code == 0


def test_short_stand_ins_for_nvidias_libraries_are_listed(windows):
    if not windows.put_beside("nvcuda.dll", "nvml.dll"):
        pytest.skip("this build has no CUDA")
    windows.env["TWINBENCH_CUDA_CARDS"] = "2"
    cards = [one["id"] for one in windows.devices() if one["backend"] == "cuda"]
    assert cards == ["cuda:0", "cuda:1"]
    assert "needs nvml.dll" not in windows.command("health").stdout


def test_memory_is_sized_by_the_budget_and_a_spill_does_not_count(windows):
    windows.disguise_as_cards(kind="discrete")
    windows.put_beside("dxgi.dll")
    windows.env["TWINBENCH_BUDGET"] = f"{300 << 20} {100 << 20}"
    run = windows.run("fill", "--size", "50%", "--quick", "--device", "opencl:0")
    assert {case["memory_tested_bytes"] for case in run.cases("opencl:0").values()} == {100 << 20}
    windows.env["TWINBENCH_BUDGET"] = f"{300 << 20} {400 << 20}"
    assert windows.run(*FILL, "--device", "opencl:0").code == 3


def test_the_watchdog_is_the_systems(windows):
    windows.disguise_as_cards()
    assert windows.devices()[0]["watchdog"] is True
    wine_tool("wine", "reg", "add", WATCHDOG, "/v", "TdrLevel", "/t", "REG_DWORD", "/d", "0", "/f")
    try:
        assert windows.devices()[0]["watchdog"] is None
    finally:
        wine_tool("wine", "reg", "delete", WATCHDOG, "/f")


def test_the_reference_files_are_judged_as_on_linux(windows, linux):
    folder = ROOT / "results" / "reference" / "h100"
    assert windows.command("compare", folder).stdout == linux.command("compare", folder).stdout
