"""The aarch64 build under qemu, as far as it needs no worker and no driver."""

from tools import ROOT, call

ARM = ROOT / "build-package" / "linux-aarch64"
QEMU = ("qemu-aarch64", "-L", ARM / "tools" / "aarch64-conda-linux-gnu" / "sysroot")


def test_the_references_have_the_bits_of_x86():
    ours = call(*QEMU, ARM / "tests" / "print_references", timeout=600)
    assert ours.stdout == call(ROOT / "build" / "tests" / "print_references").stdout


def test_the_tarball_judges_as_x86s_does(made, prefix, tmp_path):
    call("tar", "-xf", made("aarch64.tar.gz"), "-C", tmp_path, "--strip-components=1")
    compare = ("compare", "--json", ROOT / "results" / "reference")
    ours = call(*QEMU, tmp_path / "bin" / "twinbench", *compare)
    assert ours.stdout == call(prefix / "bin" / "twinbench", *compare).stdout
