"""Broken memory is caught, and called by its name."""

import pytest

BAD, GOOD = "opencl:0", "opencl:1"
SMALL = ("--size", "8MiB", "--repetitions", 2)


@pytest.mark.parametrize(
    ("fault", "shape", "words"),
    [
        ("cell", "cell", "byte offset 0x48d14"),
        ("data-line", "data-line", "one data line, of bit 9"),
        ("alias", "alias", "Two addresses alias"),
        ("address-line", "address-line", "an address line, of bit 16"),
        ("wraps", "wrap-round", "wraps round"),
    ],
)
def test_a_fault_has_its_name(twinbench, fault, shape, words):
    twinbench.inject(f"memory-{fault}")
    names = [f"memory/{name}" for name in ("march", "read", "scattered")]
    run = twinbench.run(*SMALL, *(f"--case={name}" for name in names))
    assert run.code == 1
    for name in names:
        finding = run.cases(BAD)[name]["findings"][0]
        assert finding["shape"] == shape, name
        assert words in finding["message"]
        assert finding["true_bytes"] == (3 << 20 if fault == "wraps" else None)
    assert run.results[GOOD]["verdict"] == "pass"


def test_the_name_is_what_users_are_told(twinbench):
    twinbench.inject("memory-wraps")
    run = twinbench.run(*SMALL, "--case=memory/retention", "--case=memory/scattered")
    for text in (run.stdout, twinbench.command("accept", run.out).stdout):
        assert "only 3 MiB are really there" in " ".join(text.split())


def test_a_cell_that_fades_shows_only_in_what_is_left_alone(twinbench):
    twinbench.inject("memory-fades", level=700)
    run = twinbench.run("memory", "--size", "32MiB", "--duration", "4s", "--device", BAD)
    assert run.code == 1
    finding = run.cases(BAD)["memory/retention"]["findings"][0]
    assert finding["shape"] == "fading-cell"
    assert "byte offset 0x48d14" in finding["message"]
    assert run.cases(BAD)["memory/march"]["verdict"] == "pass"


def test_a_soak_ends_by_reading_what_was_held(twinbench):
    twinbench.use_only_pocl("pthread")
    cases = twinbench.run("memory", "--size", "32MiB", "--duration", "2s").cases(BAD)
    ends = {name: case["soak"]["timeline"][-1]["elapsed_s"] for name, case in cases.items()}
    assert max(ends, key=ends.get) == "memory/retention"


def test_patterns_that_are_read_again_still_pass(twinbench):
    twinbench.use_only_pocl("pthread")
    run = twinbench.run("--case=memory/read", "--size", "8MiB", "--repetitions", 30)
    assert (run.code, len(run.cases(BAD)["memory/read"]["seconds"])) == (0, 30)


def test_retention_spans_the_other_cases(twinbench):
    twinbench.use_only_pocl("pthread")
    cases = twinbench.run("memory", "--quick").cases(BAD)
    held = cases.pop("memory/retention")["held_seconds"]
    assert held > sum(sum(case["seconds"]) for case in cases.values()) > 0
