"""Runs the built binary as a user would. $TWINBENCH names it."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TWINBENCH", ROOT / "build" / "twinbench")).resolve()
TEST_LIBRARIES = BINARY.parent / "tests"


def pytest_collection_modifyitems(items):
    """TWINBENCH_PART=2/6 keeps every sixth test, so that CTest can share out a long file."""
    part, parts = map(int, os.environ.get("TWINBENCH_PART", "1/1").split("/"))
    items[:] = items[part - 1 :: parts]


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def read_results(folder):
    """The whole files in a folder, by device id."""
    files = [
        json.loads(p.read_text(), parse_constant=refuse_constant) for p in folder.glob("*.json")
    ]
    return {file["twinbench"]["device"]["id"]: file for file in files}


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str
    out: Path

    @property
    def files(self):
        return read_results(self.out)

    @property
    def results(self):
        """The "twinbench" objects, by device id."""
        return {device: file["twinbench"] for device, file in self.files.items()}

    def cases(self, device):
        return {case["name"]: case for case in self.results[device]["cases"]}

    def case_on_every_device(self, name):
        found = [self.cases(device)[name] for device in self.results]
        assert found, self.stderr
        return found


class Twinbench:
    def __init__(self, folder):
        self.folder = folder
        self.binary = BINARY
        # PoCL gets two cores on any host, since some tests need a launch that takes a while.
        self.env = dict(os.environ, POCL_MAX_PTHREAD_COUNT="2", POCL_CPU_MAX_CU_COUNT="2")
        self.runs = 0

    def start(self, *args, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(
            [self.binary, *map(str, args)],
            cwd=self.folder,
            env=self.env,
            text=True,
            errors="replace",
            **options,
        )

    def command(self, *args, out=None):
        with self.start(*args) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        print(stdout, stderr)
        return Run(process.returncode, stdout, stderr, out)

    def run(self, *args):
        """`twinbench run ARGS`, into a new folder."""
        self.runs += 1
        out = self.folder / f"out{self.runs}"
        return self.command("run", *args, "--out", out, out=out)

    def devices(self):
        return json.loads(self.command("devices", "--json").stdout)

    def use_only_pocl(self, devices):
        """Hides every card, and gives PoCL these devices, such as "pthread basic"."""
        if not Path("/etc/OpenCL/vendors/pocl.icd").exists():
            pytest.skip("PoCL is not registered in /etc/OpenCL/vendors")
        vendors = self.folder / "vendors"
        vendors.mkdir(exist_ok=True)
        (vendors / "pocl.icd").write_text(Path("/etc/OpenCL/vendors/pocl.icd").read_text())
        listed = self.env.pop("OCL_ICD_FILENAMES", "").split(":")
        if pocl := [library for library in listed if "pocl" in library]:
            self.env["OCL_ICD_FILENAMES"] = pocl[0]
        # Khronos's loader needs the slash.
        self.env.update(
            OCL_ICD_VENDORS=f"{vendors}/", CUDA_VISIBLE_DEVICES="", POCL_DEVICES=devices
        )
        return vendors

    def inject(self, fault, device=0, level=None):
        """Two PoCL devices, of which one has a fault from tests/faults."""
        self.use_only_pocl("pthread pthread")
        self.add_layer(fault, device, level)

    def inject_on_card(self, fault, level=None):
        """Gives the fault to an NVIDIA card through OpenCL, and returns that device."""
        if not any(device["platform"].startswith("NVIDIA") for device in self.devices()):
            pytest.skip("there is no NVIDIA card with OpenCL")
        self.env.pop("OCL_ICD_FILENAMES", None)
        self.env["OCL_ICD_VENDORS"] = "libnvidia-opencl.so.1"
        self.add_layer(fault, "all", level)
        return next(device for device in self.devices() if device["backend"] == "opencl")

    def add_layer(self, fault, device, level):
        # The CUDA toolkit's loader may come first, and has no layers.
        loader = next(Path("/usr/lib").glob("*-linux-gnu/libOpenCL.so.1"), None)
        if loader is None:
            pytest.skip("ocl-icd's loader, which has layers, is not installed")
        (self.folder / "lock.struck").unlink(missing_ok=True)
        (self.folder / "loader").mkdir(exist_ok=True)
        shutil.copy(loader, self.folder / "loader")
        searched = [str(self.folder / "loader"), *self.env.get("LD_LIBRARY_PATH", "").split(":")]
        self.env["LD_LIBRARY_PATH"] = ":".join(filter(None, searched))
        self.env.update(
            OPENCL_LAYERS=str(TEST_LIBRARIES / "libtwinbench_fault_layer.so"),
            OCL_ICD_PLATFORM_SORT="none",  # sorting would start PoCL before the layer
            TWINBENCH_FAULT=fault,
            TWINBENCH_FAULT_DEVICE=str(device),
            TWINBENCH_FAULT_LEVEL="" if level is None else str(level),
            TWINBENCH_FAULT_LOCK=str(self.folder / "lock"),
        )

    def use_stand_ins_for_cuda(self, cards):
        """Cards that are enough for `peer`, and an NCCL for them."""
        if not (TEST_LIBRARIES / "cuda").exists():
            pytest.skip("this build has no CUDA")
        self.use_only_pocl("pthread")
        searched = [str(TEST_LIBRARIES / "cuda"), *self.env.get("LD_LIBRARY_PATH", "").split(":")]
        self.env.update(
            LD_LIBRARY_PATH=":".join(filter(None, searched)),
            TWINBENCH_CUDA_CARDS=str(cards),
            TWINBENCH_NCCL_FOLDER=str(self.folder / "nccl"),
        )

    def disguise_as_cards(self, sensors="", fault="none", level=None, kind="integrated"):
        """Two PoCL devices that pass for cards. `sensors` is what NVML's stand-in says of one."""
        self.inject(fault, level=level)
        self.env["LD_LIBRARY_PATH"] = f"{TEST_LIBRARIES / 'nvml'}:{self.env['LD_LIBRARY_PATH']}"
        self.env.update(TWINBENCH_FAULT_CARDS=kind, TWINBENCH_NVML=sensors)


def replay(twinbench, *arguments, duration="0.3s"):
    """The answer of `twinbench replay`, with its kernels by name."""
    run = twinbench.command("replay", "--json", "--duration", duration, *arguments)
    answer = json.loads(run.stdout)
    assert run.code == {"clean": 0, "card": 1, "undecided": 3}[answer["conclusion"]]
    answer["kernels"] = {kernel["name"]: kernel for kernel in answer["kernels"]}
    return answer | {"stderr": run.stderr}


def skip_without_package(package):
    """Returns the Python that has it, which need not be the one that runs the tests."""
    python = shutil.which("python3")
    probe = [python, "-c", f"import importlib.util as u; assert u.find_spec('{package}')"]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip(f"{python} has no {package}")
    return python


@pytest.fixture
def twinbench(tmp_path):
    return Twinbench(tmp_path)


@pytest.fixture
def data():
    """The folder of real inputs, which is not part of the repository."""
    folder = Path(os.environ.get("TWINBENCH_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real inputs in {folder}; set TWINBENCH_DATA")
    return folder.resolve()
