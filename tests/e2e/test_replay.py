"""`twinbench replay` on sound programs, on a device that spoils one kernel, and from captures."""

import json
import os
import pty
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest
from conftest import ROOT, TEST_LIBRARIES, replay

PROGRAM = TEST_LIBRARIES / "check" / "programs" / "opencl_replayed"
STORED = ROOT / "tests" / "check" / "capture1"
TWINS = "pthread pthread pthread"


def spoil(twinbench, devices, device, one_in):
    twinbench.use_only_pocl(devices)
    twinbench.add_layer("bad-kernel", device, one_in)
    twinbench.env["TWINBENCH_FAULT_KERNEL"] = "blend"


@pytest.fixture
def lone(twinbench):
    twinbench.use_only_pocl("pthread")
    return twinbench


@pytest.mark.parametrize("mode", ["steps", "odd-memory", "images", "binary", "two-queues"])
def test_a_sound_program_is_clean_and_computes_what_it_does_alone(lone, mode):
    alone = subprocess.run([PROGRAM, mode], env=lone.env, capture_output=True, text=True)
    answer = replay(lone, "--out", "out", "--", PROGRAM, mode)
    assert (answer["conclusion"], answer["findings"]) == ("clean", [])
    assert alone.stdout in answer["stderr"]
    for kernel in answer["kernels"].values():
        assert kernel["judged"] and kernel["repeats"] >= 6 and kernel["distinct_answers"] == 1
    assert sorted(path.name for path in (lone.folder / "out").iterdir()) == [
        "replay.html",
        "replay.json",
    ]


def test_memory_that_fills_the_device_keeps_its_copy_on_the_host(lone):
    # Under the layer the device has 100 MiB, of which this takes 80.
    lone.add_layer("small-memory", 0, 100)
    answer = replay(lone, "--", PROGRAM, "large", 40)
    assert (answer["conclusion"], answer["kernels"]["blend"]["distinct_answers"]) == ("clean", 1)


def test_a_rare_fault_on_one_of_three_twins_is_the_cards(twinbench):
    spoil(twinbench, TWINS, 1, 200)
    answer = replay(twinbench, "--out", "out", "--", PROGRAM, "steps", duration="2s")
    assert (answer["conclusion"], answer["device"]) == ("card", "opencl:1")
    (finding,) = answer["findings"]
    assert (finding["kind"], finding["kernel"]) == ("differs", "blend")
    assert 0 < finding["chance"] <= 1e-5
    assert answer["kernels"]["scale"]["distinct_answers"] == 1

    out = twinbench.folder / "out"
    assert {path.name[:5] for path in (out / "captures").iterdir()} == {"blend"}
    for path in [out / "replay.json", *(out / "captures").rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    (result,) = out.glob("*opencl-1*.json")
    jsonschema.validate(
        json.loads(result.read_text()), json.loads((ROOT / "results" / "schema.json").read_text())
    )
    compared = json.loads(twinbench.command("compare", out, "--json").stdout)
    assert [(one["subject"], one["device"]) for one in compared["findings"]] == [
        ("card", "opencl:1")
    ]
    accepted = twinbench.command("accept", out)
    assert accepted.code == 1 and "replay/blend" in accepted.stdout


def test_a_card_that_spoils_an_input_is_found(twinbench):
    spoil(twinbench, TWINS, 1, 500)
    twinbench.env["TWINBENCH_FAULT_INPUT"] = "1"
    answer = replay(twinbench, "--kernel", "blend", "--", PROGRAM, "steps", duration="2s")
    assert (answer["conclusion"], answer["device"]) == ("card", "opencl:1")


def test_a_card_that_is_always_wrong_is_found_and_then_by_the_capture_alone(twinbench):
    spoil(twinbench, TWINS, 0, 1)
    answer = replay(twinbench, "--out", "out", "--", PROGRAM, "steps")
    assert (answer["conclusion"], answer["device"]) == ("card", "opencl:0")
    moved = shutil.move(twinbench.folder / "out", twinbench.folder / "sent to 日本")
    assert replay(twinbench, moved, "--device", "opencl:0")["conclusion"] == "card"
    assert len(list(twinbench.folder.glob("twinbench-results/*/*.json"))) == 1
    sound = replay(twinbench, moved, "--device", "opencl:2")
    assert sound["conclusion"] == "clean" and "bits that were recorded" in str(sound["notes"])


@pytest.mark.parametrize(("devices", "one_in"), [("pthread", 200), ("pthread pthread", 1)])
def test_a_fault_without_a_majority_is_undecided(twinbench, devices, one_in):
    spoil(twinbench, devices, 0, one_in)
    answer = replay(twinbench, "--", PROGRAM, "steps", duration="2s")
    assert answer["conclusion"] == "undecided"
    assert [(one["kind"], one["kernel"]) for one in answer["findings"]] == [
        ("unrepeatable", "blend")
    ]


@pytest.mark.parametrize("mode", [("atomics",), ("race", 4096), ("stray",), ("where",)])
def test_what_varies_by_the_codes_doing_blames_no_twin(twinbench, mode):
    twinbench.use_only_pocl(TWINS)
    answer = replay(twinbench, "--", PROGRAM, *mode)
    assert answer["conclusion"] != "card"
    if len(mode) == 1 and mode[0] != "atomics":
        assert not answer["kernels"][mode[0]]["judged"] and answer["findings"] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--", PROGRAM, "idle"), "no kernel could be judged"),
        (("--kernel", "blnd", "--", PROGRAM, "steps"), "no kernel could be judged"),
        (("--kernel", "scale", "--kernel", "blnd", "--", PROGRAM, "steps"), "blnd fits no kernel"),
        (("--", PROGRAM, "fails"), "exited with status 7"),
        (("--", "true"), "launched no kernel"),
    ],
)
def test_what_was_not_shown_is_not_clean(lone, arguments, words):
    answer = replay(lone, *arguments)
    assert answer["conclusion"] == "undecided" and words in answer["message"]


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_twin_whose_player_is_lost_is_not_clean(twinbench, fault):
    twinbench.inject(fault, device=1)
    answer = replay(twinbench, "--timeout", "4s", "--kernel", "bump", "--", PROGRAM, "odd-memory")
    assert (answer["conclusion"], answer["device"]) == ("undecided", "opencl:1")


