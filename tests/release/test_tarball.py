"""The tarball and the .deb, here and in a bare Debian 13 that has PoCL and nothing else."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from image import QUICK_POCL, RULES, kernel_cache

from tools import ROOT, call

NOBODY = 65534
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
WORK = ROOT / "build-package"
UNBUILT = {72, 88, 101, 110}  # the Jetsons but Orin
PLACES = {
    "here": ("opencl", "cpu"),
    "bare-debian": ("opencl", "cpu"),
    "card-opencl": ("opencl", "gpu"),
    "card-cuda": ("cuda", "gpu"),
}
COMPILE_EXAMPLE = {
    "opencl": ("g++", "opencl/uncleared_sum.cpp", "-lOpenCL"),
    "cuda": ("nvcc", "cuda/uncleared_sum.cu"),
}


@pytest.fixture(scope="module")
def bare_debian():
    """Kept between runs, since it takes minutes to fetch."""
    root = WORK / "trixie"
    if not root.exists():
        unfinished = root.with_suffix(".partial")
        call("rm", "-rf", "--one-file-system", unfinished)
        minimal = ("--variant=minbase", "--include=pocl-opencl-icd,ocl-icd-libopencl1")
        call("debootstrap", *minimal, "trixie", unfinished, timeout=1800)
        unfinished.rename(root)
    return root


def user_in(root, home):
    """Runs commands there as nobody, who can write only to `home`, which is seen as /tmp."""

    def run(*command, expect=0):
        return call(
            *("bwrap", "--ro-bind", root, "/", "--dev", "/dev", "--proc", "/proc"),
            *("--ro-bind", "/sys", "/sys", "--bind", home, "/tmp", "--chdir", "/tmp"),
            *("--unshare-pid", "--die-with-parent", *kernel_cache(NOBODY), *command),
            env={"PATH": "/usr/bin:/bin", "HOME": "/tmp", **QUICK_POCL},
            timeout=1200,
            expect=expect,
            **AS_NOBODY,
        )

    return run


def user_here(home):
    """Runs commands as nobody, with this machine's cards and drivers."""
    return partial(
        call,
        cwd=home,
        env={**os.environ, "HOME": str(home), "TMPDIR": str(home)},
        timeout=1200,
        **AS_NOBODY,
    )


@dataclass
class Installed:
    """The tarball in a user's home, and the device to try it on."""

    twinbench: Callable
    home: Path
    backend: str
    device: str


@pytest.fixture(scope="module", params=PLACES)
def installed(request, made, open_folder):
    backend, kind = PLACES[request.param]
    home = open_folder()
    is_bare = request.param == "bare-debian"
    run = user_in(request.getfixturevalue("bare_debian"), home) if is_bare else user_here(home)
    call("cp", made("x86_64.tar.gz"), home / "download.tar.gz")
    run("mkdir", "my tools")
    run("tar", "-xf", "download.tar.gz", "-C", "my tools", "--strip-components=1")
    twinbench = partial(run, "my tools/bin/twinbench")
    # The machine is asked whether it has a card: a tarball that misses one must not skip.
    if kind == "gpu" and not Path("/dev/nvidiactl").exists():
        pytest.skip("there is no NVIDIA card")
    devices = json.loads(twinbench("devices", "--json").stdout)
    ids = [one["id"] for one in devices if (one["backend"], one["type"]) == (backend, kind)]
    assert ids, devices
    return Installed(twinbench, home, backend, ids[0])


def test_quick_passes_and_compare_reads_it(installed):
    done = installed.twinbench("run", "--quick", "--device", installed.device, "--out", "quick")
    assert "PASS" in done.stdout
    assert json.loads(installed.twinbench("compare", "quick", "--json").stdout)["findings"] == []


def test_accept_decides(installed):
    (installed.home / "rules.json").write_text(json.dumps(RULES))
    options = ("--device", installed.device, "--duration", "1s", "--rules", "rules.json")
    assert installed.twinbench("accept", *options).stdout.startswith("ACCEPT")


def test_check_finds_a_bug_and_passes_its_fix(installed):
    call(*COMPILE_EXAMPLE[installed.backend], "-o", installed.home / "sum", cwd=ROOT / "examples")
    check = ("check", "--device", installed.device, "--sanitizer", "off", "--json", "--", "./sum")
    (finding,) = json.loads(installed.twinbench(*check, expect=1).stdout)["findings"]
    assert (finding["kind"], finding["kernel"]) == ("uninitialised", "accumulate")
    assert json.loads(installed.twinbench(*check, "--fixed").stdout)["conclusion"] == "clean"


def test_it_brings_a_watcher_for_each_backend(prefix):
    """A toolkit without CUPTI's headers would leave CUDA's out."""
    watchers = {file.name for file in (prefix / "lib" / "twinbench").iterdir()}
    assert watchers == {"libtwinbench_watch_cuda.so", "libtwinbench_watch_opencl.so"}


def test_it_runs_on_the_oldest_glibc_itself(prefix):
    glibc = WORK / "linux-x86_64" / "tools" / "x86_64-conda-linux-gnu" / "sysroot" / "lib64"
    loader = (glibc / "ld-2.28.so", "--inhibit-cache", "--library-path", glibc)
    program = prefix / "bin" / "twinbench"
    assert "=> /lib" not in call(*loader, "--list", program).stdout
    assert "H100" in call(*loader, program, "compare", ROOT / "results" / "reference").stdout


def test_it_has_machine_code_for_every_card_of_the_toolkit_and_ptx(prefix):
    def numbers(*command):
        return set(map(int, re.findall(r"sm_(\d+)", call(*command).stdout)))

    cards = numbers("nvcc", "--list-gpu-code") - UNBUILT
    program = (prefix / "bin" / "twinbench").read_bytes()
    fatbins = list(WORK.glob("linux-x86_64/generated/programs/*/kernels.fatbin"))
    assert fatbins
    for fatbin in fatbins:
        assert fatbin.read_bytes() in program
        built = numbers("cuobjdump", "--list-elf", fatbin)
        if fatbin.parent.name.endswith("hopper"):  # its instructions are that generation's alone
            assert built == {90}
            continue
        for card in cards:  # code runs on the later cards of its generation
            assert any(code // 10 == card // 10 and code <= card for code in built), (fatbin, card)
        assert max(numbers("cuobjdump", "--list-ptx", fatbin)) // 10 == max(built) // 10


def test_it_brings_the_licences_of_what_is_linked_in(prefix):
    licences = prefix / "share" / "doc" / "twinbench" / "licences"
    for library, words in {
        "libbenchmark": "Apache",
        "libboost": "Boost Software License",
        "libcli11": "BSD",
        "libfmt": "Victor Zverovich",
        "libstdc++-and-libgcc": "RUNTIME LIBRARY EXCEPTION",
        "libutf8proc": "Unicode",
        "nlohmann-json3": "Niels Lohmann",
        "opencl-clhpp-headers": "Khronos",
        "rapidjson": "Milo Yip",
    }.items():
        assert words in (licences / library).read_text()


def test_the_deb_installs_on_another_release_and_runs(made, bare_debian, open_folder):
    root = open_folder() / "root"
    call("cp", "--archive", bare_debian, root)
    call("cp", made("amd64.deb"), root / "twinbench.deb")
    call("chroot", root, "dpkg", "--install", "twinbench.deb")
    assert "PASS" in user_in(root, open_folder())("twinbench", "run", "--quick").stdout
