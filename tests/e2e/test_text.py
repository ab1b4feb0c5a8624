"""The text workload through the binary, against Python's own decimal arithmetic."""

import decimal
import os
import re
from decimal import Decimal

import pytest

decimal.getcontext().prec = 200
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def statistics(fields):
    numbers = [Decimal(field) for field in fields if NUMBER.fullmatch(field)]
    return {
        "count": len(numbers),
        "other": len(fields) - len(numbers),
        "min": min(numbers, default=None),
        "max": max(numbers, default=None),
        "sum": sum(numbers),
    }


def assert_agrees(group, rows):
    assert group["rows"] == len(rows)
    for column, fields in zip(group["columns"], zip(*rows, strict=True), strict=True):
        expected = statistics(fields)
        found = {key: None if column[key] is None else Decimal(column[key]) for key in expected}
        assert found == expected
        if column["count"]:
            assert column["mean"] == float(expected["sum"] / expected["count"])


def groups_of(run, name):
    """The groups that every device found, both resident and from disk."""
    assert run.code == 0
    cases = [
        case
        for kind in ("resident", "disk")
        for case in run.case_on_every_device(f"text/{kind}/data/{name}")
    ]
    assert all(case["verdict"] == "pass" and case["host_fields"] == 0 for case in cases)
    assert all(case["answer"] == cases[0]["answer"] for case in cases)
    return {group["path"]: group for group in cases[0]["answer"]["groups"]}


def run_text(twinbench, *args):
    return twinbench.run("text", "--repetitions", 1, "--data", *args)


def test_station_measurements_agree_with_decimal(twinbench, data):
    # The rows, the separator and the lines above the data.
    stations = {
        "20160101/alamosa": (1440, None, 2),
        "20180101/eugene": (1441, "\t", 0),
        "20181014/midc": (1440, ",", 1),
        "20200706/titusville": (3, None, 0),
    }
    groups = groups_of(run_text(twinbench, data / "days"), "days")
    assert list(groups) == list(stations)
    for path, (count, separator, skipped) in stations.items():
        (file,) = (data / "days" / path).iterdir()
        rows = [line.split(separator) for line in file.read_text().splitlines()[skipped:]]
        assert len(rows) == count
        assert_agrees(groups[path], rows)
    assert groups["20181014/midc"]["columns"][1]["name"] == "MST"

    listed = run_text(twinbench, data / "days", "--list", data / "variables.lst")
    del groups["20181014/midc"]
    assert groups_of(listed, "days") == groups
    assert "20160101/alamosa: 1 file, 1,440 rows" in listed.stdout
    assert "blanks, 2 title lines, no header" in listed.stdout


def test_many_small_files_of_floats(twinbench, tmp_path):
    rows = [[f"{n / 7 - 40:.18e}", repr(n**3 / 9e9), str(n)] for n in range(600)]
    (tmp_path / "days").mkdir()
    for n in range(0, len(rows), 2):
        separator = ",;\t| "[n % 5]
        text = "".join(separator.join(row) + "\n" for row in rows[n : n + 2])
        (tmp_path / "days" / f"{n}.txt").write_text(text)
    group = groups_of(run_text(twinbench, "days"), "days")["."]
    assert group["files"] == 300
    assert_agrees(group, rows)


def test_an_ambiguous_file_stops_the_run_until_a_flag_settles_it(twinbench, tmp_path):
    (tmp_path / "a.csv").write_text("weight;n\n1,250;2\n")
    refused = run_text(twinbench, "a.csv")
    assert refused.code == 2
    assert "a.csv:2:" in refused.stderr
    assert "--decimal comma" in refused.stderr
    assert all(result["verdict"] != "fail" for result in refused.results.values())

    settled = run_text(twinbench, "a.csv", "--decimal", "comma")
    assert_agrees(groups_of(settled, "a.csv")["."], [["1.25", "2"]])


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads every file")
def test_an_unreadable_file_is_an_input_error(twinbench, tmp_path):
    (tmp_path / "a.txt").touch(mode=0)
    run = run_text(twinbench, ".")
    assert run.code == 2
    assert "a.txt: Permission denied" in run.stderr
