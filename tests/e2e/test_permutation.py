"""The permutation workload, from the command line."""

import itertools

import pytest

WEIGHTS = [[(7 * a + 3 * b * b + a * b) % 11 - 2 for b in range(7)] for a in range(7)]


def write_atsp(path):
    rows = "\r\n".join(" ".join(map(str, row)) for row in WEIGHTS)
    path.write_text(
        "NAME : Köln\r\nTYPE : ATSP\r\nDIMENSION : 7\r\nEDGE_WEIGHT_TYPE : EXPLICIT\r\n"
        f"EDGE_WEIGHT_FORMAT : FULL_MATRIX\r\nEDGE_WEIGHT_SECTION\r\n{rows}\r\n",
        encoding="utf-8-sig",
    )
    return path


def test_twelve_cities_give_one_answer_on_every_device(twinbench):
    run = twinbench.run("permutation", "--quick")
    assert run.code == 0
    for case in run.case_on_every_device("permutation/12"):
        assert case["unit"] == "orders/s"
        assert case["answer"] == {
            "orders": 479001600,
            "best_cost": 19397,
            "best_tour": [1, 4, 8, 10, 3, 9, 11, 5, 12, 6, 7, 2],
        }


@pytest.mark.parametrize("cities", [7, 5])
def test_the_best_tour_of_a_file_is_printed(twinbench, tmp_path, cities):
    tours = [(0, *rest) for rest in itertools.permutations(range(1, cities))]
    cost, tour = min((sum(WEIGHTS[t[i - 1]][t[i]] for i in range(cities)), t) for t in tours)
    numbered = [city + 1 for city in tour]

    file = write_atsp(tmp_path / "in.atsp")
    run = twinbench.run("--tsplib", file, "--cities", cities, "--repetitions", 1)
    assert run.code == 0
    assert "best tour: " + " ".join(map(str, numbered)) in run.stdout
    for case in run.case_on_every_device(f"permutation/tsplib/Köln/{cities}"):
        assert case["answer"] == {"orders": len(tours), "best_cost": cost, "best_tour": numbered}


def test_burma14_gives_its_published_optimum(twinbench, data):
    run = twinbench.run("--tsplib", data / "tsplib" / "burma14.tsp", "--repetitions", 1)
    assert run.code == 0
    for case in run.case_on_every_device("permutation/tsplib/burma14/14"):
        assert case["answer"] == {
            "orders": 6227020800,
            "best_cost": 3323,
            "best_tour": [1, 2, 14, 3, 4, 5, 6, 12, 7, 13, 8, 11, 9, 10],
        }


def test_a_scan_too_long_is_skipped_with_its_estimate(twinbench):
    run = twinbench.run("--cities", 20)
    assert run.code == 3
    for case in run.case_on_every_device("permutation/20"):
        assert case["verdict"] == "skipped"
        assert "days" in case["reason"] or "years" in case["reason"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("DIMENSION: 48\n", "in.tsp:1: 48 cities are too many"),
        ("DIMENSION: 48\n", "--cities"),
        ("DIMENSION: 4\nTOUR_SECTION\n1 2 3 4 -1\n", "in.tsp:2: TOUR_SECTION is not supported"),
    ],
)
def test_a_refused_file_is_bad_input(twinbench, tmp_path, text, message):
    (tmp_path / "in.tsp").write_text(text)
    run = twinbench.run("--tsplib", "in.tsp")
    assert run.code == 2
    assert message in run.stderr
