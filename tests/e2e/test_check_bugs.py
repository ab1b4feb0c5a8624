"""`twinbench check` on bugs and their fixes, on what it must not blame, and in daily use."""

import json
import os
import pty
import shutil
import stat
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import BINARY, TEST_LIBRARIES

BUGS = TEST_LIBRARIES / "check" / "programs" / "opencl_bugs"
CORRECT = BINARY.parent / "examples" / "opencl" / "correct"
OFF = ("--sanitizer", "off")
needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="there is no Oclgrind")


@pytest.fixture
def check(twinbench):
    twinbench.use_only_pocl("pthread")
    return lambda *arguments: json.loads(twinbench.command("check", "--json", *arguments).stdout)


def named(answer):
    return answer["conclusion"], {(found["kind"], found["kernel"]) for found in answer["findings"]}


@pytest.mark.parametrize(
    ("mode", "kind", "kernel", "words"),
    [
        ("early-number", "unordered", None, "what clEnqueueReadBuffer brings"),
        ("early-output", "unordered", None, "what clEnqueueReadBuffer brings"),
        ("freed-source", "unordered", None, "frees the source of clEnqueueWriteBuffer"),
        ("after-unmap", "unordered", None, "clEnqueueMapBuffer after clEnqueueUnmapMemObject"),
        ("still-mapped", "unordered", "stir", "not yet unmapped"),
        ("large-queues", "unordered", "stir", "the second reads what the first writes"),
        ("with-callback", "unordered", None, "what clEnqueueReadBuffer brings"),
        ("polled-once", "unordered", None, "what clEnqueueReadBuffer brings"),
        ("behind-a-gate", "unordered", None, "what clEnqueueReadBuffer brings"),
        ("host-pointer", "unordered", "stir", "a write by the host"),
        ("shared-freed", "unordered", "stir", "clSVMFree"),
        ("read-map", "misuse", None, "for reading"),
        ("partly-copied", "uninitialised", "move", "argument 0 (`from`)"),
        ("image-border", "uninitialised", "brighten", "argument 0 (`image`)"),
        ("shared-memory", "uninitialised", "stir", "before anything has written it"),
        ("typedef", "nan", "root", "makes NaN"),
        pytest.param("local-tail", "uninitialised", "tail", "local memory", marks=needs_oclgrind),
        pytest.param("unset-local", "uninitialised", "bins", "local memory", marks=needs_oclgrind),
        pytest.param(
            "early-return", "misuse", "leave_early", "only some items", marks=needs_oclgrind
        ),
        pytest.param("write-only", "misuse", "stir", "flags", marks=needs_oclgrind),
    ],
)
def test_a_bug_is_named_and_its_fix_is_clean(check, mode, kind, kernel, words):
    options = () if kind == "misuse" or "local" in mode else OFF
    answer = check(*options, "--", BUGS, mode)
    assert named(answer) == ("code", {(kind, kernel)}) and words in answer["message"]
    assert "opencl_bugs" in answer["findings"][0]["stack"][0] or mode == "still-mapped"
    assert named(check(*options, "--", BUGS, mode, 1)) == ("clean", set())


@needs_oclgrind
def test_a_barrier_with_the_wrong_fence_is_a_note(check):
    answer = check("--", BUGS, "wrong-fence")
    assert answer["conclusion"] == "clean" and "CLK_GLOBAL_MEM_FENCE" in str(answer["notes"])


@pytest.mark.parametrize("mode", ["image-over-buffer", "vectors-of-three"])
def test_correct_code_that_looks_odd_is_clean(check, mode):
    assert named(check(*OFF, "--", BUGS, mode)) == ("clean", set())


def test_one_run_that_leaves_filling_in_a_result_is_followed_up(check):
    answer = check(*OFF, "--runs", "1", "--", BUGS, "added-to")
    assert named(answer) == ("code", {("uninitialised", "add_own")})
    assert named(check(*OFF, "--runs", "1", "--", BUGS, "added-to", 1)) == ("clean", set())


