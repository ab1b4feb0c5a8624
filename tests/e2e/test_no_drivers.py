"""A machine that lacks the drivers' libraries, or what would lead to them."""

import subprocess
from pathlib import Path

import pytest
from conftest import BINARY, TEST_LIBRARIES

ONES = ("--shape", "4x56", "--repetitions", "2")


def test_it_starts_and_says_what_is_missing(twinbench):
    linked = subprocess.check_output(["ldd", BINARY], text=True)
    assert "libOpenCL" not in linked
    assert "libcuda" not in linked
    # The dynamic loader stops at the first file of the name, and cannot load these.
    for library in ("libOpenCL.so.1", "libcuda.so.1", "libnvidia-opencl.so.1"):
        (twinbench.folder / library).write_text("")
    twinbench.env["LD_LIBRARY_PATH"] = str(twinbench.folder)

    listing = twinbench.command("devices")
    assert listing.code == 3
    assert "libOpenCL.so.1, is not installed" in listing.stdout
    assert "no NVIDIA driver is installed" in listing.stdout or "no CUDA backend" in listing.stdout
    assert twinbench.run("--quick").code == 3


@pytest.fixture
def nvidia(twinbench):
    """NVIDIA's library as a container gets it, with no .icd file. PoCL stands in for it."""
    vendors = twinbench.use_only_pocl("pthread")
    (vendors / "pocl.icd").unlink()
    twinbench.env.pop("OCL_ICD_FILENAMES", None)
    twinbench.env["OPENCL_VENDOR_PATH"] = twinbench.env.pop("OCL_ICD_VENDORS")
    pocl = next(Path("/usr/lib").glob("*-linux-gnu/libpocl.so.2"))
    library = twinbench.folder / "lib" / "nvidia" / "libnvidia-opencl.so.1"
    library.parent.mkdir(parents=True)
    library.symlink_to(pocl)
    twinbench.env["LD_LIBRARY_PATH"] = str(library.parent)
    # PoCL looks for its own files from where it was loaded.
    (library.parent / "pocl").symlink_to(pocl.parent / "pocl")
    (twinbench.folder / "share").symlink_to("/usr/share")
    return library


@pytest.mark.parametrize("loader", [True, False])
def test_nvidias_driver_needs_no_icd_file(twinbench, nvidia, loader):
    if not loader:
        (nvidia.parent / "libOpenCL.so.1").write_text("")
    run = twinbench.run(*ONES)
    assert (run.code, run.results["opencl:0"]["verdict"]) == (0, "pass")
    assert len(run.results) == 1


def test_the_loaders_variables_can_leave_nvidias_driver_out(twinbench, nvidia):
    twinbench.env["OCL_ICD_VENDORS"] = twinbench.env["OPENCL_VENDOR_PATH"]
    listing = twinbench.command("devices")
    assert listing.code == 3
    assert "the loader's variables leave it out" in listing.stdout


@pytest.mark.parametrize("others", [True, False])
def test_nvidias_driver_cannot_crash_unnoticed_without_an_icd_file(twinbench, nvidia, others):
    if others:
        (twinbench.folder / "vendors" / "pocl.icd").write_text(f"{nvidia.resolve()}\n")
    nvidia.unlink()
    nvidia.symlink_to(TEST_LIBRARIES / "libtwinbench_crashing_driver.so")
    listing = twinbench.command("devices")
    assert listing.code == 3
    assert "loading it failed" in listing.stdout
    assert ("opencl:0" in listing.stdout) == others
