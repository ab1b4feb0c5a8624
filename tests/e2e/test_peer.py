"""The links between four PoCL devices, with the faults of tests/faults/link_faults.cpp."""

import json
import struct

import pytest
from conftest import TEST_LIBRARIES
from test_resume import halt, soaked, stored

IDS = [f"opencl:{index}" for index in range(4)]


def inject(twinbench, fault, links="", devices=4):
    twinbench.inject(fault, device="none")
    twinbench.env.update(POCL_DEVICES=" ".join(["pthread"] * devices), TWINBENCH_FAULT_LINKS=links)


def blamed(run):
    return {(one["device"], one["subject"]) for one in json.loads(run.stdout)["findings"]}


def verdicts(run, sender):
    return {(pair["name"], pair["to"]): pair["verdict"] for pair in run.results[sender]["pairs"]}


def test_healthy_devices_pass_in_every_ordered_pair(twinbench):
    inject(twinbench, "none")
    run = twinbench.run("peer")
    assert run.code == 0 and "Links of" in run.stdout
    assert "Links between cards" in (run.out / "report.html").read_text()
    for sender, result in run.results.items():
        others = set(IDS) - {sender}
        names = ("peer/copy", "peer/kernel", "peer/all")
        expected = {(name, to): "pass" for name in names for to in others}
        assert verdicts(run, sender) == expected | {
            ("peer/all-reduce", to): "skipped" for to in others
        }
        for pair in result["pairs"]:
            assert pair["hardware"] == run.results[pair["to"]]["device"]["hardware"]
            assert pair["route"] == "driver"
            assert pair["verdict"] == "skipped" or pair["rate"] > 0


@pytest.mark.parametrize(
    ("fault", "links", "case", "verdict", "kind"),
    [
        ("link-flip", "1>2,2>1", "peer/copy", "wrong", "bit-flip"),
        ("link-flip", "1>2", "peer/copy", "wrong", "bit-flip"),
        ("link-rare", "1>2", "peer/copy", "unstable", "bit-flip"),
        ("link-stale", "1>2", "peer/copy", "unstable", "stale"),
        ("link-kernel", "1>2", "peer/kernel", "wrong", "mismatch"),
        ("link-crowded", "1>2", "peer/all", "wrong", "bit-flip"),
        ("link-hang", "1>2", "peer/copy", "hung", "hang"),
        ("link-crash", "1>2", "peer/copy", "crashed", "crash"),
    ],
)
def test_a_bad_link_is_named_and_the_others_stay_clear(
    twinbench, fault, links, case, verdict, kind
):
    inject(twinbench, fault, links)
    run = twinbench.run("peer", "--json", "--timeout", "3s")
    assert (run.code, blamed(run)) == (1, {("opencl:1", "pair"), ("opencl:2", "pair")})
    (pair,) = (
        p for p in run.results["opencl:1"]["pairs"] if (p["name"], p["to"]) == (case, "opencl:2")
    )
    assert (pair["verdict"], pair["findings"][0]["kind"]) == (verdict, kind)
    assert [run.results[one]["verdict"] for one in IDS] == ["pass", "fail", "fail", "pass"]
    assert verdicts(run, "opencl:1")["peer/copy", "opencl:3"] == "pass"
    assert (verdicts(run, "opencl:2")["peer/copy", "opencl:1"] == "pass") == ("2>1" not in links)
    assert blamed(twinbench.command("compare", run.out, "--json")) == blamed(run)


def test_a_slow_link_is_named(twinbench):
    inject(twinbench, "link-slow", "3>0")
    run = twinbench.run("peer", "--json")
    assert blamed(run) == {("opencl:0", "pair"), ("opencl:3", "pair")}
    assert {one["kind"] for one in json.loads(run.stdout)["findings"]} == {"slow"}


@pytest.mark.parametrize(
    ("fault", "links"), [("link-flip", "*>2,2>*"), ("link-flip", "*>2"), ("link-hang", "2>*")]
)
def test_a_card_that_fails_with_all_is_singled_out(twinbench, fault, links):
    inject(twinbench, fault, links)
    run = twinbench.run("peer", "--json", "--timeout", "3s")
    assert (run.code, blamed(run)) == (1, {("opencl:2", "card")})
    assert [run.results[one]["verdict"] for one in IDS] == ["pass", "pass", "fail", "pass"]
    assert verdicts(run, "opencl:0")["peer/all", "opencl:3"] == "pass"
    (own,) = run.out.glob("*opencl-2-*")
    alone = twinbench.command("compare", own, "--json")
    assert {one["claim"] for one in json.loads(alone.stdout)["findings"]} == {"peer-links"}


