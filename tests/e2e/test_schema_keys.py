"""Every key of a result file is weighed by the claim that the schema names, or changes nothing."""

import copy
import json

import made_up
import pytest
from conftest import ROOT

SCHEMA = json.loads((ROOT / "results" / "schema.json").read_text())
(REFERENCE,) = (ROOT / "results" / "reference" / "h100").glob("*cuda*.json")
REAL = json.loads(REFERENCE.read_text())["twinbench"]
for each in REAL["cases"]:
    each.update(seconds=each["seconds"][:9], cpu_seconds=[], throttled_samples=[], answer={})
# A virtual machine excuses a card's links, whichever machine the reference is from.
for each in (REAL, *REAL["cases"]):
    if each["telemetry"]:
        each["telemetry"]["virtualized"] = False


def declared(name, part):
    """Pairs of a path such as "soak.timeline.rate" and its claim, which is None if it has none."""
    for key, value in part["properties"].items():
        inner = value.get("items", value)
        if "x-claim" in value or not ("$ref" in inner or "properties" in inner):
            yield f"{name}.{key}", value.get("x-claim")
        elif "properties" in inner:
            yield from declared(f"{name}.{key}", inner)


CLAIMS = {
    path: claim
    for name, part in SCHEMA["$defs"].items()
    if name != "row"
    for path, claim in declared(name, part)
}


def parts(run, kind):
    """The objects of one kind in a run."""
    cases = run["cases"]
    findings = [finding for case in cases for finding in case["findings"]]
    soaks = [case["soak"] for case in cases if case.get("soak")]
    found = {
        "run": [run],
        "device": [run["device"]],
        "coverage": [run["coverage"]],
        "case": cases,
        "finding": findings,
        "evidence": [finding.get("evidence") for finding in findings],
        "telemetry": [holder["telemetry"] for holder in (run, *cases)],
        "soak": soaks,
        "soak.timeline": [turn for soak in soaks for turn in soak["timeline"]],
    }[kind]
    return [part for part in found if part]


def put(run, path, value):
    kind, key = path.rsplit(".", 1)
    for part in parts(run, kind):
        part[key] = value(part.get(key)) if callable(value) else value
    return run


def card(slot=0, night=2, slowness=1.0, **keys):
    """Keys are paths, with two underscores for a dot."""
    run = made_up.on_night(copy.deepcopy(REAL), night)
    uuid = f"GPU-{slot}"
    run["device"].update(id=f"cuda:{slot}", uuid=uuid, hardware=uuid)
    run["command"] = ["twinbench", "run"]
    for case in run["cases"]:
        if not case["name"].startswith("link"):
            case.update(seconds=[s * slowness for s in case["seconds"]])
            case.update(rate=case["rate"] / slowness)
    for path, value in keys.items():
        put(run, path.replace("__", "."), value)
    return run


def named(run, name):
    return next(case for case in run["cases"] if case["name"] == name)


def unknown(slot=0, slowness=1.0, **keys):
    return card(slot, slowness=slowness, device__name="Model X", **keys)


def failing(run, verdict="wrong"):
    evidence = {"checked": 9, "wrong": 1, "first_index": 3, "last_index": 3}
    finding = {"kind": "mismatch", "message": "It failed.", "evidence": evidence}
    named(run, "memory/march").update(verdict=verdict, seconds=[], rate=None, findings=[finding])
    return {**run, "verdict": "fail"}


def soaked(run, celsius=60):
    for case in run["cases"]:
        turn = {"iterations": 9, "rate": case["rate"], "temperature_c": celsius, "throttled": False}
        timeline = [{"elapsed_s": 100 * (n + 1), **turn} for n in range(6)]
        case["soak"] = {"work": 1, "wrong_values": 0, "timeline": timeline}
    return {**run, "mode": "soak"}


def narrow(run):
    for name in ("link/up", "link/down"):
        named(run, name)["rate"] = 12e9
    return put(run, "telemetry.pcie_width", 8)


def opencl(run):
    run["device"].update(backend="opencl", id=run["device"]["id"].replace("cuda", "opencl"))
    return run


def unsensed(run):
    return put(put(run, "run.telemetry", None), "case.telemetry", None)


def first_release():
    run = card(device__vbios=None, run__coverage=None, telemetry__shutdown_temperature_c=None)
    fills = [case for case in run["cases"] if case["workload"] == "fill"]
    return {**run, "version": "0.1.0", "cases": fills}


def without_f64():
    run = unknown()
    named(run, "arithmetic/f64").update(
        verdict="skipped", reason="the device has no fp64", seconds=[], rate=None
    )
    return run


