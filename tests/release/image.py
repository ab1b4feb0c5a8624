"""The container image, unpacked and run by bubblewrap in place of an engine."""

import json
import re
import shutil
from pathlib import Path

from tools import BUILD, ROOT, call

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
QUICK_POCL = {
    "POCL_DEVICES": "pthread",
    "POCL_MAX_PTHREAD_COUNT": "2",
    "POCL_CACHE_DIR": "/dev/kernels",
}
# What a processor can meet, on a busy host too.
RULES = {
    "least_memory_tested_share": 0,
    "least_multiprocessors_seen_share": 0,
    "least_peak_share": 0,
    "least_speed_share": 0.01,
    "required_cases": ["fill"],
}


def kernel_cache(user):
    """bubblewrap's options for a cache that outlasts the test: PoCL compiles for most of a run."""
    folder = ROOT / "build-package" / "kernels" / str(user)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.chown(folder, user)
    return "--bind", folder, QUICK_POCL["POCL_CACHE_DIR"]


def with_libraries(*files):
    return {*files, *map(Path, re.findall(r"=> (/\S+)", call("ldd", *files).stdout))}


class Image:
    def __init__(self, archive, folder):
        (folder / "layout").mkdir()
        call("tar", "-xf", archive, "-C", folder / "layout")
        (self.tag,) = call("umoci", "ls", "--layout", folder / "layout").stdout.split()
        call("umoci", "unpack", "--image", f"{folder}/layout:{self.tag}", folder / "bundle")
        (folder / "bundle").chmod(0o755)
        self.folder = folder
        self.bare_root = folder / "bundle" / "rootfs"
        self.process = json.loads((folder / "bundle" / "config.json").read_text())["process"]
        self.root = folder / "root"
        call("cp", "--archive", "--link", self.bare_root, self.root)
        self.add_driver()

    def add(self, file, place=None):
        """Never replaces a file of the image, so one that it lacks is not hidden by a newer one."""
        place = self.root / str(place or file).lstrip("/")
        if not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if file.is_dir() else shutil.copy)(file, place)

    def add_driver(self):
        """PoCL under the name of NVIDIA's library, with no loader or .icd file, and its linker."""
        modules = (LIBRARIES / "pocl").iterdir()
        for file in with_libraries(LIBRARIES / "libpocl.so.2", Path("/usr/bin/ld"), *modules):
            self.add(file)
        for_linking = ["libc.so", "libc_nonshared.a", "libm.so", "libmvec.so.1"]
        for file in [*(LIBRARIES / name for name in for_linking), Path("/usr/share/pocl")]:
            self.add(file)
        for pattern in ["libgcc*", "crt*"]:
            for file in Path("/usr/lib/gcc").glob(f"*/*/{pattern}"):
                self.add(file)
        (self.root / LIBRARIES.relative_to("/") / "libnvidia-opencl.so.1").symlink_to(
            "libpocl.so.2"
        )

        self.add(LIBRARIES / "libOpenCL.so.1", "/faults/libOpenCL.so.1")
        self.add(BUILD / "tests" / "libtwinbench_fault_layer.so", "/faults/layer.so")

    @staticmethod
    def as_a_card(fault="none"):
        """The variables under which PoCL's device passes for a card with that fault."""
        return {
            "LD_LIBRARY_PATH": "/faults",
            "OCL_ICD_VENDORS": "libpocl.so.2",
            "OCL_ICD_PLATFORM_SORT": "none",
            "OPENCL_LAYERS": "/faults/layer.so",
            "TWINBENCH_FAULT": fault,
            "TWINBENCH_FAULT_DEVICE": "0",
            "TWINBENCH_FAULT_CARDS": "integrated",
        }

    def run(self, command=None, *, mounts, env=(), root=None, **options):
        """As the image's user, with its root read-only. `mounts` is {inside: outside}."""
        root = root or self.root
        binds = []
        for inside, outside in mounts.items():
            if outside.is_dir() and not inside.startswith("/dev/"):
                (root / inside.lstrip("/")).mkdir(parents=True, exist_ok=True)
            binds += ["--bind", outside, inside]
        return call(
            shutil.which("bwrap"),
            *("--ro-bind", root, "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid"),
            *("--ro-bind", "/sys", "/sys", *binds, "--chdir", self.process["cwd"]),
            *("--die-with-parent", *kernel_cache(self.process["user"]["uid"])),
            *(command or self.process["args"]),
            env=dict(entry.split("=", 1) for entry in self.process["env"]) | QUICK_POCL | dict(env),
            user=self.process["user"]["uid"],
            group=self.process["user"]["gid"],
            extra_groups=[],
            timeout=1200,
            **options,
        )
