"""`check` and `replay` under Wine, on PoCL. CI runs those named `short`."""

import json

import pytest
from wine import WINDOWS, windows_path

from tests.e2e.conftest import BINARY

UNWATCHED = "Some of the program's processes ran unwatched."


def example(name):
    return WINDOWS / "examples" / "opencl" / f"{name}.exe"


def linux_example(name):
    return BINARY.parent / "examples" / "opencl" / name


def conclusion_of(run):
    answer = json.loads(run.stdout)
    return answer["conclusion"], {finding["kind"] for finding in answer["findings"]}


def checked(windows, name, *arguments, options=()):
    return conclusion_of(
        windows.command("check", "--json", *options, "--", example(name), *arguments)
    )


def with_children(how, second):
    return "--", WINDOWS / "tests" / "start_children.exe", how, example("correct"), example(second)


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


def test_input_from_the_clock_is_undecided(windows):
    assert checked(windows, "clock_seed") == ("undecided", set())
    assert checked(windows, "clock_seed", "--fixed") == ("clean", set())


def test_an_endless_wait_is_a_hang(windows):
    # The fixed form goes first, so that the kernel is compiled before the clock matters.
    assert checked(windows, "endless_wait", "--fixed") == ("clean", set())
    options = ("--timeout", "5s", "--runs", "2")
    assert checked(windows, "endless_wait", options=options) == ("code", {"hung"})


def test_a_long_kernel_is_named_and_its_slices_are_clean(windows):
    # Over 2 s even if a busy processor halved the speed at which it was sized.
    rounds = windows.unwatched(example("long_kernel"), "--rounds-for", "5").strip()
    options = ("--watchdog", "2s", "--runs", "1")
    assert checked(windows, "long_kernel", rounds, options=options) == ("code", {"long-kernel"})
    assert checked(windows, "long_kernel", "--fixed", rounds, options=options) == ("clean", set())


def test_two_devices_threads_that_share_a_kernel(windows):
    windows.use_only_pocl("pthread pthread")
    assert checked(windows, "shared_kernel", options=["--together"])[0] == "code"
    assert checked(windows, "shared_kernel", "--fixed", options=["--together"]) == ("clean", set())


@pytest.mark.parametrize("made_on", ["windows", "linux"])
def test_a_record_is_judged_on_the_other_system(windows, linux, made_on):
    systems = [(windows, example), (linux, linux_example)]
    (maker, makers), (judge, judges) = systems if made_on == "windows" else reversed(systems)

    def record(name):
        out = windows.folder / name
        maker.command("check", "--sanitizer", "off", "--out", out, "--", makers(name))
        return "check", "--json", "--sanitizer", "off", "--against", out

    assert conclusion_of(judge.command(*record("missing_bound"))) == ("code", {"out-of-bounds"})
    together = (*record("correct"), "--", judges("correct"))
    agreed = judge.command(*together)
    assert conclusion_of(agreed) == ("clean", set())
    assert len({run["device"] for run in json.loads(agreed.stdout)["runs"]}) == 2


@pytest.mark.parametrize("how", ["plain", "hidden"])
def test_children_with_the_watcher_are_judged(windows, how):
    for second, expected in ("correct", "clean"), ("uncleared_sum", "code"):
        answer = json.loads(windows.command("check", "--json", *with_children(how, second)).stdout)
        assert answer["conclusion"] == expected
        assert UNWATCHED not in answer["not_examined"]


@pytest.mark.parametrize("how", ["scrubbed", "as-user"])
@pytest.mark.parametrize("command", [["check"], ["replay", "--duration", "0.3s"]], ids=" ".join)
def test_a_child_without_the_watcher_leaves_it_undecided(windows, command, how):
    run = windows.command(*command, "--json", *with_children(how, "uncleared_sum"))
    answer = json.loads(run.stdout)
    assert (run.code, answer["conclusion"]) == (3, "undecided")
    assert "could not be loaded" in answer["message"]
    assert UNWATCHED in answer["not_examined"]


def test_a_child_is_watched(windows):
    program = example("uncleared_sum")
    assert windows.command("check", "--", "cmd", "/c", program).stdout.startswith("Your code")


def test_replay_repeats_a_programs_kernels(windows):
    program = example("correct")
    assert windows.command("replay", "--duration", "0.3s", "--", program).code == 0


def test_a_command_for_cmd_keeps_its_quotes(windows):
    script = f'"{windows_path(example("uncleared_sum"))}" --fixed'
    done = windows.command("check", "--json", "--runs", "1", "--", "cmd", "/c", script)
    assert conclusion_of(done) == ("clean", set())


def test_an_argument_that_a_batch_file_would_change_is_refused(windows):
    (windows.folder / "go.bat").write_text("@exit 0\n")
    done = windows.command("check", "--", "go.bat", "50%", "%OS%")
    assert done.code == 2 and "'50%' unchanged" in done.stderr


def test_the_end_of_a_program_leaves_no_false_gap(windows):
    done = windows.command("check", "--json", "--runs", "150", "--", example("correct"))
    assert "user event" not in str(json.loads(done.stdout)["not_examined"])