def test_a_program_that_never_ends_is_judged_by_what_it_has_launched(lone):
    answer = replay(lone, "--timeout", "4s", "--kernel", "s*", "--", PROGRAM, "endless")
    assert (answer["conclusion"], list(answer["kernels"])) == ("clean", ["scale"])
    assert "--timeout" in str(answer["not_examined"])


def test_earlier_captures_in_the_folder_are_kept_and_told_of(lone):
    first = replay(lone, "--kernel", "bump", "--out", "out", "--", PROGRAM, "odd-memory")
    kept = list((lone.folder / "out" / "captures").iterdir())
    second = replay(lone, "--out", "out", "--", PROGRAM, "steps")
    assert "from before" not in first["stderr"]
    assert f"also holds {len(kept)} capture" in second["stderr"]
    assert all(folder.is_dir() for folder in kept)


def test_a_stored_capture_of_format_1_still_plays(lone):
    answer = replay(lone, STORED)
    assert (answer["conclusion"], list(answer["kernels"])) == ("clean", ["bump"])


@pytest.mark.parametrize("damage", ["flipped", "cut", "gone", "edited", "newer", "undescribed"])
def test_a_damaged_capture_is_refused_by_its_files_name(lone, damage):
    folder = shutil.copytree(STORED, lone.folder / "captures" / "one")
    description = folder / "capture.json"
    file = json.loads(description.read_text())
    named = folder / file["capture"]["memories"][0]["contents"]["digest"]
    if damage in ("flipped", "cut"):
        named.write_bytes(named.read_bytes()[1:] + (b"x" if damage == "flipped" else b""))
    elif damage == "gone":
        named.unlink()
    else:
        named = description
        file["capture"]["global"] = [1000]
        file["twinbench_capture"] = 2 if damage == "newer" else 1
        named.unlink() if damage == "undescribed" else named.write_text(json.dumps(file))
    run = lone.command("replay", "captures")
    assert run.code == 2 and str(named.relative_to(lone.folder)) in run.stderr


def players():
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if path.read_bytes().endswith(b"\0player\0"):
                found.append((path.parent / "environ").read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_progress_shows_and_nothing_outlives_the_command(twinbench, ending):
    twinbench.use_only_pocl("pthread pthread")
    scratch = twinbench.folder / "scratch"
    scratch.mkdir()
    twinbench.env.update(TMPDIR=str(scratch), TERM="xterm")
    terminal, its_end = pty.openpty()
    with twinbench.start("replay", "--", PROGRAM, "steps", stderr=its_end) as process:
        shown = b""
        while b"repeats, scale" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(ending)
        assert process.wait(10) == (130 if ending == signal.SIGINT else -ending)
    assert b" left, " in shown
    deadline = time.monotonic() + 10
    while any(bytes(scratch) in environment for environment in players()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not any(b"kernel void" in p.read_bytes() for p in scratch.rglob("*") if p.is_file())
