"""The Helm chart on a real API server, scheduler and Job controller."""

import json

import pytest
from cluster import CHART, Cluster
from image import RULES

from tools import call, wait_for

OURS = {"key": "twinbench/rejected", "effect": "NoSchedule"}
ANOTHERS = {"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, start_server, image, open_folder):
    return Cluster(tmp_path_factory.mktemp("cluster"), start_server, image, open_folder)


def install(cluster, namespace, expect=0, **values):
    return cluster.helm(
        *("upgrade", "--install", "twinbench", CHART, "--namespace", namespace, "--values=-"),
        input=json.dumps({"duration": "1s", "rules": RULES, **values}),
        expect=expect,
    )


def marks(cluster, name):
    """The node's condition, or None, and its taints."""
    node = cluster.get("node", name)
    conditions = {condition["type"]: condition for condition in node["status"]["conditions"]}
    assert conditions["Ready"]["status"] == "True"
    return conditions.get("TwinbenchRejected"), node["spec"].get("taints", [])


def test_lint_passes_with_every_part_on():
    values = "nodes={a},gpus=8,taint=true,retestSchedule=@daily,resultsClaim=results"
    assert "[WARNING]" not in call("helm", "lint", "--strict", CHART, "--set", values).stdout


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({}, "no node is chosen"),
        ({"nodeSelector": {"pool": "none"}}, "no node is chosen"),
        ({"nodes": ["nowhere"]}, "node nowhere is not there"),
        ({"nodes": ["a"], "gpus": 1, "duration": "soon"}, "duration"),
        ({"nodes": ["a"], "gpus": 1, "taints": True}, "taints"),
    ],
)
def test_bad_values_are_named(cluster, values, named):
    assert named in install(cluster, "default", expect=1, **values).stderr


def test_a_fault_marks_its_node_and_only_a_healthy_run_clears_it(cluster, image):
    cluster.add_namespace("marks")
    bad, other = "gpu-1.example", "gpu-2.example"
    for node in [bad, other]:
        cluster.add_node(node, labels={"pool": "marks"}, taints=[ANOTHERS])
    install(cluster, "marks", nodeSelector={"pool": "marks"}, taint=True)

    pod = cluster.waiting_pod("marks", node=bad)
    log = cluster.run_pod(pod, image.as_a_card("flip-always"), expect=1).stdout.splitlines()
    condition, taints = marks(cluster, bad)
    assert (condition["status"], taints) == ("True", [ANOTHERS, OURS])
    assert "opencl:0" in condition["message"]
    assert json.loads(log[0])["twinbench"]["device"]["host"] == bad
    assert log[-1].startswith(f"{bad}: reject: ")
    assert marks(cluster, other) == (None, [ANOTHERS])

    cluster.run_pod(cluster.waiting_pod("marks", node=other), root=image.bare_root, expect=3)
    assert marks(cluster, other) == (None, [ANOTHERS])
    verdicts = cluster.run_pod(cluster.waiting_pod("marks", "verdicts"), expect=1).stdout
    assert f"{bad}: reject: " in verdicts
    assert f"{other}: undecided: " in verdicts

    install(cluster, "marks", nodes=[bad], taint=True)
    before = cluster.get("node", bad)
    cluster.run_pod(cluster.waiting_pod("marks", node=bad), root=image.bare_root, expect=3)
    assert cluster.get("node", bad) == before
    cluster.run_pod(cluster.waiting_pod("marks", "verdicts"), expect=3)

    install(cluster, "marks", nodes=[bad], taint=True)
    cluster.run_pod(cluster.waiting_pod("marks", node=bad), image.as_a_card())
    condition, taints = marks(cluster, bad)
    assert (condition["status"], taints) == ("False", [ANOTHERS])
    assert f"{bad}: accept: " in cluster.run_pod(cluster.waiting_pod("marks", "verdicts")).stdout


def test_a_shared_volume_gets_the_results_and_no_taint_is_set_unasked(cluster, image, open_folder):
    cluster.add_namespace("shared")
    cluster.add_node("shared-1")
    claim = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
    cluster.create(
        "PersistentVolume",
        {"name": "results"},
        spec={
            "accessModes": claim["accessModes"],
            "capacity": {"storage": "1Gi"},
            "hostPath": {"path": "/unused"},
        },
    )
    bound = {"pv.kubernetes.io/bind-completed": "yes"}
    cluster.create(
        "PersistentVolumeClaim",
        {"name": "results", "namespace": "shared", "annotations": bound},
        spec={**claim, "volumeName": "results"},
    )
    claims = {"results": open_folder()}
    install(cluster, "shared", nodes=["shared-1"], resultsClaim="results")

    pod = cluster.waiting_pod("shared", node="shared-1")
    log = cluster.run_pod(pod, image.as_a_card("drop"), claims, expect=1).stdout
    assert len(log.splitlines()) == 1
    condition, taints = marks(cluster, "shared-1")
    assert (condition["status"], taints) == ("True", [])
    done = cluster.run_pod(cluster.waiting_pod("shared", "verdicts"), claims=claims, expect=1)
    assert "REJECT" in done.stdout
    assert list(claims["results"].glob("*/shared-1/*.json"))
    assert list(claims["results"].glob("*/accept.html"))