# The first run of a scene is the one that is changed.
SCENES = {
    "sound": lambda: [card()],
    "unfinished": lambda: [card(run__finished=None, run__verdict="incomplete")],
    "slow": lambda: [card(slowness=2)],
    "held": lambda: [card(slowness=2, telemetry__sm_clock_mhz=900, telemetry__throttle_reasons=[])],
    "alone": lambda: [unknown()],
    "below its peak": lambda: [unknown(device__clock_mhz=4000)],
    "capped": lambda: [unknown(slowness=2, telemetry__power_limit_w=300)],
    "slow twin": lambda: [unknown(slowness=1.3), unknown(1)],
    "twins": lambda: [card(), card(1), card(2)],
    "retested": lambda: [card(), failing(card(night=1), "unstable")],
    "nameless": lambda: [card(device__uuid=None), failing(card(0, 1, device__uuid=None), "hung")],
    "one view fails": lambda: [failing(card()), opencl(card())],
    "twin passes": lambda: [failing(card()), opencl(card()), card(1)],
    "fail alike": lambda: [failing(card()), failing(card(1))],
    "gone": lambda: [card(), card(night=1), card(1, night=1)],
    "soaked": lambda: [soaked(card()), card(night=1)],
    "soaked again": lambda: [soaked(card()), soaked(card(night=1), celsius=93)],
    "slow soak": lambda: [soaked(card(slowness=1.3))],
    "narrow": lambda: [narrow(card())],
    "narrowed": lambda: [narrow(card()), card(night=1)],
    "narrow twin": lambda: [narrow(card()), card(1), card(2)],
    "bridgeless": lambda: [card(telemetry__nvlinks_up=0, telemetry__nvlinks_down=12)],
    "linked": lambda: [card(telemetry__nvlinks_up=12, telemetry__nvlinks_down=0)],
    "generic": lambda: [card(slowness=10, device__name="AMD Radeon Graphics")],
    "unsensed": lambda: [unsensed(card())],
    "first release": lambda: [first_release()],
    "without f64": lambda: [without_f64()],
}

RESTART = {"halt": "restart", "running": "matrix/bf16/8192", "written": "2024-01-02T12:00:20Z"}

# For each key that is weighed: a scene, and a value that changes how its claim stands there.
CHANGES = {
    "run.verdict": ("sound", "incomplete"),
    "run.started": ("retested", "2023-01-01T00:00:00Z"),
    "run.finished": ("sound", None),
    "run.version": ("first release", "0.2.0"),
    "run.command": ("gone", ["twinbench", "run", "--device", "cuda:0"]),
    "run.mode": ("slow soak", "alone"),
    "run.memory_tested_share": ("sound", 0.1),
    "run.bookmark": ("unfinished", RESTART),
    "run.resumptions": ("sound", [{"from": RESTART, "resumed": "2024-01-02T12:00:30Z"}]),
    "run.pairs": ("sound", [{"name": "peer/copy", "to": "x", "hardware": "x", "verdict": "wrong"}]),
    "run.host_pairs": (
        "sound",
        [{"job": "1", "from": REAL["device"]["host"], "to": "x", "verdict": "wrong"}],
    ),
    "run.ceilings": ("first release", {"upload_bytes_per_second": 1e8}),
    "device.id": ("nameless", "cuda:5"),
    "device.host": ("nameless", "elsewhere"),
    "device.backend": ("slow twin", "opencl"),
    "device.type": ("unsensed", "cpu"),
    "device.name": ("slow twin", "Model Y"),
    "device.uuid": ("retested", "GPU-7"),
    "device.pci": ("narrowed", "0000:99:00.0"),
    "device.pci_id": ("generic", "1002:744c"),
    "device.driver": ("twin passes", "1.0"),
    "device.platform": ("below its peak", "CUDA 13.0, sm_80"),
    "device.hardware": ("one view fails", "other"),
    "device.memory_bytes": ("sound", 1 << 30),
    "device.compute_units": ("sound", 100),
    "device.clock_mhz": ("alone", 6000),
    "device.ecc": ("sound", False),
    "device.shares_host_memory": ("narrowed", True),
    "device.vbios": ("first release", "1.0"),
    "device.peak_bytes_per_second": ("alone", 1e14),
    "coverage.multiprocessors_seen": ("sound", 100),
    "case.name": ("sound", lambda name: "x" + name),
    "case.workload": ("first release", "memory"),
    "case.revision": ("slow twin", 99),
    "case.input": ("slow twin", "other"),
    "case.verdict": ("sound", "wrong"),
    "case.reason": ("without f64", "busy"),
    "case.skip_cause": ("without f64", "unbuilt"),
    "case.answer": ("twins", {"sum": 1}),
    "case.seconds": ("slow", lambda seconds: seconds[:2]),
    "case.work": ("sound", 1),
    "case.rate": ("sound", lambda rate: rate / 2),
    "case.timer": ("sound", "wall"),
    "case.launch_bound": ("sound", True),
    "case.starved_seconds": ("slow", 100),
    "case.implementation": ("slow twin", "other"),
    "case.iterations": ("retested", 1),
    "case.failed_iterations": ("sound", 1),
    "case.memory_tested_bytes": ("retested", 1),
    "finding.kind": ("fail alike", "allocation"),
    "evidence.wrong": ("fail alike", 2),
    "evidence.first_index": ("fail alike", 2),
    "telemetry.sm_clock_mhz": ("held", 1980),
    "telemetry.max_sm_clock_mhz": ("held", None),
    "telemetry.temperature_c": ("sound", 93),
    "telemetry.power_limit_w": ("slow", 300),
    "telemetry.throttle_reasons": ("sound", ["power-brake"]),
    "telemetry.reads_throttling": ("sound", False),
    "telemetry.ecc_corrected": ("sound", 1_000_000),
    "telemetry.ecc_uncorrected": ("sound", 1),
    "telemetry.pcie_generation": ("narrow", 4),
    "telemetry.pcie_width": ("twins", 8),
    "telemetry.other_processes": ("slow", 1),
    "telemetry.memory_temperature_c": ("sound", 110),
    "telemetry.shutdown_temperature_c": ("sound", 45),
    "telemetry.default_power_limit_w": ("capped", 300),
    "telemetry.pcie_max_generation": ("narrow", 6),
    "telemetry.pcie_max_width": ("narrow twin", 8),
    "telemetry.pcie_replays": ("sound", 1_000_000),
    "telemetry.remapped_rows": ("sound", 600),
    "telemetry.remap_pending": ("sound", True),
    "telemetry.remap_failed": ("sound", True),
    "telemetry.xids": ("sound", [79]),
    "telemetry.ecc_lifetime_corrected": ("sound", 1_000_000),
    "telemetry.ecc_lifetime_uncorrected": ("sound", 50),
    "telemetry.sram_uncorrected": ("sound", 9),
    "telemetry.sram_over_limit": ("sound", True),
    "telemetry.retired_pages": ("sound", 63),
    "telemetry.repair_pending": ("sound", True),
    "telemetry.inforom_corrupt": ("sound", True),
    "telemetry.recovery_action": ("sound", "reboot"),
    "telemetry.over_heat_limit_c": ("sound", 0),
    "telemetry.on_battery": ("slow", True),
    "telemetry.virtualized": ("narrowed", True),
    "telemetry.slot_width": ("narrow", 16),
    "telemetry.pcie_errors": ("sound", 1_000_000),
    "telemetry.pcie_fatal_errors": ("sound", 1),
    "telemetry.nvlinks_up": ("bridgeless", 6),
    "telemetry.nvlinks_down": ("linked", 6),
    "telemetry.nvlink_errors": ("sound", 1_000_000),
    "telemetry.nvlink_recoveries": ("sound", 100),
    "telemetry.sxids": ("sound", [20034]),
    "soak.wrong_values": ("soaked", 1),
    "soak.timeline.elapsed_s": ("soaked again", 1),
    "soak.timeline.failed_iterations": ("soaked", 1),
    "soak.timeline.rate": ("soaked", lambda rate: rate / 3),
    "soak.timeline.temperature_c": ("soaked", 93),
}


