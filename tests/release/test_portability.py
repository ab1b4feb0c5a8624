"""packaging/check-portable, on tarballs that it must refuse."""

import pytest

from tools import ROOT, call

OPENCL = ("-shared", "-Wl,--no-as-needed", "-lOpenCL")
PLAIN = "int main() {}"
NEW_CALL = 'extern "C" int gettid(); int main() { return gettid(); }'
THROWS = "int main() { throw 1; }"


def verdict(folder, place, source, flags, expect):
    file = folder / "top" / place
    file.parent.mkdir(parents=True)
    call("gcc", "-fPIC", "-x", "c++", "-", "-o", file, *flags, input=source)
    call("tar", "-cf", folder / "made.tar", "-C", folder, "top")
    return call(ROOT / "packaging" / "check-portable", folder / "made.tar", "2.28", expect=expect)


@pytest.mark.parametrize(
    ("place", "source", "flags", "named"),
    [
        ("bin/a", PLAIN, OPENCL, "needs libOpenCL.so.1"),
        ("lib/twinbench/a.so", NEW_CALL, ["-shared"], "needs glibc 2.30"),
        ("lib/twinbench/a.so", THROWS, ["-shared", "-lstdc++"], "needs libstdc++.so.6"),
        ("lib/twinbench/a.so", THROWS, ["-shared", "-l:libstdc++.a"], "exports its C++ runtime"),
        ("lib/twinbench/a.so", PLAIN, ["-shared", "-Wl,-rpath,/opt"], "searches a folder"),
    ],
)
def test_it_names_the_file_and_the_cause(tmp_path, place, source, flags, named):
    assert f"{place} {named}" in verdict(tmp_path, place, source, flags, 1).stderr


def test_what_check_loads_may_need_the_programs_loader(tmp_path):
    assert "a.so: highest" in verdict(tmp_path, "lib/twinbench/a.so", PLAIN, OPENCL, 0).stdout


def test_a_tarball_with_no_program_does_not_pass(tmp_path):
    assert "holds no program" in verdict(tmp_path, "a.s", PLAIN, ["-S"], 1).stderr
