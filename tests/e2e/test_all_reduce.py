"""`peer/all-reduce` within a host and across hosts: on stand-ins, and on a card with real NCCL."""

import json
import shutil

import pytest
from conftest import TEST_LIBRARIES

SUM = ("--quick", "--device", "cuda", "--case", "peer/all-reduce")


def start_job(twinbench, hosts, *arguments, out="shared"):
    """`hosts` has each one's own variables, or None if it never starts. Returns the exit codes."""
    common, processes = twinbench.env, {}
    for rank, (host, own) in enumerate(hosts.items()):
        place = {"RANK": str(rank), "WORLD_SIZE": str(len(hosts)), "TWINBENCH_CUDA_HOST": host}
        twinbench.env = {**common, **place, **(own or {})}
        if own is not None:
            options = ("--across-hosts", "--out", out, "--host", host)
            processes[host] = twinbench.start("run", *SUM, *options, *arguments)
    twinbench.env = common
    for host, process in processes.items():
        print(host, *process.communicate(timeout=200))
    return {host: process.returncode for host, process in processes.items()}


def findings_in(twinbench, folder="shared"):
    findings = json.loads(twinbench.command("compare", folder, "--json").stdout)["findings"]
    return {(one["host"], one["kind"], one["subject"]) for one in findings}


def host_pairs_in(twinbench, host):
    (file, *_) = sorted((twinbench.folder / "shared").glob(f"{host}-*.json"))
    pairs = json.loads(file.read_text())["twinbench"]["host_pairs"]
    return {pair["to"]: pair for pair in pairs if pair["from"] == host}


def fault(name):
    return {"TWINBENCH_NCCL_FAULT": name}


@pytest.fixture
def made_up_cards(twinbench):
    twinbench.use_stand_ins_for_cuda(1)
    yield twinbench
    shutil.rmtree(twinbench.folder / "nccl", ignore_errors=True)


def test_the_cards_of_a_host_add_up(made_up_cards):
    made_up_cards.env["TWINBENCH_CUDA_CARDS"] = "3"
    run = made_up_cards.run(*SUM)
    assert run.code == 0
    assert [pair["verdict"] for pair in run.results["cuda:1"]["pairs"]] == ["pass", "pass"]
    made_up_cards.env.update(fault("local"))
    run = made_up_cards.run(*SUM)
    assert run.code == 1
    assert {subject for *_, subject in findings_in(made_up_cards, run.out)} == {"host"}


def test_an_nccl_that_does_not_start_blames_no_card(made_up_cards):
    made_up_cards.env.update(TWINBENCH_CUDA_CARDS="2", **fault("dead"))
    run = made_up_cards.run(*SUM)
    assert run.code == 3 and "NCCL does not start" in run.stderr


def test_healthy_hosts_pass_in_pairs_and_all_at_once(made_up_cards):
    hosts = {"a": {}, "b": {"TWINBENCH_CUDA_CARDS": "2"}, "c": {}}
    # The second job finds the notices of the first.
    for _ in range(2):
        assert start_job(made_up_cards, hosts) == {"a": 0, "b": 0, "c": 0}
    pairs = host_pairs_in(made_up_cards, "a")
    assert {to: pair["cards"] for to, pair in pairs.items()} == {"b": 3, "c": 2, "": 4}
    assert {kind for _, kind, _ in findings_in(made_up_cards)} <= {"slow", "missing"}


@pytest.mark.parametrize(
    ("name", "kind"), [("wrong", "failed"), ("dead", "failed"), ("slow", "slow")]
)
def test_the_rounds_single_out_a_bad_host(made_up_cards, name, kind):
    codes = start_job(made_up_cards, {"a": {}, "b": fault(name), "c": {}})
    assert findings_in(made_up_cards) == {("b", kind, "host")}
    assert codes == ({"a": 3, "b": 1, "c": 3} if kind == "failed" else {"a": 0, "b": 0, "c": 0})


def test_a_host_that_never_joins_is_named_until_it_does(made_up_cards):
    codes = start_job(made_up_cards, {"a": {}, "b": {}, "rank 2": None}, "--timeout", "8s")
    assert codes == {"a": 3, "b": 3}
    assert findings_in(made_up_cards) == {("rank 2", "missing", "host")}
    assert host_pairs_in(made_up_cards, "a")["b"]["verdict"] == "pass"
    assert start_job(made_up_cards, {"a": {}, "b": {}, "c": {}}) == {"a": 0, "b": 0, "c": 0}
    assert "missing" not in {kind for _, kind, _ in findings_in(made_up_cards)}