def standings(twinbench, runs):
    """By claim, all that `accept` and `compare` conclude of it."""
    folder = made_up.write(twinbench.folder / "results", *runs)
    cards = json.loads(twinbench.command("accept", folder, "--json").stdout)["cards"]
    findings = json.loads(twinbench.command("compare", folder, "--json").stdout)["findings"]
    found = {}
    for entry in [*findings, *(e for card in cards for e in card["rules"] + card["reasons"])]:
        facts = tuple(entry.get(key) for key in ("outcome", "kind", "subject", "decision"))
        found.setdefault(entry["claim"], set()).add(facts)
    return found


def test_each_key_is_weighed_or_for_information():
    assert [path for path, claim in CLAIMS.items() if claim is None] == []
    assert {path for path, claim in CLAIMS.items() if claim != "information"} == set(CHANGES)


def test_the_schema_has_each_key_that_is_written(twinbench):
    twinbench.use_only_pocl("pthread")
    (written,) = twinbench.run("fill", "--quick", "--duration", "1s").results.values()
    for run in (written, json.loads(REFERENCE.read_text())["twinbench"]):
        for kind in ("run", "device", "coverage", "telemetry", "soak"):
            keys = {key for part in parts(run, kind) for key in part}
            assert keys <= set(SCHEMA["$defs"][kind]["properties"])


@pytest.mark.parametrize("path", CHANGES)
def test_a_weighed_key_changes_its_claim(twinbench, path):
    scene, value = CHANGES[path]
    runs = SCENES[scene]()
    before = standings(twinbench, runs)
    put(runs[0], path, value)
    assert standings(twinbench, runs)[CLAIMS[path]] != before[CLAIMS[path]]


@pytest.mark.parametrize("scene", ["sound", "slow", "soaked", "fail alike", "narrowed"])
def test_keys_for_information_change_nothing(twinbench, scene):
    def other(value):
        if isinstance(value, bool):
            return not value
        return (
            value + "x" if isinstance(value, str) else 0 if isinstance(value, int | float) else None
        )

    runs = SCENES[scene]()
    before = standings(twinbench, runs)
    for path, claim in CLAIMS.items():
        if claim == "information" and path != "run.format":
            put(runs[0], path, other)
    assert standings(twinbench, runs) == before
