"""One lane of one multiprocessor is wrong, and a quick run names it."""

import os
import shlex

import pytest

# The instruction, the bit of its result, and one in how many of the lane's results is wrong.
SAMPLE = [("fma.rn.f32", 0, 1e7), ("mma", 31, 1)]
WHOLE = [
    *(("fma.rn.f32", bit, 1e7) for bit in (31, 27, 0)),
    *(("fma.rn.f64", bit, 1e7) for bit in (63, 58, 0)),
    # A quick run gives a lane 2 x 10^7 of each function, so it misses one in 10^7 now and then.
    *((instruction, 0, 2e6) for instruction in ("ex2", "rsqrt")),
    ("mma", 0, 1e7),
    *((instruction, 31, 1) for instruction in ("fma.rn.f32", "rsqrt", "mma")),
]
UNITS = {
    "fma.rn.f32": ("arithmetic/f32", "f32 multiply-add"),
    "fma.rn.f64": ("arithmetic/f64", "f64 multiply-add"),
    "ex2": ("arithmetic/special", "ex2"),
    "rsqrt": ("arithmetic/special", "rsqrt"),
    "mma": ("arithmetic/tensor", "tensor cores"),
}

# Faults that only some values bring out: the instruction, the bit, the values that do, and whose
# those are: the result's (0), or an operand's. They are a band of the 31 bits below the highest, or
# one in so many by their bits.
LARGE, TINY, SUBNORMAL = (0x60000000, 0x7F7FFFFF), (0x00800000, 0x10000000), (1, 0x007FFFFF)
CHOOSY_SAMPLE = [
    ("fma.rn.f32", 0, SUBNORMAL, 0),
    ("rem.u64", 0, 1000, 0),
    ("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16", 0, LARGE, 0),
]
NOW_AND_THEN = """
add.rz.f32 min.f32 selp.f32 cvt.rzi.s32.f32 cvt.rni.f32.f32 cvt.f64.f32 cvt.rn.f16x2.f32
cvt.rn.satfinite.e4m3x2 lg2.approx sin.approx add.rn.f64 cvt.rn.f32.f64 fma.rn.f16x2 max.f16x2
tanh.approx.f16x2 fma.rn.bf16x2 mul.rn.bf16x2 mul.hi.u32 div.s32 rem.u32 max.s32 dp4a prmt.b32
brev.b32 shf.l cvt.rn.f32.s32 mul.hi.u64 div.u64 shfl.sync.bfly vote.sync.ballot redux.sync.add
ld.shared.u16 atom.global.add.f32 mma.sync.aligned.m8n8k4 ldmatrix wgmma.mma_async
"""
ALWAYS = "tanh.approx.f32 popc.b32 clz.b64 cvt.f32.bf16 mma.sync.aligned.m16n8k4"
CHOOSY = [
    *CHOOSY_SAMPLE,
    *(
        (name, 0, band, 0)
        for name in ("fma.rn.f32", "fma.rn.f64", "mul.rn.f32")
        for band in (LARGE, TINY)
    ),
    *((name, 0, LARGE, 0) for name in ("div.rn.f32", "div.rn.f64", "rcp.", "cvt.rn.bf16", "mma.")),
    *((name, 0, TINY, 0) for name in ("cvt.rn.f16.f32", "mma.")),
    *((name, 0, TINY, 1) for name in ("rsqrt.approx.f32", "sqrt.rn.f32")),
    *((name, 0, SUBNORMAL, 1) for name in ("mul.rn.f32", "lg2.approx.f32", "cvt.rn.bf16x2")),
    *((name, 1, 100, 0) for name in NOW_AND_THEN.split()),
    *((name, 3, 100_000, 0) for name in ("add.rn.f32", "ex2.approx", "mad.lo.s32")),
    *((name, 3, 1_000_000, 1) for name in ("fma.rn.f32", "fma.rn.f64", "mul.hi.u32")),
    *((name, 0, 1, 0) for name in ALWAYS.split()),
]
GENERATED = ("--quick", "--case=arithmetic/generated")


def assert_named(cases, instruction, multiprocessor):
    name, unit = UNITS[instruction]
    finding = cases[name]["findings"][0]
    assert finding["kind"] == "arithmetic"
    assert finding["multiprocessors"] == [multiprocessor]
    assert f"multiprocessor {multiprocessor}" in finding["message"]
    assert all(unit in named for named in finding["units"])
    assert cases["memory/march"]["verdict"] == "pass"


def test_on_a_processor(twinbench):
    twinbench.inject("bad-lane")
    twinbench.env["TWINBENCH_CACHE"] = "off"
    names = ("arithmetic/f32", "arithmetic/f64", "arithmetic/i32", "memory/march")
    run = twinbench.run("--quick", "--repetitions", 1, *(f"--case={name}" for name in names))
    assert run.code == 1
    assert_named(run.cases("opencl:0"), "fma.rn.f32", 3)
    assert_named(run.cases("opencl:0"), "fma.rn.f64", 3)
    assert run.cases("opencl:0")["arithmetic/i32"]["verdict"] == "pass"
    assert run.results["opencl:1"]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("instruction", "bit", "one_in"), WHOLE if os.environ.get("TWINBENCH_ALL_LANES") else SAMPLE
)
def test_on_a_card(twinbench, instruction, bit, one_in):
    card = twinbench.inject_on_card("bad-lane", level=one_in)
    if card["compute_units"] <= 57:
        pytest.skip("the card has no multiprocessor 57")
    twinbench.env.update(
        TWINBENCH_CACHE="off", TWINBENCH_FAULT_INSTRUCTION=instruction, TWINBENCH_FAULT_BIT=str(bit)
    )
    run = twinbench.run("--quick", "--device", card["id"])
    assert run.code == 1
    assert_named(run.cases(card["id"]), instruction, 57)