def test_a_node_that_never_ran_is_undecided(cluster):
    cluster.add_namespace("late")
    cluster.add_node("late-1")
    install(cluster, "late", nodes=["late-1"], gpus=2)
    cluster.waiting_pod("late", node="late-1", placed=False)
    pod = cluster.waiting_pod("late", "verdicts")
    verdict = cluster.run_pod(pod, {"DEADLINE_SECONDS": "1"}, expect=3).stdout
    assert verdict.startswith("late-1: undecided: its pod is Pending")
    assert "Insufficient nvidia.com/gpu" in verdict


def test_a_retest_waits_for_free_cards_and_gives_them_up(cluster):
    cluster.add_namespace("retest")
    cluster.add_node("busy-1", labels={"pool": "busy"})
    cluster.create("ServiceAccount", {"name": "default"})
    work = {
        "nodeSelector": {"pool": "busy"},
        "containers": [
            {"name": "work", "image": "work", "resources": {"limits": {"nvidia.com/gpu": 1}}}
        ],
    }
    cluster.create("Pod", {"name": "first"}, spec=work)
    install(cluster, "retest", nodes=["busy-1"], testNow=False, retestSchedule="* * * * *")
    cluster.waiting_pod("retest", node="busy-1", placed=False)
    assert "deletionTimestamp" not in cluster.get("pod", "first")["metadata"]

    cluster.kubectl("delete", "pod", "first", "--force")
    name = cluster.waiting_pod("retest", node="busy-1")["metadata"]["name"]
    cluster.create("Pod", {"name": "second"}, spec=work)
    wait_for(
        "the retest's eviction",
        lambda: "deletionTimestamp" in cluster.get("pod", name, "-n", "retest")["metadata"],
    )


def test_the_account_can_set_its_own_marks_and_no_more(cluster):
    cluster.add_namespace("role")
    for node in ["own", "chosen", "unchosen"]:
        cluster.add_node(node, taints=[ANOTHERS])
    install(cluster, "role", nodes=["own", "chosen"], taint=True)
    token = cluster.token_of(cluster.waiting_pod("role", node="own"))

    def refusal(node, change):
        """Empty if the change is allowed."""
        path = f"/api/v1/nodes/{node}" + ("/status" if "status" in change else "")
        done = call(
            *("curl", "--silent", "--fail-with-body", "--noproxy", "*", "--request", "PATCH"),
            *("--cacert", cluster.certificate, "--data-binary", json.dumps(change)),
            *("--header", f"Authorization: Bearer {token}"),
            *("--header", "Content-Type: application/strategic-merge-patch+json"),
            f"https://127.0.0.1:{cluster.port}{path}?dryRun=All",
            expect=None,
        )
        return json.loads(done.stdout)["message"] if done.returncode else ""

    def condition(kind):
        return {"status": {"conditions": [{"type": kind, "status": "False"}]}}

    mark = condition("TwinbenchRejected")
    assert "only its pod's own node" in wait_for("the policy", lambda: refusal("chosen", mark))
    assert "cannot patch" in refusal("unchosen", mark)
    assert refusal("own", mark) == ""
    assert refusal("own", {"spec": {"taints": [ANOTHERS, OURS]}}) == ""
    assert "only the taint" in refusal("own", {"spec": {"taints": [OURS]}})
    assert "only the condition" in refusal("own", condition("Ready"))
    assert "node's spec" in refusal("own", {"spec": {"unschedulable": True}})
    assert "node's metadata" in refusal("own", {"metadata": {"labels": {"pool": "other"}}})
    assert "node's status" in refusal("own", {"status": {"capacity": {"nvidia.com/gpu": "9"}}})
    for verb, kind in [("list", "nodes"), ("delete", "node/own"), ("list", "pods")]:
        asked = ("auth", "can-i", verb, kind, "-n", "role", f"--token={token}")
        assert cluster.kubectl(*asked, expect=1).stdout == "no\n"