def test_a_device_that_drops_launches_is_found_in_shared_memory(twinbench, check):
    twinbench.inject("drop", device=1)
    answer = check(*OFF, "--", BUGS, "shared-memory", 1)
    assert (answer["conclusion"], answer["device"]) == ("card", "opencl:1")


def test_a_program_that_fails_only_unwatched_is_not_clean(check):
    script = f'{CORRECT} && case "$TWINBENCH_WATCH" in *bare*) exit 7; esac'
    answer = check(*OFF, "--", "sh", "-c", script)
    assert answer["conclusion"] == "undecided" and "unwatched" in answer["message"]


@needs_oclgrind
def test_its_own_failure_under_a_sanitizer_is_not_clean(check):
    script = f'{CORRECT} && [ -z "$OCLGRIND_LOG" ] || {{ echo wrong sum; exit 1; }}'
    answer = check("--", "sh", "-c", script)
    assert answer["conclusion"] == "undecided" and "wrong sum" in answer["message"]


def test_a_program_that_needs_its_input_gets_it(twinbench, check):
    command = ("--", "sh", "-c", f'{CORRECT}; read n; [ "$n" = 5 ] || kill -SEGV $$')
    answer = check(*OFF, *command)
    assert answer["conclusion"] == "undecided" and "--stdin" in answer["next"]
    (twinbench.folder / "input").write_text("5\n")
    assert check(*OFF, "--stdin", "input", *command)["conclusion"] == "clean"
    assert twinbench.command("check", "--stdin", "absent", *command).code == 2


def test_a_program_that_keeps_its_output_is_not_blamed(check):
    script = f'{CORRECT}; [ -e "$0" ] && kill -ABRT $$; touch "$0"'
    for _ in range(2):
        answer = check(*OFF, "--", "sh", "-c", script, "output")
        assert answer["conclusion"] == "undecided" and "overwrite" in answer["next"]


@pytest.mark.parametrize(
    ("mode", "waiver"),
    [("typedef", "nan:r*"), ("image-border", "uninitialised"), ("after-unmap", "unordered")],
)
def test_a_waived_finding_is_listed(check, mode, waiver):
    answer = check(*OFF, "--ignore", waiver, "--", BUGS, mode)
    assert answer["conclusion"] == "clean"
    assert [found["kind"] for found in answer["ignored"]] == [waiver.partition(":")[0]]


def test_a_waiver_covers_only_its_kind_and_kernel(twinbench, check):
    waivers = ("--ignore", "nan:other", "--ignore", "race")
    assert check(*OFF, *waivers, "--junit", "answer.xml", "--", BUGS, "typedef")["findings"]
    failures = ElementTree.parse(twinbench.folder / "answer.xml").findall(".//failure")
    assert [failure.get("type") for failure in failures] == ["code", "nan"]
    assert twinbench.command("check", "--ignore", "nans", "--", CORRECT).code == 2


@needs_oclgrind
def test_strict_makes_a_gap_undecided(check):
    assert check("--strict", "--", CORRECT)["conclusion"] == "clean"
    assert check("--strict", *OFF, "--", CORRECT)["conclusion"] == "undecided"


def test_a_record_is_private_and_holds_values_only_on_request(twinbench, check):
    out = twinbench.folder / "out"
    command = (*OFF, "--out", out, "--", BUGS, "image-border")
    check("--keep-values", *command)
    assert "218959118" in (out / "check.json").read_text()
    assert all(not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in out.rglob("*"))
    (out / "values" / "123").write_text("the user's")
    assert "218959118" in str(check(*command)["findings"])
    assert [path.name for path in (out / "values").iterdir()] == ["123"]
    assert all("it holds" not in path.read_text() for path in out.glob("check.*"))


def test_a_terminal_shows_progress(twinbench):
    twinbench.use_only_pocl("pthread")
    screen, terminal = pty.openpty()
    command = [twinbench.binary, "check", "--", "sleep", "1"]
    subprocess.run(command, env=twinbench.env | {"TERM": "xterm"}, stderr=terminal, check=False)
    assert b"s of at most 5 min" in os.read(screen, 4096)