@pytest.mark.parametrize(
    ("instruction", "unit", "operands"),
    [("fma.rn.f32", "the f32 arithmetic", 3), ("cvt.rn.f16.f32", "the conversions of f32", 1)],
)
def test_a_choosy_fault_is_shrunk_to_its_instruction(twinbench, instruction, unit, operands):
    twinbench.inject("bad-lane")
    twinbench.env.update(TWINBENCH_CACHE="off", TWINBENCH_FAULT_INSTRUCTION=instruction)
    run = twinbench.run(*GENERATED)
    assert (run.code, run.results["opencl:1"]["verdict"]) == (1, "pass")
    finding = run.cases("opencl:0")["arithmetic/generated"]["findings"][0]
    assert (finding["kind"], finding["units"]) == ("arithmetic", [unit])
    assert (finding["instruction"], finding["multiprocessors"]) == (instruction, [1])
    assert (finding["lane"], len(finding["operands"])) == (5, operands)
    assert int(finding["operands"][0], 16) % 16 == 3
    assert int(finding["expected"], 16) ^ int(finding["got"], 16) == 1
    assert finding["got"] in run.stdout

    again = twinbench.run(*shlex.split(finding["reproduce"])[2:])
    repeated = again.cases("opencl:0")["arithmetic/generated"]["findings"][0]
    assert repeated["operands"] == finding["operands"]


def test_a_fault_that_only_a_variant_meets_is_shrunk_too(twinbench):
    twinbench.inject("bad-lane")
    twinbench.env.update(
        TWINBENCH_CACHE="off",
        TWINBENCH_FAULT_INSTRUCTION="mul.hi.u32",
        TWINBENCH_FAULT_WHERE="group_id() % 3 == 1 && (a >> 4) % 61 == 7",
    )
    # Each meets such an operand once or twice, and half of those are variants.
    named = []
    for program in range(8):
        run = twinbench.run(*GENERATED, "--device", "opencl:0", "--program", f"{program:016x}")
        findings = run.cases("opencl:0")["arithmetic/generated"].get("findings", [])
        named += [finding.get("instruction") for finding in findings[:1]]
    assert len(named) >= 3 and set(named) == {"mul.hi.u32"}


def test_the_host_overrules_a_wrong_majority(twinbench):
    twinbench.inject("bad-lane")
    twinbench.env.update(
        TWINBENCH_CACHE="off",
        TWINBENCH_FAULT_INSTRUCTION="add.s32",
        TWINBENCH_FAULT_WHERE="group_id() % 3 != 1 && item_id() == 5",
    )
    run = twinbench.run(*GENERATED, "--device", "opencl:0")
    finding = run.cases("opencl:0")["arithmetic/generated"]["findings"][0]
    assert (finding["instruction"], finding["multiprocessors"]) == ("add.s32", [0])
    assert int(finding["expected"], 16) == sum(int(x, 16) for x in finding["operands"]) % 2**32


def test_a_result_that_is_wrong_everywhere_is_not_held_against_the_device(twinbench):
    twinbench.inject("bad-lane")
    twinbench.env.update(
        TWINBENCH_CACHE="off", TWINBENCH_FAULT_INSTRUCTION="rem.u32", TWINBENCH_FAULT_WHERE="1"
    )
    run = twinbench.run(*GENERATED, "--device", "opencl:0")
    finding = run.cases("opencl:0")["arithmetic/generated"]["findings"][0]
    assert (run.code, finding["kind"], finding["instruction"]) == (1, "nonconforming", "rem.u32")
    a, b = (int(operand, 16) for operand in finding["operands"])
    assert int(finding["expected"], 16) == a % b
    assert '"subject": "driver"' in twinbench.command("accept", run.out, "--json").stdout


@pytest.mark.parametrize(
    ("instruction", "bit", "values", "operand"),
    CHOOSY if os.environ.get("TWINBENCH_ALL_LANES") else CHOOSY_SAMPLE,
    ids=str,
)
def test_a_choosy_fault_on_a_card(twinbench, instruction, bit, values, operand):
    (least, most), one_in = ((0, 0x7FFFFFFF), values) if isinstance(values, int) else (values, 1)
    card = twinbench.inject_on_card("bad-lane", level=one_in)
    if card["compute_units"] <= 57:
        pytest.skip("the card has no multiprocessor 57")
    settings = {"INSTRUCTION": instruction, "BIT": bit, "OPERAND": operand}
    settings |= {"BY": "value", "LEAST": least, "MOST": most}
    twinbench.env.update({f"TWINBENCH_FAULT_{key}": str(value) for key, value in settings.items()})
    twinbench.env["TWINBENCH_CACHE"] = "off"
    # The rarest may take a soak. The first is the part of --quick that finds most of them.
    efforts = [GENERATED, *([("--quick",), ("--duration", "1m")] if one_in >= 100_000 else [])]
    for effort in efforts:
        run = twinbench.run(*effort, "--device", card["id"])
        if run.code != 0:
            break
    assert run.code == 1
    failed = next(case for case in run.cases(card["id"]).values() if case["failed_iterations"])
    finding = failed["findings"][0]
    print("found by", effort, failed["name"], finding.get("instruction"))
    assert (finding["kind"], finding["multiprocessors"]) == ("arithmetic", [57])
    if one_in < 100_000:
        # A comparison's result is read through a selp.
        names = (instruction, "setp") if instruction.startswith("selp") else instruction
        assert finding["instruction"].startswith(names)
