"""Every OpenCL kernel, at a small size, under Oclgrind's checks."""

import shutil
import subprocess

import pytest
from conftest import BINARY

# Few runs, since each also simulates the ceilings' kernels.
RUNS = {
    "first": (
        *("--shape", "3x57", "--size", "70001", "--cities", "5"),
        *("--columns", "9", "--strength", "3"),
        *("--repetitions", "2"),  # only a second one reaches the fill's digest
    ),
    "second": (
        *("--pattern", "math", "--shape", "131072"),  # all 16 functions
        *("--tsplib", "ten.tsp"),  # the fewest orders that reach the unrolled blocks
        *("--table", "table.csv", "--strength", "2", "--data", "day"),
    ),
    # Without arithmetic/generated, which finds Oclgrind's own convert_int_rtn wrong.
    "loads": (
        *("memory", "--size", "128KiB", "arithmetic", "--rounds", "1"),
        *(f"--case=memory/{name}" for name in ("march", "read", "scattered", "caches")),
        *(
            f"--case=arithmetic/{name}"
            for name in ("f32", "f64", "i32", "special", "shared", "atomic")
        ),
    ),
    # Alone: after another case's buffers are freed, Oclgrind calls its operands uninitialised.
    "matrix": ("matrix", "--type", "f32", "--order", "128"),
    "link": ("link",),
    "plain": ("--data", "plain.txt"),
    # Each work-item gets over 32 lines at once, and Oclgrind takes a shift by 32 as one by 0.
    "wide": ("--data", "wide.txt", "--header", "no", "--odd-rows", "keep", "--skip-rows", "0"),
}


@pytest.mark.parametrize("options", RUNS.values(), ids=RUNS)
def test_kernels_are_clean(twinbench, options):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    folder = twinbench.folder
    (folder / "day").mkdir()
    (folder / "day" / "a.txt").write_text("".join(f"{n},-{n}.25,x,1e{n % 9}\n" for n in range(99)))
    (folder / "wide.txt").write_text("1" + "," * 130 + "1\n" + '9,-9.5e18,"1,234"\n' * 70)
    rows = "".join(f"{n},-{n % 97}.25\n" for n in range(3200))
    (folder / "plain.txt").write_text(f"{rows}1e2,5\n")  # a task of plain rows, and one that is not
    (folder / "table.csv").write_text("0,0,1,1\n0,1,0,1\n1,0,0,0\n1,1,1,1\n0,1,2,0\n")
    places = "".join(f"{n} {n * n % 17} {n * 5 % 13}\n" for n in range(1, 11))
    (folder / "ten.tsp").write_text(
        f"TYPE: TSP\nDIMENSION: 10\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{places}"
    )
    memory = 1 << 19 if options == ("link",) else 8 << 20  # the copies are a share of it
    checks = ["--data-races", "--uninitialized", "--check-api", "--global-mem-size", str(memory)]
    if options == RUNS["wide"]:  # it calls this kernel's sums uninitialised in some runs only
        checks.remove("--uninitialized")
    arguments = ["run", *options, "--device", "opencl", "--max-time", "10m"]
    if "--repetitions" not in options:
        arguments += ["--repetitions", "1"]
    run = subprocess.run(
        ["oclgrind", *checks, BINARY, *arguments],
        cwd=folder,
        env={**twinbench.env, "TWINBENCH_CACHE": "off"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stdout
    assert "Oclgrind Simulator" in run.stdout
    assert [
        line for line in run.stderr.splitlines() if not line.startswith(("Results", "opencl:"))
    ] == []
