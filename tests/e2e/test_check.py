"""`twinbench check`: rarer bugs, records, and what it leaves behind."""

import contextlib
import json
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from conftest import BINARY, TEST_LIBRARIES

ODDITIES = TEST_LIBRARIES / "check" / "programs" / "opencl_oddities"
CORRECT = BINARY.parent / "examples" / "opencl" / "correct"


@pytest.fixture
def check(twinbench):
    twinbench.use_only_pocl("pthread pthread")
    return lambda *arguments: twinbench.command("check", "--sanitizer", "off", *arguments)


def answer_of(done, code):
    assert done.code == code
    return json.loads(done.stdout)


def named(answer):
    return {(finding["kind"], finding["kernel"]) for finding in answer["findings"]}


def test_a_stray_read_is_told_from_uninitialised_memory(check):
    answer = answer_of(check("--json", "--", ODDITIES, "stray-read"), 1)
    assert named(answer) == {("out-of-bounds", "smooth")}


def test_the_first_kernel_and_its_unwritten_argument_are_named(check):
    answer = answer_of(check("--json", "--", ODDITIES, "unwritten-input"), 1)
    assert answer["message"] == (
        "Your code: kernel `add` reads argument 0 (`from`) before anything has written it."
    )


@pytest.mark.parametrize(
    ("mode", "code", "kind", "kernel", "words"),
    [
        ("uncleared-flags", 1, "uninitialised", "visit", "reads argument 0 (`seen`)"),
        ("copied-unwritten", 1, "uninitialised", "reverse", "reads argument 0 (`from`)"),
        ("hidden-overrun", 1, "out-of-bounds", "add", "writes past the end of argument 1"),
        ("one-size-fails", 3, "api-error", "add", "CL_INVALID_WORK_GROUP_SIZE"),
        ("seed-in-options", 3, "unrepeatable", "weigh", "different answers"),
    ],
)
def test_bugs_that_hide_and_a_habit_that_looks_like_one(check, mode, code, kind, kernel, words):
    answer = answer_of(check("--json", "--device", "opencl:0", "--", ODDITIES, mode), code)
    assert named(answer) == {(kind, kernel)}
    assert words in answer["message"]


def test_a_long_queue_is_not_a_hang(check):
    options = ("--json", "--device", "opencl:0", "--timeout", "4s")
    answer = answer_of(check(*options, "--", ODDITIES, "long-queue"), 3)
    assert "still at work" in answer["message"]


def test_a_fallback_to_another_kernel_is_not_accused(check):
    answer = answer_of(check("--json", "--runs", "1", "--", ODDITIES, "fall-back"), 3)
    assert named(answer) == {("api-error", "add")}


def test_two_devices_threads_that_share_a_buffer(check):
    answer = answer_of(check("--json", "--together", "--", ODDITIES, "shared-buffer"), 1)
    assert (answer["conclusion"], named(answer)) == ("code", {("race", "add")})


def test_a_program_that_wants_the_second_platform_gets_the_device(twinbench, check):
    twinbench.env["SECOND_PLATFORM"] = "1"
    answer = answer_of(check("--json", "--runs", "1", "--", ODDITIES, "by-device"), 0)
    assert any("was given opencl:0 and opencl:1" in note for note in answer["notes"])


@pytest.mark.parametrize("opens_a_device", [True, False])
def test_a_child_with_an_environment_of_its_own_counts_if_it_opens_a_device(check, opens_a_device):
    child = f"POCL_KERNEL_CACHE=0 {CORRECT}" if opens_a_device else "sleep 0.2"
    script = f'{CORRECT} && env -i PATH="$PATH" OCL_ICD_VENDORS="$OCL_ICD_VENDORS" {child}'
    done = check("--json", "--device", "opencl:0", "--runs", "1", "--", "sh", "-c", script)
    answer = answer_of(done, 3 if opens_a_device else 0)
    assert ("could not be loaded into one" in answer["message"]) == opens_a_device


