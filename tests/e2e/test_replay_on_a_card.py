"""`twinbench replay` through CUDA, and through NVIDIA's OpenCL."""

import subprocess

import pytest
from conftest import ROOT, TEST_LIBRARIES, replay, skip_without_package

PROGRAMS = TEST_LIBRARIES / "check" / "programs"
PROGRAM = PROGRAMS / "cuda_replayed"


@pytest.fixture
def card(twinbench):
    found = [device for device in twinbench.devices() if device["backend"] == "cuda"]
    if not found or not PROGRAM.exists():
        pytest.skip("there is no NVIDIA card with CUDA")
    if found[0]["compute_units"] <= 57:
        pytest.skip("the card has no multiprocessor 57")
    return twinbench


def on_first_card(card, *arguments, duration="1s"):
    return replay(card, "--device", "cuda:0", *arguments, duration=duration)


def alone(card, *command):
    return subprocess.check_output([*map(str, command)], env=card.env, text=True, timeout=120)


@pytest.mark.parametrize(
    ("mode", "kernels"),
    [
        ("steps", {"blend"}),
        ("pointers", {"follow"}),
        ("bytes", {"mark"}),
        ("graph", {"blend", "scale"}),
        ("pool", {"blend"}),
        ("large 600", {"scale"}),
    ],
)
def test_a_sound_program_is_clean_and_computes_what_it_does_alone(card, mode, kernels):
    answer = on_first_card(card, "--", PROGRAM, *mode.split())
    assert (answer["conclusion"], set(answer["kernels"])) == ("clean", kernels)
    assert alone(card, PROGRAM, *mode.split()) in answer["stderr"]
    for kernel in answer["kernels"].values():
        assert (kernel["judged"], kernel["placed"], kernel["distinct_answers"]) == (True, True, 1)


@pytest.mark.parametrize("mode", ["bad 1", "bad 10000", "graph 1"])
def test_a_wrong_multiprocessor_is_named(card, mode):
    answer = on_first_card(card, "--out", "out", "--", PROGRAM, *mode.split(), duration="8s")
    assert (answer["conclusion"], answer["device"]) == ("card", "cuda:0")
    (finding,) = answer["findings"]
    assert finding["kernel"] == "bad_blend" and 0 < finding["chance"] <= 1e-5
    assert 57 in finding["multiprocessors"] and len(finding["multiprocessors"]) <= 2
    assert card.command("accept", "out").code == 1
    if mode == "bad 1":
        again = on_first_card(card, "out")
        assert again["findings"][0]["multiprocessors"] == finding["multiprocessors"]


def test_a_difference_in_a_variable_of_three_bytes_counts(card):
    answer = on_first_card(card, "--", PROGRAM, "bytes", 1, duration="4s")
    assert answer["conclusion"] == "card" and 57 in answer["findings"][0]["multiprocessors"]


def test_what_varies_by_design_or_waits_is_not_judged(card):
    answer = on_first_card(card, "--", PROGRAM, "varying")
    assert (answer["conclusion"], len(answer["kernels"])) == ("clean", 4)
    assert [name for name, kernel in answer["kernels"].items() if kernel["judged"]] == ["blend"]


def test_races_blame_no_card(card):
    assert on_first_card(card, "--", PROGRAM, "races")["conclusion"] == "undecided"


def assert_plays_the_recorded_bits(card, folder):
    answer = on_first_card(card, folder)
    assert answer["conclusion"] == "clean" and "bits that were recorded" in str(answer["notes"])


def test_a_capture_of_cublas_plays_without_its_program(card):
    answer = on_first_card(card, "--kernel", "*", "--out", "out", "--", PROGRAM, "cublas", 1024)
    assert answer["conclusion"] == "clean"
    assert alone(card, PROGRAM, "cublas", 1024) in answer["stderr"]
    assert_plays_the_recorded_bits(card, "out")


@pytest.mark.parametrize(
    "script",
    [
        "torch_networks transformer",
        "torch_networks convolutional",
        "torch_networks graph",
        "jax_network",
    ],
)
def test_a_framework_is_clean_and_mostly_judged(card, script):
    name, *arguments = script.split()
    python = skip_without_package(name.partition("_")[0])
    command = [python, ROOT / "tests" / "check" / "programs" / f"{name}.py", *arguments]
    answer = on_first_card(card, "--", *command, duration="2s")
    assert answer["conclusion"] == "clean"
    judged = [kernel["judged"] for kernel in answer["kernels"].values()]
    assert sum(judged) >= 0.85 * len(judged)
    # Later losses follow from sums whose order is free.
    assert alone(card, *command).split()[0] in answer["stderr"].split()


def test_a_capture_of_pytorch_plays_without_python(card):
    command = [skip_without_package("torch"), ROOT / "tests/check/programs/torch_training.py"]
    answer = on_first_card(card, "--kernel", "*elementwise*", "--out", "out", "--", *command)
    assert alone(card, *command) in answer["stderr"]
    assert_plays_the_recorded_bits(card, "out")


def test_a_bad_lane_under_opencl_is_not_clean(twinbench):
    device = twinbench.inject_on_card("bad-lane", level=100)
    twinbench.env["TWINBENCH_FAULT_INSTRUCTION"] = "fma.rn.f32"
    command = ("--device", device["id"], "--", PROGRAMS / "opencl_replayed", "large", 4)
    answer = replay(twinbench, *command, duration="1s")
    assert answer["conclusion"] == "undecided"
    assert answer["kernels"]["blend"]["distinct_answers"] > 1
