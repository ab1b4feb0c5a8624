import csv
import io
import json
from xml.etree import ElementTree

import made_up
import pytest
from made_up import HOSTILE


@pytest.fixture
def export(twinbench, tmp_path):
    folder = made_up.write(tmp_path / "results", made_up.hostile_run())
    return lambda format, *more: twinbench.command("export", folder, "--format", format, *more)


def test_csv_keeps_names_whole_and_out_of_formulas(export):
    rows = list(csv.DictReader(io.StringIO(export("csv").stdout)))
    assert [row["host"] for row in rows] == ["'" + HOSTILE] * 3
    assert [row["verdict"] for row in rows if not row["rate"]] == ["wrong"]
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


def test_junit_is_xml_with_one_failure(export):
    suites = ElementTree.fromstring(export("junit").stdout)
    assert (suites.get("tests"), suites.get("failures")) == ("3", "1")
    assert suites.find(".//failure/..").get("name") == "permutation/14"
    assert suites.find(".//testcase").get("name") == HOSTILE.replace("\n", "\\n")


def test_trackers_get_only_what_passed(export):
    names = {f"cuda:0 {HOSTILE}", "cuda:0 combination/list/400c4"}
    bmf = json.loads(export("bmf").stdout)
    assert set(bmf) == names
    for measure in (benchmark["throughput"] for benchmark in bmf.values()):
        assert measure["lower_value"] < measure["value"] < measure["upper_value"]
    entries = json.loads(export("github").stdout)
    assert {entry["name"] for entry in entries} == names
    shape = {"name": str, "unit": str, "value": float, "range": str, "extra": str}
    assert all({key: type(value) for key, value in entry.items()} == shape for entry in entries)


def test_out_replaces_a_file_but_never_a_result(export, tmp_path):
    target, link = tmp_path / "old.csv", tmp_path / "link.csv"
    target.write_text("old")
    link.symlink_to(target)
    assert export("csv", "--out", link).code == 0
    assert link.is_symlink() and target.read_text().startswith("host,")
    assert export("csv", "--out", tmp_path / "nowhere" / "x.csv").code == 3

    result = next((tmp_path / "results").iterdir())
    before = result.read_text()
    assert export("csv", "--out", result).code == 2
    assert result.read_text() == before
    result.write_text(before[:99])
    assert export("csv", "--out", target).code == 2
    assert HOSTILE.splitlines()[1] in target.read_text()


def test_each_host_of_a_folder_gets_its_own_page(twinbench, tmp_path):
    twinbench.use_only_pocl("pthread")
    out = tmp_path / "shared"
    for host in ["node", "node", "node_b/<i>"]:
        done = twinbench.command("run", "fill", "--shape", "9", "--host", host, "--out", out)
        assert done.code == 0
    own, first = sorted(page.read_text() for page in out.glob("report*.html"))[::-1]
    assert "node_b/&lt;i&gt;" in own and "node_b" not in first
    assert first == (out / "report.html").read_text()
