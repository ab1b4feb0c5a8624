"""The Windows build's own cases under Wine, on PoCL. CI runs those named `short`."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from answers import answers_of, real_inputs
from wine import WINDOWS, WINE_ENV, wine_tool

from tests.e2e.conftest import BINARY, read_results
from tools import ROOT

FILL = ("--quick", "--case", "fill/ones/750x56x56")
WATCHDOG = r"HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers"


def workers():
    found = subprocess.run(
        ["pgrep", "-f", "^twinbench worker|twinbench.exe worker"], capture_output=True
    )
    return found.stdout.split()


def stored(folder):
    return [file["twinbench"] for file in read_results(folder).values()]


def findings_of(compared):
    return {(one["device"], one["kind"]) for one in json.loads(compared.stdout)["findings"]}


def memory_claim(twinbench):
    """What `accept` makes of nine tenths of a device's memory."""
    twinbench.env["POCL_MEMORY_LIMIT"] = "1"
    run = twinbench.run("fill", "--size", "90%", "--quick", "--device", "opencl:0")
    assert run.code == 0
    (card,) = json.loads(twinbench.command("accept", run.out, "--json").stdout)["cards"]
    return next(rule for rule in card["rules"] if rule["claim"] == "memory-covered")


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


def test_the_real_inputs_get_the_answers_of_linux(windows, linux, data):
    for options in real_inputs(shutil.copytree(data, windows.folder / "測定 データ")):
        assert answers_of(windows.run(*options)) == answers_of(linux.run(*options))


def test_misread_files_are_read_or_refused_as_on_linux(windows, linux, data):
    codes = set()
    for file in shutil.copytree(data / "misread", windows.folder / "誤読 データ").glob("*.[ct]??"):
        ours, theirs = (one.run("--data", file, "--repetitions", 1) for one in (windows, linux))
        assert ours.code == theirs.code
        assert ours.code == 2 or answers_of(ours) == answers_of(theirs)
        codes.add(ours.code)
    assert codes == {0, 2}


def test_each_system_finds_the_fault_in_the_others_result_file(windows, linux):
    for maker, judge in (windows, linux), (linux, windows):
        maker.inject("flip-always")
        made = maker.run(*FILL).out
        own, other = (one.command("compare", made, "--json") for one in (maker, judge))
        assert own.code == other.code == 1
        assert findings_of(own) == findings_of(other) == {("opencl:0", "failed")}


@pytest.mark.parametrize("variables", [{}, {"TWINBENCH_NO_FMA": "1"}], ids=["short", "old"])
def test_the_references_have_the_bits_of_linux(wine_server, variables):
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


def test_the_command_that_repeats_a_fault_runs_in_the_systems_shell(windows):
    windows.inject("flip-always")
    finding = windows.run(*FILL).cases("opencl:0")[FILL[-1]]["findings"][0]
    windows.env["LINE"] = finding["reproduce"]
    assert windows.unwatched("cmd", "/c", "%LINE%").startswith("FAIL")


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


def test_memory_is_not_covered_without_a_budget(windows):
    windows.disguise_as_cards(kind="discrete")
    claim = memory_claim(windows)
    assert claim["outcome"] == "open"
    assert "no memory budget" in claim["measured"]
    windows.put_beside("dxgi.dll")
    windows.env["TWINBENCH_BUDGET"] = f"{1 << 30} 0"
    assert memory_claim(windows)["outcome"] == "met"


def test_memory_that_cannot_spill_needs_no_budget(windows, linux):
    assert memory_claim(windows)["outcome"] == "met"
    windows.disguise_as_cards(kind="integrated")
    assert memory_claim(windows)["outcome"] == "met"
    linux.disguise_as_cards(kind="discrete")
    assert memory_claim(linux)["outcome"] == "met"


@pytest.mark.parametrize("mode", ["wddm", "tcc"])
def test_a_card_with_no_luid_may_have_spilled_unless_its_driver_keeps_the_memory(windows, mode):
    if not windows.put_beside("nvcuda.dll"):
        pytest.skip("this build has no CUDA")
    windows.env |= {"TWINBENCH_CUDA_CARDS": "1", "TWINBENCH_CUDA_MODE": mode}
    case = windows.run(*FILL, "--device", "cuda:0").cases("cuda:0")[FILL[-1]]
    assert ("may_have_spilled" in case) == (mode == "wddm")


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


def test_a_folder_with_a_long_path_is_read_whole(windows):
    deep = windows.folder.joinpath("day", *["d" * 60] * 5)
    deep.mkdir(parents=True)
    (deep / "a.csv").write_text("x\n1\n2\n")
    (windows.folder / "day" / "b.csv").write_text("x\n4\n8\n")
    done = windows.command("run", "--answer", "--json", "--data", "day", "--out", "out")
    (answer,) = json.loads(done.stdout)["answers"].values()
    assert sorted(group["columns"][0]["sum"] for group in answer["groups"]) == ["12", "3"]


def test_a_wildcard_gets_a_hint(windows):
    done = windows.command("compare", "results\\*.json")
    assert done.code == 2 and "name the folder" in done.stderr


def test_a_killed_soak_resumes_at_once(windows):
    out = windows.folder / "out"
    nowhere = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with windows.start("run", "fill", "--duration", "4s", "--out", out, **nowhere) as process:
        wait_until(lambda: any(run["cases"] for run in stored(out)) if out.exists() else False)
        process.kill()
    wait_until(lambda: not workers())
    assert windows.command("run", "--resume", out).code == 0