def test_a_slow_host_does_not_answer_for_its_partners_wrong_word(made_up_cards):
    start_job(made_up_cards, {"a": {}, "b": fault("slow"), "c": fault("wrong"), "d": {}, "e": {}})
    findings = findings_in(made_up_cards)
    assert {host for host, kind, _ in findings if kind == "failed"} == {"c"}


def test_a_repaired_host_is_cleared_only_by_two_partners(made_up_cards):
    start_job(made_up_cards, {"a": {}, "b": fault("dead"), "c": {}})
    assert "on b: " in made_up_cards.command("compare", "shared").stdout.replace("\n", " ")
    start_job(made_up_cards, {"a": {}, "b": {}})
    assert ("b", "failed", "host") in findings_in(made_up_cards)
    start_job(made_up_cards, {"a": {}, "b": {}, "c": {}})
    assert "failed" not in {kind for _, kind, _ in findings_in(made_up_cards)}


def test_a_late_host_makes_no_other_silent(made_up_cards):
    start_job(made_up_cards, {"a": {}, "b": {}, "c": None}, "--timeout", "8s")
    start_job(made_up_cards, {"a": None, "b": None, "c": {}}, "--timeout", "8s")
    hosts = {host for host, *_ in findings_in(made_up_cards)}
    assert "rank 2" in hosts and hosts <= {"rank 2", "c"}


def test_a_host_that_is_killed_in_a_sum_leaves_its_partner_clear(made_up_cards):
    start_job(made_up_cards, {"a": {}, "b": fault("killed")}, "--timeout", "8s")
    findings = json.loads(made_up_cards.command("compare", "shared", "--json").stdout)["findings"]
    assert [one["host"] for one in findings if one["claim"] == "peer-links"] == ["b"]


def test_the_results_of_a_partner_are_missed(made_up_cards):
    start_job(made_up_cards, {"a": {}, "b": {}, "c": {}})
    rows = made_up_cards.command("export", "shared", "--format", "csv").stdout
    assert rows.count("peer/all-reduce with ") == 9
    for file in (made_up_cards.folder / "shared").glob("c-*.json"):
        file.unlink()
    assert ("c", "missing", "host") in findings_in(made_up_cards)


def test_two_hosts_cannot_tell_which_is_wrong(made_up_cards):
    assert start_job(made_up_cards, {"a": {}, "b": fault("wrong")}) == {"a": 1, "b": 1}
    assert findings_in(made_up_cards) == {("a", "failed", "pair"), ("b", "failed", "pair")}


@pytest.mark.parametrize(
    ("arguments", "variables", "words"),
    [
        (("peer", "--out", "x"), {}, "srun, mpirun or torchrun"),
        (("peer",), {"RANK": "0", "WORLD_SIZE": "2"}, "needs --out"),
        (("fill", "--out", "x"), {"RANK": "0", "WORLD_SIZE": "2"}, "add the workload peer"),
        (("peer", "--out", "x"), {"RANK": "2", "WORLD_SIZE": "2"}, "RANK"),
    ],
)
def test_what_cannot_span_hosts_is_refused(twinbench, arguments, variables, words):
    twinbench.env.update(variables)
    run = twinbench.command("run", "--across-hosts", *arguments)
    assert run.code == 2 and words in run.stderr


@pytest.mark.parametrize("spoiled", [False, True])
def test_two_ranks_of_real_nccl_share_a_card(twinbench, spoiled):
    if not any(device["backend"] == "cuda" for device in twinbench.devices()):
        pytest.skip("there is no NVIDIA card with CUDA")
    twinbench.env["NCCL_SOCKET_IFNAME"] = "lo"
    hosts = {host: {"NCCL_HOSTID": host} for host in "ab"}
    if spoiled:
        hosts["b"]["LD_PRELOAD"] = str(TEST_LIBRARIES / "libtwinbench_nccl_fault.so")
    codes = start_job(twinbench, hosts, "--timeout", "30s")
    pair = host_pairs_in(twinbench, "a")["b"]
    if "not installed" in pair["reason"]:
        pytest.skip(pair["reason"])
    assert codes == dict.fromkeys("ab", 1 if spoiled else 0)
    assert pair["verdict"] == ("unstable" if spoiled else "pass")
