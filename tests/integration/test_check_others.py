"""`twinbench check` on other people's code: PyOpenCL, CLBlast and clpeak, on PoCL."""

import json
import sys

import pytest

from tools import ROOT, call

PROGRAMS = ROOT / "tests" / "check" / "programs"


@pytest.fixture
def check(twinbench):
    twinbench.use_only_pocl("pthread")

    def answer_for(*arguments):
        return json.loads(twinbench.command("check", "--json", "--runs", "2", *arguments).stdout)

    return answer_for


def assert_clean(answer, launches):
    assert (answer["conclusion"], answer["findings"]) == ("clean", [])
    assert {run["launches"] for run in answer["runs"]} == {launches}


def test_pyopencl_arrays_and_reductions_are_clean(twinbench, check):
    command = (sys.executable, PROGRAMS / "pyopencl_arrays.py")
    launches = int(call(*command, env=twinbench.env).stdout.split()[0])
    assert_clean(check("--", *command), launches)


def test_a_clblast_call_is_clean(check):
    assert_clean(check("--", sys.executable, PROGRAMS / "clblast_product.py"), launches=1)


def test_clpeak_gets_no_finding_that_is_untrue(check):
    answer = check("--sanitizer", "off", "--", "clpeak", "--kernel-latency")
    # It sums a buffer that it never wrote, and never reads the sums.
    true_of_it = {("uninitialised", "global_bandwidth_v1_local_offset")}
    assert {(finding["kind"], finding["kernel"]) for finding in answer["findings"]} <= true_of_it
    assert answer["conclusion"] == ("code" if answer["findings"] else "clean")
    assert {run["launches"] for run in answer["runs"]} == {20_002}  # two warm it up
