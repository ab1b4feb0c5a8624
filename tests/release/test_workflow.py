"""The example workflow: actionlint reads it, and its shell steps run here. GitHub takes no part."""

import pytest
import yaml

from tests.e2e.conftest import Twinbench
from tools import ROOT, call

WORKFLOW = ROOT / "contrib" / "github" / "twinbench.yml"


def test_actionlint_accepts_it():
    call("actionlint", WORKFLOW)


@pytest.fixture
def failed_step(tmp_path, prefix):
    """Runs the job as a runner would, and gives the step that failed, if any, and the summary."""
    job = yaml.safe_load(WORKFLOW.read_text())["jobs"]["test"]
    program = Twinbench(tmp_path)

    def run(work, fault, level=None):
        call("rm", "-rf", tmp_path / "results", tmp_path / "summary")
        program.disguise_as_cards(fault=fault, level=level)
        env = program.env | {
            "PATH": f"{prefix}/bin:{program.env['PATH']}",
            "RUNNER_TEMP": str(tmp_path),
            "RUNNER_NAME": "rack 1",
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
            "RUN_OPTIONS": f"{work} --repetitions 12 --device opencl:0",
            "TOLERANCE": job["env"]["TOLERANCE"],
        }
        failed = None
        for step in job["steps"]:
            if "run" in step and (not failed or "if" in step):
                done = call("bash", "-e", "-c", step["run"], env=env, expect=None)
                failed = failed or (step["name"] if done.returncode else None)
        return failed, (tmp_path / "summary").read_text()

    return run


def test_it_fails_on_a_wrong_answer_and_takes_no_baseline_from_it(failed_step, tmp_path):
    step, summary = failed_step("--pattern keyed --size 8MiB", "flip-always")
    assert step == "Check every answer"
    assert "bit-flip" in summary
    assert not (tmp_path / "baseline").exists()


def test_it_fails_on_a_regression(failed_step):
    assert failed_step("--cities 11", "none")[0] is None
    step, summary = failed_step("--cities 11", "slow", level=100)
    assert step == "Compare with the baseline"
    assert "baseline" in summary
