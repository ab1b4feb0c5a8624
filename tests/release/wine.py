"""Running the Windows build under Wine, whose opencl.dll hands over to this machine's loader."""

import copy
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.e2e.conftest import Run, Twinbench

WINDOWS = Path(__file__).parents[2] / "build-package" / "windows-x86_64"
WINE_ENV = {
    "WINEPREFIX": str(WINDOWS / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;dxgi=n",
    "LC_ALL": "C.UTF-8",
}


def wine_tool(*words):
    # Wine's services inherit the streams, and would hold a pipe open.
    nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run(words, env=os.environ | WINE_ENV, timeout=300, **nowhere)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class WindowsTwinbench(Twinbench):
    """The one file, alone in a folder with a blank and Japanese letters in its name."""

    def __init__(self, folder, program=WINDOWS / "twinbench.exe"):
        super().__init__(folder / "カード テスト")
        self.folder.mkdir()
        self.binary = shutil.copy(program, self.folder)
        self.env |= WINE_ENV
        self.use_only_pocl("pthread")

    def start(self, *args, **options):
        words = [windows_path(one) if isinstance(one, Path) else str(one) for one in args]
        options = {"stdin": subprocess.DEVNULL, **options}
        return subprocess.Popen(
            ["wine", self.binary, *words], cwd=self.folder, env=self.env, **options
        )

    def command(self, *args, out=None):
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            with self.start(*args, stdout=stdout, stderr=stderr) as process:
                try:
                    process.wait(timeout=300)
                finally:
                    process.kill()
            texts = [stream.seek(0) or stream.read() for stream in (stdout, stderr)]
        print(*texts)
        return Run(process.returncode, *texts, out)

    def unwatched(self, program, *args):
        """What another program prints."""
        other = copy.copy(self)
        other.binary = program
        return other.command(*args).stdout

    def put_beside(self, *libraries):
        for library in libraries:
            if not (WINDOWS / "tests" / library).exists():
                return False
            shutil.copy(WINDOWS / "tests" / library, self.folder)
        return True