def sysfs_with_obstacles(folder):
    """The disguised cards, each below a port of one switch that has ACS on."""
    (folder / "bus/pci/devices").mkdir(parents=True)
    for index in range(2):
        port = folder / f"devices/pci0000:00/0000:00:01.0/0000:10:0{index}.0"
        card = port / f"abcd:0{index}:00.0"
        (card / "iommu_group").mkdir(parents=True)
        (card / "iommu_group/type").write_text("DMA-FQ\n")
        capabilities = struct.pack("<I12xIHH", 0x110 << 20 | 1, 0x000D, 0x1F, 0x1D)
        (port / "config").write_bytes(bytes(0x100) + capabilities)
        (folder / "bus/pci/devices" / card.name).symlink_to(card)


def test_the_iommu_and_acs_are_named_where_they_are_in_the_way(twinbench):
    twinbench.disguise_as_cards(fault="link-flip")
    twinbench.env["TWINBENCH_FAULT_LINKS"] = "0>1"
    assert "IOMMU" not in twinbench.run("peer").stdout
    sysfs_with_obstacles(twinbench.folder / "sys")
    twinbench.env["TWINBENCH_SYSFS"] = str(twinbench.folder / "sys")
    run = twinbench.run("peer")
    assert "IOMMU" in run.stdout and "ACS" in run.stdout
    pair = run.results["opencl:0"]["pairs"][0]
    assert (pair["distance"], pair["obstacles"]) == ("one switch", ["iommu", "acs"])


def test_the_sensors_of_a_card_that_only_receives_are_read(twinbench):
    twinbench.disguise_as_cards()
    run = twinbench.run("--case", "peer/all")
    assert run.code == 0 and len(run.results) == 2
    assert all(result["telemetry"]["temperature_c"] for result in run.results.values())


def test_a_lone_device_has_no_links_and_does_not_pass_them(twinbench):
    inject(twinbench, "none", devices=1)
    assert "between cards" not in twinbench.run("fill", "--quick").stdout
    run = twinbench.run("fill", "peer", "--quick")
    assert run.code == 3 and "needs two devices" in run.stdout


def test_a_gap_outlasts_a_resumption(twinbench):
    inject(twinbench, "none", devices=1)
    run = twinbench.run("fill", "peer", "--quick")
    assert twinbench.command("run", "--resume", run.out).code == 3


def test_a_soak_ends_with_the_links(twinbench):
    twinbench.disguise_as_cards(fault="link-flip")
    twinbench.env["TWINBENCH_FAULT_LINKS"] = "1>0"
    run = twinbench.run("link", "peer", "--duration", "2s")
    assert run.code == 1 and "opencl:1 to opencl:0: wrong in peer/copy" in run.stderr


def test_a_soak_of_the_links_alone_is_resumed_with_its_failure(twinbench):
    inject(twinbench, "link-flip", "0>1", devices=2)
    out = twinbench.folder / "out"
    halt(twinbench, ("run", "peer", "--duration", "6s", "--out", out), lambda: soaked(out) > 1)
    twinbench.env["TWINBENCH_FAULT"] = "none"
    assert twinbench.command("run", "--resume", out).code == 1
    assert [pair["verdict"] for pair in stored(out)["opencl:0"]["pairs"]] == ["wrong", "pass"]


def test_two_contexts_of_a_card_are_peers_through_cuda(twinbench):
    if not any(device["backend"] == "cuda" for device in twinbench.devices()):
        pytest.skip("there is no NVIDIA card with CUDA")
    twinbench.env["LD_PRELOAD"] = str(TEST_LIBRARIES / "libtwinbench_card_twice.so")
    names = ("peer/copy", "peer/all")  # the driver gives a card no direct route to itself
    run = twinbench.run("--device", "cuda", *(f"--case={name}" for name in names))
    assert run.code == 0
    assert verdicts(run, "cuda:0") == {(name, "cuda:1"): "pass" for name in names}
    assert verdicts(run, "cuda:1") == {(name, "cuda:0"): "pass" for name in names}
