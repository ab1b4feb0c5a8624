"""The combination workload, through the command line."""

import itertools
import math

import pytest

PLAN = "os,browser,ipv\nlinux,firefox,4\nlinux,chrome,6\nmac,firefox,6\n"


def answers(run, name):
    assert run.code == 0
    return [case["answer"] for case in run.case_on_every_device(name)]


def test_rank_two_of_twenty_choose_three(twinbench):
    run = twinbench.run("--columns", 20, "--strength", 3, "--rank", 2, "--repetitions", 2)
    for answer in answers(run, "combination/list/20c3"):
        assert answer == {"count": 1140, "at_rank": [0, 1, 4]}
    assert "rank 2 is (0,1,4)" in run.stdout


def test_a_rank_in_a_list_too_long_to_write(twinbench):
    rank = math.comb(100, 10) - 2
    run = twinbench.run("--columns", 100, "--strength", 10, "--rank", rank, "--max-time", "1s")
    for answer in answers(run, f"combination/list/100c10/from/{rank}"):
        assert answer["at_rank"] == [89, *range(91, 100)]
    assert {c["verdict"] for c in run.case_on_every_device("combination/list/100c10")} == {
        "skipped"
    }


def test_a_table_that_does_not_cover_is_an_answer(twinbench, tmp_path):
    (tmp_path / "plan.csv").write_text(PLAN)
    run = twinbench.run("--table", "plan.csv", "--strength", 2, "--repetitions", 2)
    for answer in answers(run, "combination/cover/table/plan/2"):
        assert (answer["count"], answer["missing"]) == (3, 3)
        assert answer["first_missing"][0] == {"columns": [0, 1], "values": ["mac", "chrome"]}
    assert "no row has os = mac, browser = chrome" in run.stdout


@pytest.mark.parametrize("removed", [0, 1])
def test_an_orthogonal_array_with_its_declaration(twinbench, tmp_path, removed):
    rows = [
        " ".join(str((a * x * x + b * x + c) % 5) for x in range(5))
        for a, b, c in itertools.product(range(5), repeat=3)
    ][removed:]
    (tmp_path / "oa.txt").write_text("\n".join([f"{len(rows)} 3 5 5", *rows]))
    run = twinbench.run("--table", "oa.txt", "--repetitions", 2)
    for answer in answers(run, "combination/cover/table/oa/3"):
        assert answer["missing"] == removed * math.comb(5, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--columns 68 --strength 34", "overflows 64 bits"),
        ("--columns 20 --strength 3 --rank 1140", "--rank"),
        ("--table plan.csv", "give --strength"),
        ("--table plan.csv --strength 7", "--strength"),
        ("--table plan.csv --strength 2 --rank 1", "--rank"),
        ("--table absent.csv --strength 2", "absent.csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(twinbench, tmp_path, options, cause):
    (tmp_path / "plan.csv").write_text(PLAN)
    run = twinbench.run(*options.split())
    assert run.code == 2
    assert cause in run.stderr
