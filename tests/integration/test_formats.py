import json
import re
import sys

import jsonschema
import made_up
import pytest
from markdown_it import MarkdownIt

from tools import BINARY, ROOT, call

SCHEMA = json.loads((ROOT / "results" / "schema.json").read_text())


def test_google_benchmarks_compare_py_reads_two_devices(healthy_run):
    files = sorted(healthy_run.out.glob("*.json"))
    tool = "/usr/share/benchmark/compare.py"
    report = call(sys.executable, tool, "--no-color", "benchmarks", *files).stdout
    assert re.search(r"fill/keyed/8MiB_pvalue .* U Test, Repetitions: 9 vs 9", report)
    assert "fill/keyed/8MiB_median" in report and "WARNING" not in report


def test_real_files_follow_the_schema(faulty_run, healthy_run):
    references = (ROOT / "results" / "reference").glob("*/*.json")
    files = [*faulty_run.files.values(), *healthy_run.files.values()]
    for file in files + [json.loads(path.read_text()) for path in references]:
        jsonschema.validate(file, SCHEMA)


def test_the_schema_rejects_a_failure_called_a_pass(faulty_run):
    file = faulty_run.files["opencl:0"]
    file["twinbench"]["verdict"] = "pass"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(file, SCHEMA)


def test_markdown_shows_names_as_text(tmp_path):
    result = made_up.hostile_run()
    result["cases"][2]["name"] = "**bold** [link](x) `code` a|b"
    text = call(BINARY, "export", made_up.write(tmp_path, result), "--format", "markdown").stdout
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert ">**bold** [link](x) `code` a|b</td>" in page
    assert "&lt;script&gt;" in page and not re.search("<(script|a|code|em)\\b", page)
    assert page.count("<td") == 3 * 2
