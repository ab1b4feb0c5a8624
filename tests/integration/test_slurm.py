import json
import os
import re

import made_up
import pytest
from slurm_cluster import Cluster

from tools import BINARY, ROOT, call, wait_for

SCRIPTS = ROOT / "contrib" / "slurm"

# The nodes share this machine, so what sets them apart lies in this stand-in for the binary.
BY_NODE = f"""#!/bin/sh
case "$1 $SLURMD_NODENAME" in
  "run silent") exit 0 ;;
  "run good") unset OPENCL_LAYERS ;;
esac
exec '{BINARY}' "$@"
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, start_server):
    if call("unshare", "--net", "--pid", "--mount-proc", "--fork", "true", expect=None).returncode:
        pytest.skip("Slurm runs in namespaces of its own, which takes root")
    return Cluster(tmp_path_factory.mktemp("slurm"), start_server)


@pytest.fixture
def env(twinbench, tmp_path):
    twinbench.inject("flip-always")
    program = tmp_path / "twinbench"
    program.write_text(BY_NODE)
    program.chmod(0o755)
    return {
        **twinbench.env,
        "POCL_DEVICES": "pthread",
        "TWINBENCH": str(program),
        "TWINBENCH_OUT": str(tmp_path),
        "TWINBENCH_HEALTH_OUT": str(tmp_path / "health"),
        "TWINBENCH_HEALTH_DEVICE": "cpu",
        "TWINBENCH_HEALTH_SIZE": "16MiB",
        "TWINBENCH_HEALTH_SECONDS": "250",
    }


def script(file, text):
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return str(file)


@pytest.fixture
def replay(tmp_path):
    def replay(*runs, first=":"):
        """A program whose every `run` does `first`, and leaves the next list of results."""
        for index, results in enumerate(runs):
            later = [made_up.on_night(result, index + 1) for result in results]
            made_up.write(tmp_path / f"stored-{index}", *later)
        return script(
            tmp_path / "replay",
            f"""[ $1 = run ] || exec '{BINARY}' "$@"
            {first}
            while [ $1 != --out ]; do shift; done
            mkdir -p "$2"
            for stored in '{tmp_path}'/stored-*; do mv "$stored" "$2"; break; done
            exit 0""",
        )

    return replay


def h100s(*speeds, only=""):
    """Cards of the node `good`, with these shares of the reference's speed in `only`'s cases."""
    (file,) = (ROOT / "results" / "reference" / "h100").glob("*-cuda-*.json")
    cards = []
    for index, speed in enumerate(speeds):
        card = json.loads(file.read_text())["twinbench"] | {"mode": "together"}
        uuid = f"GPU-{index}"
        card["device"].update(host="good", id=f"cuda:{index}", uuid=uuid, hardware=uuid, pci=None)
        for case in card["cases"]:
            if case["rate"] and case["name"].startswith(only):
                case["rate"] *= speed
                case["seconds"] = [seconds / speed for seconds in case["seconds"]]
        cards.append(card)
    return cards


def batch(cluster, env, nodes, expect, work=("--case", "fill/ones/750x56x56", "--quick")):
    log = os.path.join(env["TWINBENCH_OUT"], "job.log")
    options = ["--wait", f"--nodelist={nodes}", f"--output={log}"]
    cluster.call("sbatch", *options, SCRIPTS / "twinbench.sbatch", *work, env=env, expect=expect)
    with open(log) as output:
        return " ".join(output.read().split())


@pytest.fixture
def health_check(cluster, env):
    def health_check(node, **settings):
        """What the check said, and why the node is now drained, if it is."""
        own = {**env, "SLURMD_NODENAME": node, **settings}
        said = cluster.call(SCRIPTS / "twinbench-healthcheck", env=own, expect=None).stdout
        if not cluster.state(node).startswith("drain"):
            return said, None
        reason = cluster.state(node, "%E")
        cluster.call("scontrol", "update", f"NodeName={node}", "State=RESUME")
        return said, reason

    return health_check


def test_the_batch_script_names_the_bad_node_and_the_silent_one(cluster, env, tmp_path):
    summary = batch(cluster, env, "good,bad,silent", expect=1)
    assert "FAIL: bad opencl:0 failed with wrong answers. silent never reported." in summary
    assert "1 of 2 devices passed" in summary
    assert "silent never reported" in next(tmp_path.glob("job-*/fleet.html")).read_text()


def test_the_batch_script_passes_a_healthy_node(cluster, env):
    summary = batch(cluster, env, "good", expect=0)
    assert "PASS" in summary and "FAIL" not in summary


def in_allocation(cluster, env, minutes, *work, expect=0):
    options = ["--nodelist=good", f"--time={minutes}"]
    command = ["salloc", *options, SCRIPTS / "twinbench.sbatch", *work]
    return cluster.call(*command, env=env, expect=expect).stdout


def seconds_waited(said):
    return int(re.search(r"Waiting up to (\d+) s", said)[1])


def test_a_soak_of_eight_hours_is_given_its_time(cluster, env, replay, tmp_path):
    note_limit = f"squeue -h -j $SLURM_JOB_ID -o %l >'{tmp_path}/limit'"
    env["TWINBENCH"] = replay([made_up.run("good")], first=note_limit)
    assert seconds_waited(batch(cluster, env, "good", 0, ["--duration", "8h"])) == 8.5 * 3600
    assert (tmp_path / "limit").read_text().strip() in ("UNLIMITED", "365-00:00:00")


@pytest.mark.parametrize(
    ("minutes", "work", "least", "most"),
    [
        (10, ["--duration=1h30min"], 7200, 7200),
        (10, ["--duration", "0.5D"], 45000, 45000),
        (70, ["--duration", "3600"], 4000, 4110),
        (60, [], 1800, 1800),
        (2, ["--quick"], 30, 61),
    ],
)
def test_the_wait_follows_the_duration_and_ends_before_the_job(
    cluster, env, replay, minutes, work, least, most
):
    env["TWINBENCH"] = replay([made_up.run("good")])
    assert least <= seconds_waited(in_allocation(cluster, env, minutes, *work)) <= most


def test_a_soak_that_would_be_cut_off_is_refused_at_once(cluster, env, tmp_path):
    short = env | {"TWINBENCH_TIME_LIMIT": "30m"}
    said = in_allocation(cluster, short, 600, "--duration=8h", expect=2)
    assert "TWINBENCH_TIME_LIMIT would cut off" in said

    # Slurm lets only an administrator raise a job's limit.
    script(tmp_path / "scontrol", '[ $1 != update ] && exec /usr/bin/scontrol "$@"')
    env["PATH"] = f"{tmp_path}:{env['PATH']}"
    assert "--time=520" in in_allocation(cluster, env, 60, "--duration=8h", expect=2)
    assert not list(tmp_path.glob("job-*"))


def test_the_health_check_leaves_a_healthy_node(health_check, tmp_path):
    assert health_check("good") == ("twinbench-healthcheck: good: healthy\n", None)
    assert not list((tmp_path / "health").iterdir())


def test_the_health_check_drains_a_bad_node_but_not_while_it_is_busy(cluster, health_check):
    submit = ["sbatch", "--parsable", "--nodelist=bad", "--output=/dev/null", "--wrap=sleep 200"]
    job = cluster.call(*submit).stdout.strip()
    wait_for("the job", lambda: cluster.state("bad") == "allocated")
    said, reason = health_check("bad")
    assert "busy" in said and reason is None

    cluster.call("scancel", job)
    wait_for("the job's end", lambda: cluster.state("bad") == "idle")
    assert "wrong answers" in health_check("bad")[1]


def test_the_health_check_drains_a_node_that_lost_its_card(health_check):
    assert "missing" in health_check("good", TWINBENCH_EXPECT_GPUS="1")[1]


def test_the_health_check_drains_an_unhealthy_card_unless_its_sign_is_allowed(
    health_check, tmp_path
):
    card = {**made_up.run("good"), "telemetry": {"remap_pending": True}}
    stored = made_up.write(tmp_path / "stored", card)
    program = tmp_path / "with-sensors"
    program.write_text(
        f"#!/bin/sh\n[ $1 = run ] || exec '{BINARY}' \"$@\"\n"
        f"for last; do :; done\ncp -r '{stored}' \"$last\"\n"
    )
    program.chmod(0o755)
    assert "unhealthy (remap-pending)" in health_check("good", TWINBENCH=str(program))[1]
    said, reason = health_check(
        "good", TWINBENCH=str(program), TWINBENCH_HEALTH_ALLOW="link remap-pending"
    )
    assert "healthy, and the sign remap-pending is let pass" in said and reason is None


@pytest.mark.parametrize(
    "ending", ["exit 130", """echo '"reason": "busy"' >"$last/other-card.json"; exit 3"""]
)
def test_a_lost_card_drains_though_the_rest_are_slow_or_busy(health_check, tmp_path, ending):
    program = tmp_path / "ends-otherwise"
    program.write_text(f"#!/bin/sh\n'{BINARY}' \"$@\"\nfor last; do :; done\n{ending}\n")
    program.chmod(0o755)
    assert "missing" in health_check("good", TWINBENCH_EXPECT_GPUS="1", TWINBENCH=str(program))[1]


@pytest.mark.parametrize(
    ("runs", "only", "drained"),
    [
        ([(1, 1, 0.6), (1, 1, 0.6)], "", True),
        ([(0.6,), (0.6,)], "", True),
        ([(1, 1, 0.6), (1, 1, 1)], "", False),
        ([(1, 1, 0.89), (1, 1, 0.89)], "", False),
        ([(1, 1, 0.6), (1, 1, 0.6)], "link/", False),
    ],
)
def test_the_health_check_drains_a_card_that_stays_slow(health_check, replay, runs, only, drained):
    program = replay(*(h100s(*speeds, only=only) for speeds in runs))
    said, reason = health_check("good", TWINBENCH=program)
    assert "a card is slow" in reason if drained else reason is None and "healthy" in said


def test_a_loss_of_speed_that_is_meant_drains_no_node(health_check, replay):
    (card,) = h100s(0.7)
    for case in card["cases"]:
        case["telemetry"].update(power_limit_w=300, default_power_limit_w=700)
    assert health_check("good", TWINBENCH=replay([card]))[1] is None
    said, reason = health_check("good", TWINBENCH=replay(h100s(0.6)), TWINBENCH_HEALTH_ALLOW="slow")
    assert "a loss of speed is let pass" in said and reason is None


def test_the_health_check_drains_a_card_that_is_less_than_its_name(health_check, replay):
    (card,) = h100s(1)
    card["device"]["memory_bytes"] //= 2
    assert "less than its name" in health_check("good", TWINBENCH=replay([card]))[1]


REASON = "ticket 7: $(fan) [rack 2] State=IDLE"


def take_out(cluster, state):
    cluster.call("scontrol", "update", "NodeName=good", f"State={state}", f"Reason={REASON}")


def test_a_drained_node_is_not_tested_and_keeps_its_reason(cluster, health_check, tmp_path):
    take_out(cluster, "DRAIN")
    program = script(tmp_path / "unused", f"touch '{tmp_path}/ran'; exec '{BINARY}' \"$@\"")
    assert health_check("good", TWINBENCH=program, TWINBENCH_EXPECT_GPUS="1")[1] == REASON
    assert not (tmp_path / "ran").exists()


def test_a_node_that_is_drained_during_the_check_keeps_its_reason(health_check, replay, tmp_path):
    drain = f"scontrol update NodeName=good State=DRAIN Reason='{REASON}'"
    program = replay([made_up.failed(made_up.run("good"))], first=drain)
    said, reason = health_check("good", TWINBENCH=program)
    assert reason == REASON and "wrong answers" in said
    assert list((tmp_path / "health").glob("*/quick"))


def test_a_node_that_is_down_is_only_read_and_keeps_its_reason(cluster, health_check):
    # A resumed node registers again, which would bring it up.
    wait_for("the node's answer", lambda: cluster.state("good") == "idle")
    take_out(cluster, "DOWN")
    assert "down or in maintenance" in health_check("good")[0]
    reason = health_check("good", TWINBENCH_EXPECT_GPUS="1")[1]
    assert reason.startswith(f"{REASON}; twinbench: a GPU or its driver is missing")


@pytest.mark.parametrize(
    ("line", "drained"),
    [
        ("", True),
        ("#TWINBENCH_HEALTH_ALLOW=remap-pending", True),
        ("TWINBENCH_HEALTH_ALLOW=link remap-pending", False),
        ("  TWINBENCH_HEALTH_ALLOW = link \\\n remap-pending\r", False),
        ('export TWINBENCH_HEALTH_ALLOW="link remap-pending"  # for now', False),
        ("TWINBENCH_HEALTH_ALLOW='remap-pending'", False),
        ("TWINBENCH_HEALTH_ALLOW=link # not remap-pending", True),
    ],
)
def test_the_settings_may_be_written_for_systemd_or_a_shell(
    cluster, health_check, replay, tmp_path, line, drained
):
    cluster.settings.write_text(
        f"""; the unit's own
        TWINBENCH_RUN_OPTIONS=--quick --expect-gpus 8
        TWINBENCH_METRICS=/srv/rack (2)/$(touch {tmp_path}/ran)/$UNSET.prom
        TWINBENCH_HEALTH_SECONDS=50s
        {line}"""
    )
    program = replay([{**made_up.run("good"), "telemetry": {"remap_pending": True}}])
    try:
        said, reason = health_check("good", TWINBENCH=program)
    finally:
        cluster.settings.unlink()
    assert "(remap-pending)" in reason if drained else reason is None and "healthy" in said
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("trouble", "node", "words"),
    [
        ("export TWINBENCH_NCCL_FAULT=wrong", "bad", "It has trouble with good and silent"),
        ("exit 0", "silent", "It is missing from the sums across hosts"),
    ],
)
def test_rounds_across_hosts_name_a_node(cluster, twinbench, tmp_path, trouble, node, words):
    twinbench.use_stand_ins_for_cuda(1)
    program = script(
        tmp_path / "by-node",
        f"""export TWINBENCH_CUDA_HOST=$SLURMD_NODENAME
        if [ "$1 $SLURMD_NODENAME" = "run {node}" ]; then {trouble}; fi
        exec '{BINARY}' "$@"
        """,
    )
    env = {**twinbench.env, "TWINBENCH": program, "TWINBENCH_OUT": str(tmp_path)}
    work = ("peer", "--quick", "--device=cuda", "--across-hosts", "--timeout=10s")
    assert words in batch(cluster, env, "good,bad,silent", 1, work)
    (folder,) = tmp_path.glob("job-*")
    findings = json.loads(twinbench.command("compare", folder, "--json").stdout)["findings"]
    assert {finding["host"] for finding in findings} == {node}
