"""Running aarch64 programs under qemu, in the root that fetch.sh has made."""

import os
import subprocess

from tests.e2e.conftest import Run, Twinbench
from tools import ROOT

ARM_ROOT = ROOT / "build-package" / "arm-root"
KERNELS = ROOT / "build-package" / "kernels" / "arm"  # kept, since qemu compiles slowly
# A program starts others, so the kernel must know qemu. Only this namespace is told of it.
WITH_QEMU = """set -e
formats=/proc/sys/fs/binfmt_misc
mount -t binfmt_misc none $formats
sed "s|:/usr/|:$0/usr/|" "$0/usr/lib/binfmt.d/qemu-aarch64.conf" >$formats/register
exec "$@"
"""


class ArmTwinbench(Twinbench):
    """Its folder is /tmp there, and is all that it may write."""

    def __init__(self, folder, binary):
        super().__init__(folder)
        self.binary = binary
        self.env = {
            "PATH": os.defpath + ":/usr/sbin",
            "HOME": "/tmp",
            "POCL_DEVICES": "pthread",
            "POCL_MAX_PTHREAD_COUNT": "2",
            "POCL_CACHE_DIR": "/dev/kernels",
        }
        KERNELS.mkdir(parents=True, exist_ok=True)

    def command(self, *args, out=None):
        words = [str(one).replace(str(self.folder), "/tmp") for one in (self.binary, *args)]
        done = subprocess.run(
            [
                *("unshare", "--map-root-user", "--mount", "sh", "-c", WITH_QEMU, ARM_ROOT),
                *("bwrap", "--ro-bind", ARM_ROOT, "/", "--dev", "/dev", "--proc", "/proc"),
                *("--ro-bind", "/sys", "/sys", "--bind", self.folder, "/tmp", "--chdir", "/tmp"),
                *("--bind", KERNELS, "/dev/kernels", "--unshare-pid", "--die-with-parent", *words),
            ],
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=1800,
        )
        print(done.stdout, done.stderr)
        return Run(done.returncode, done.stdout, done.stderr, out)
