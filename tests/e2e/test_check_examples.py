"""`twinbench check` on examples/, and on the correct programs of tests/check/programs."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from conftest import BINARY, ROOT, TEST_LIBRARIES, Twinbench, skip_without_package

EXIT_CODES = {"clean": 0, "code": 1, "card": 1, "driver": 1, "undecided": 3}
PROGRAMS = TEST_LIBRARIES / "check" / "programs"
NO_SANITIZER = ("--sanitizer", "off")
TARGETS = ["pocl", "card-opencl", "card-cuda"]

BUGS = [
    ("uncleared_sum", "uninitialised", "accumulate"),
    ("missing_bound", "out-of-bounds", "scale"),
    ("ignored_launch", "api-error", "square"),
    ("acos_domain", "nan", "angles"),
]
SHARED_MODES = (
    "timings maps host-pointers sub-buffers copies fills rectangles threads child partly-written "
    "padding scratch atomic-sum"
)
OPENCL_MODES = (
    f"{SHARED_MODES} host-access events queues user-events out-of-order partly-mapped "
    "loader-thread images svm"
)
CUDA_MODES = f"{SHARED_MODES} pinned streams managed malloc-async graph-only pipeline"
CUDA_BUGS = (
    "early-read reused-source read-after-write write-after-read default-stream managed unset-shared"
)


def check(twinbench, *arguments):
    done = twinbench.command("check", "--json", *arguments)
    answer = json.loads(done.stdout)
    assert done.code == EXIT_CODES[answer["conclusion"]]
    assert all(finding["message"] and finding["next"] for finding in answer["findings"])
    return answer


def findings_of(answer):
    return {(finding["kind"], finding["kernel"]) for finding in answer["findings"]}


def kinds_of(answer):
    return {finding["kind"] for finding in answer["findings"]}


def assert_clean(answer):
    assert (answer["conclusion"], answer["device"], answer["findings"]) == ("clean", None, [])
    assert answer["runs"]
    assert all(run["launches"] > 0 for run in answer["runs"])


def built(program):
    if not program.exists():
        pytest.skip(f"{program} was not built")
    return program


@dataclass
class Target:
    """One device, with the programs of its backend."""

    twinbench: Twinbench
    backend: str
    device: str

    def example(self, name):
        return built(BINARY.parent / "examples" / self.backend / name)

    @property
    def modes(self):
        return built(PROGRAMS / f"{self.backend}_modes")

    def check(self, *command, options=()):
        return check(self.twinbench, "--device", self.device, *options, "--", *command)

    def unwatched(self, *command):
        """What the program prints by itself. The OpenCL ones take a GPU where there is one."""
        return subprocess.check_output(command, env=self.twinbench.env, text=True, timeout=120)


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    """The id of an NVIDIA card, by backend."""
    devices = Twinbench(tmp_path_factory.mktemp("cards")).devices()
    return {
        device["backend"]: device["id"]
        for device in reversed(devices)
        if device["backend"] == "cuda" or device["platform"].startswith("NVIDIA")
    }


@pytest.fixture
def pocl(twinbench):
    twinbench.use_only_pocl("pthread")
    return Target(twinbench, "opencl", "opencl:0")


@pytest.fixture(params=TARGETS)
def target(request, twinbench, cards):
    if request.param == "pocl":
        return request.getfixturevalue("pocl")
    backend = request.param.removeprefix("card-")
    if backend not in cards:
        pytest.skip(f"there is no NVIDIA card with {backend}")
    return Target(twinbench, backend, cards[backend])


@pytest.mark.parametrize(("name", "kind", "kernel"), BUGS)
def test_a_bug_is_named_without_a_sanitizer(target, name, kind, kernel):
    answer = target.check(target.example(name), options=NO_SANITIZER)
    assert (answer["conclusion"], answer["device"]) == ("code", None)
    assert findings_of(answer) == {(kind, kernel)}


def test_the_answer_opens_with_one_sentence(pocl):
    done = pocl.twinbench.command("check", "--", pocl.example("uncleared_sum"))
    assert done.code == 1
    assert re.fullmatch(r"Your code: .*accumulate.*\.", done.stdout.splitlines()[0])


def test_a_sanitizer_finds_the_race(target):
    sanitizer = {"opencl": "oclgrind", "cuda": "compute-sanitizer"}[target.backend]
    if not shutil.which(sanitizer):
        pytest.skip(f"{sanitizer} is not installed")
    answer = target.check(target.example("missing_barrier"))
    assert answer["conclusion"] == "code"
    assert findings_of(answer) == {("race", "reduce")}


def test_without_a_sanitizer_races_are_listed_as_not_examined(pocl):
    answer = pocl.check(pocl.example("missing_barrier"), "--fixed", options=NO_SANITIZER)
    assert_clean(answer)
    assert any("race" in sentence.lower() for sentence in answer["not_examined"])


@pytest.mark.parametrize("name", [*(bug[0] for bug in BUGS), "missing_barrier", "clock_seed"])
def test_the_fixed_form_is_clean(target, name):
    assert_clean(target.check(target.example(name), "--fixed"))


def test_a_long_kernel_is_named_and_its_slices_are_clean(target):
    program = target.example("long_kernel")
    # Over 2 s even if a busy processor halved the speed at which it was sized.
    rounds = target.unwatched(program, "--rounds-for", "5").strip()
    options = ("--watchdog", "2s", "--runs", "1", *NO_SANITIZER)
    answer = target.check(program, rounds, options=options)
    assert answer["conclusion"] == "code"
    assert findings_of(answer) == {("long-kernel", "search")}
    assert_clean(target.check(program, "--fixed", rounds, options=options))


@pytest.mark.parametrize(("name", "kind"), [("host_crash", "crashed"), ("endless_wait", "hung")])
def test_a_program_that_does_not_finish(pocl, name, kind):
    # The fixed form goes first, so that the kernel is compiled before the clock matters.
    assert_clean(pocl.check(pocl.example(name), "--fixed", options=NO_SANITIZER))
    options = ("--timeout", "3s" if kind == "hung" else "1m", "--runs", "2", *NO_SANITIZER)
    answer = pocl.check(pocl.example(name), options=options)
    assert (answer["conclusion"], kinds_of(answer)) == ("code", {kind})


def test_two_devices_threads_that_share_a_kernel(pocl):
    pocl.twinbench.use_only_pocl("pthread pthread")
    command = ("--together", *NO_SANITIZER, "--", pocl.example("shared_kernel"))
    answer = check(pocl.twinbench, *command)
    assert (answer["conclusion"], answer["device"]) == ("code", None)
    assert_clean(check(pocl.twinbench, *command, "--fixed"))


def test_input_from_the_clock_is_undecided(target):
    answer = target.check(target.example("clock_seed"), options=NO_SANITIZER)
    assert (answer["conclusion"], answer["device"]) == ("undecided", None)


def test_healthy_twins_are_clean(pocl):
    pocl.twinbench.use_only_pocl("pthread pthread")
    answer = check(pocl.twinbench, "--", pocl.example("correct"))
    assert_clean(answer)
    assert {run["device"] for run in answer["runs"]} >= {"opencl:0", "opencl:1"}


def test_a_faulty_twin_is_blamed_and_not_the_code(pocl):
    pocl.twinbench.inject("shorten", device=1)
    answer = check(pocl.twinbench, *NO_SANITIZER, "--", pocl.example("correct"))
    assert answer["conclusion"] in ("card", "driver")
    assert answer["device"] == "opencl:1"
    assert {finding["device"] for finding in answer["findings"]} == {answer["device"]}


def test_a_device_whose_name_is_not_utf8_is_shown_to_the_program(pocl):
    pocl.twinbench.inject("odd-name")
    assert_clean(pocl.check(pocl.example("correct"), options=NO_SANITIZER))


def test_a_lone_device_that_leaves_an_output_unwritten_is_tested(pocl):
    pocl.twinbench.inject("drop")
    answer = pocl.check(built(PROGRAMS / "opencl_oddities"), "by-device", options=NO_SANITIZER)
    assert (answer["conclusion"], answer["device"]) == ("card", "opencl:0")


@pytest.mark.parametrize("target", ["card-opencl"], indirect=True)
def test_a_card_that_fails_only_through_opencl_has_a_bad_driver(target, cards):
    twinbench = target.twinbench
    vendors = twinbench.use_only_pocl("pthread")
    (vendors / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    del twinbench.env["CUDA_VISIBLE_DEVICES"]
    twinbench.env.pop("OCL_ICD_FILENAMES", None)
    twinbench.add_layer("none", 0, None)
    devices = [device for device in twinbench.devices() if device["backend"] == "opencl"]
    card = next(device["id"] for device in devices if device["platform"].startswith("NVIDIA"))
    twinbench.add_layer("drop", card.removeprefix("opencl:"), None)
    answer = check(twinbench, *NO_SANITIZER, "--", target.example("correct"))
    assert answer["conclusion"] == ("driver" if "cuda" in cards else "card")
    assert answer["device"] == card


@pytest.mark.parametrize(
    ("target", "mode"),
    [
        (name, mode)
        for name in TARGETS
        for mode in (CUDA_MODES if name == "card-cuda" else OPENCL_MODES).split()
    ],
    indirect=["target"],
)
def test_correct_code_is_clean_with_every_launch_counted(target, mode):
    launches = sum(map(int, re.findall(r"(\d+) launches", target.unwatched(target.modes, mode))))
    # Oclgrind never gets past a user event that is set later, and would use all its time limit.
    options = ("--runs", "2", *(NO_SANITIZER if mode == "user-events" else ()))
    answer = target.check(target.modes, mode, options=options)
    assert_clean(answer)
    assert {run["launches"] for run in answer["runs"]} == {launches}


def test_a_forked_child_is_not_held_up(pocl):
    assert_clean(pocl.check(pocl.modes, "fork", options=("--runs", "1", *NO_SANITIZER)))


def test_a_list_in_free_order_is_never_held_against_the_code(target):
    answer = target.check(target.modes, "atomic-queue")
    assert answer["conclusion"] in ("clean", "undecided")
    assert kinds_of(answer) <= {"unrepeatable"}


def test_failures_that_the_program_makes_good_are_clean(target):
    assert_clean(target.check(target.modes, "probe"))


@pytest.mark.parametrize("target", TARGETS[:2], indirect=True)
def test_a_loader_opened_at_run_time_is_watched(target):
    assert_clean(target.check(built(PROGRAMS / "opencl_dlopen")))


@pytest.mark.parametrize("target", ["card-cuda"], indirect=True)
class TestCuda:
    def check_script(self, target, name, *arguments):
        python = skip_without_package(name.partition("_")[0])
        script = ROOT / "tests" / "check" / "programs" / f"{name}.py"
        return target.check(python, script, *arguments, options=("--runs", "2", *NO_SANITIZER))

    def test_a_graph_is_listed_as_not_inspected(self, target):
        answer = target.check(target.modes, "graphs")
        assert_clean(answer)
        assert any("graph" in sentence for sentence in answer["not_examined"])

    @pytest.mark.parametrize("mode", ["clock", "exchange"])
    def test_a_kernel_that_varies_by_design_is_no_race(self, target, mode):
        answer = target.check(target.modes, mode, options=NO_SANITIZER)
        assert answer["conclusion"] != "code" and kinds_of(answer) <= {"unrepeatable"}

    @pytest.mark.parametrize("mode", CUDA_BUGS.split())
    def test_a_bug_is_found_and_its_fix_is_clean(self, target, mode):
        program = built(PROGRAMS / "cuda_bugs")
        answer = target.check(program, mode, options=NO_SANITIZER)
        kind = "uninitialised" if mode == "unset-shared" else "unordered"
        assert (answer["conclusion"], kinds_of(answer)) == ("code", {kind})
        assert_clean(target.check(program, mode, "1", options=NO_SANITIZER))

    def test_cublas_is_clean(self, target):
        assert_clean(target.check(target.modes, "cublas"))

    @pytest.mark.parametrize(
        "script",
        [
            "torch_training",
            "torch_zeros",
            "torch_networks graph",
            "torch_bugs streams --fixed",
            "cupy_arrays",
            "jax_steps",
        ],
    )
    def test_a_framework_is_clean(self, target, script):
        assert_clean(self.check_script(target, *script.split()))

    @pytest.mark.parametrize("network", ["transformer", "convolutional"])
    def test_default_training_gets_no_finding_against_the_code(self, target, network):
        answer = self.check_script(target, "torch_networks", network)
        assert answer["conclusion"] != "code" and kinds_of(answer) <= {"unrepeatable"}

    @pytest.mark.parametrize(
        ("script", "kind", "line"),
        [
            ("torch_empty", "uninitialised", "torch_empty.py:8"),
            ("torch_bugs nan", "nan", "torch_bugs.py:10"),
            ("torch_bugs streams", "unordered", "torch_bugs.py:16"),
            ("jax_steps --nan", "nan", "jax_steps.py"),
        ],
    )
    def test_a_bug_is_found_with_its_line_of_python(self, target, script, kind, line):
        answer = self.check_script(target, *script.split())
        assert (answer["conclusion"], kinds_of(answer)) == ("code", {kind})
        assert line in answer["findings"][0]["stack"][0]