def test_records_of_two_machines_name_the_kernel_that_differs(twinbench, check):
    for folder, driver in [("here", "pthread"), ("twin", "pthread"), ("there", "basic")]:
        twinbench.use_only_pocl(driver)
        assert check("--runs", "1", "--out", folder, "--", ODDITIES, "by-device").code == 0
    assert sorted(file.name for file in (twinbench.folder / "here").iterdir()) == [
        "check.html",
        "check.json",
    ]
    assert check("--against", "here", "--against", "twin").code == 0
    all_three = ("--against", "here", "--against", "twin", "--against", "there")
    answer = answer_of(check("--json", *all_three), 3)
    assert named(answer) == {("differs", "weigh")}
    assert [finding["device"] for finding in answer["findings"]] == ["there/opencl:0"]
    assert "block at byte 2,560" in " ".join(answer["findings"][0]["evidence"])
    assert check("--against", "here", "--against", "there", "--tolerance", "0.5").code == 3


def test_kept_values_give_the_very_element(twinbench, check):
    for driver in ("pthread", "basic"):
        twinbench.use_only_pocl(driver)
        check("--runs", "1", "--out", driver, "--keep-values", "--", ODDITIES, "by-device")
    answer = answer_of(check("--json", "--against", "pthread", "--against", "basic"), 3)
    assert "(element 700) it holds 350.5 on pthread/opencl:0, and 525.75" in " ".join(
        answer["findings"][0]["evidence"]
    )


def test_records_of_different_programs_are_no_agreement(check):
    check("--runs", "1", "--out", "one", "--", CORRECT)
    check("--runs", "1", "--out", "other", "--", ODDITIES, "by-device")
    assert (
        "no result with the same inputs" in check("--against", "one", "--against", "other").stdout
    )


def test_a_damaged_record_is_bad_input(twinbench, check):
    check("--runs", "1", "--device", "opencl:0", "--out", "kept", "--", CORRECT)
    record = twinbench.folder / "kept" / "check.json"
    assert check("--against", "kept", "--out", "kept", "--", CORRECT).code == 2
    whole = record.read_text()
    changed = [whole.replace('"bytes":16384', f'"bytes":{size}') for size in ("16388", "4e19")]
    for damaged in (whole[:500], *changed, "{}", ""):
        record.write_text(damaged)
        done = check("--against", "kept", "--", CORRECT)
        assert (done.code, done.stdout) == (2, "")
        assert "kept/check.json" in done.stderr


def test_output_is_kept_as_text(twinbench, check):
    script = r"cat; printf '<script>\033[2J\377\n'; exit 4"
    done = check("--device", "opencl:0", "--out", "kept", "--", "sh", "-c", script)
    assert done.code == 3
    assert "status 4" in done.stdout
    assert "\033" not in done.stdout
    record = json.loads((twinbench.folder / "kept" / "check.json").read_text())["record"]
    assert record["runs"][0]["output"].startswith("<script>")
    page = (twinbench.folder / "kept" / "check.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page


@pytest.mark.parametrize("arguments", [(), ("--", "no such program"), ("--runs", "0", "true")])
def test_bad_usage(check, arguments):
    assert check(*arguments).code == 2


def living(mark):
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if command.read_bytes() == f"sleep\0{mark}\0".encode():
                found.append(command)
    return found


def test_a_job_of_the_same_shell_lives_on(twinbench):
    twinbench.use_only_pocl("pthread")
    mark = f"20.{uuid.uuid4().int % 10**9}"
    script = f'sleep {mark} >/dev/null 2>&1 & exec "$0" check -- true > >(tee log)'
    subprocess.run(
        ["bash", "-c", script, twinbench.binary],
        env=twinbench.env,
        cwd=twinbench.folder,
        capture_output=True,
        check=False,
    )
    assert living(mark) and "Undecided" in (twinbench.folder / "log").read_text()


@pytest.mark.parametrize("interrupt", [None, signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_running(twinbench, interrupt):
    twinbench.use_only_pocl("pthread")
    mark = f"600.{uuid.uuid4().int % 10**9}"
    script = f"trap '' INT TERM; (setsid sleep {mark} &); sleep {mark}"
    limit = "1m" if interrupt else "1s"
    with twinbench.start("check", "--timeout", limit, "--", "sh", "-c", script) as process:
        while interrupt and len(living(mark)) < 2 and process.poll() is None:
            time.sleep(0.05)
        if interrupt:
            process.send_signal(interrupt)
        process.communicate(timeout=60)
    assert process.returncode == {None: 3, signal.SIGINT: 130, signal.SIGKILL: -9}[interrupt]
    assert not living(mark)
