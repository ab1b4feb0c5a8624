"""Every kernel, through AMD's and Intel's own compilers. None of their cards is at hand."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "build" / "other-makers"
# Those in processor/ are for CPUs alone, and those in hopper/ and staged/ for NVIDIA.
PROGRAMS = sorted(
    path
    for folder in ("backends", "workloads")
    for path in (ROOT / folder).rglob("kernels.cl")
    if not {"processor", "hopper", "staged"} & set(path.relative_to(ROOT).parts)
)


def source_of(path, seen):
    """With its includes in place, as the build embeds it."""
    text = path.read_text()
    if "#pragma once" in text and path in seen:
        return ""
    seen.add(path)
    text = text.replace("#pragma once", "")
    return re.sub(r'#include "([^"]+)"', lambda found: source_of(ROOT / found[1], seen), text)


def compile_all(folder, lanes, doubles, compile_one):
    """The assembly of each program, by the name of its folder."""
    settings = {"VECTOR_WIDTH": 1, "HAS_F64": doubles, "HAS_F16": 1, "PTX_LEVEL": 0}
    definitions = "".join(f"#define {name} {value}\n" for name, value in settings.items())

    def assembly_of(program):
        source = folder / program.parent.name / "kernels.cl"
        source.parent.mkdir()
        source.write_text(f"{definitions}#define MATRIX_LANES {lanes}\n{source_of(program, set())}")
        return program.parent.name, compile_one(source)

    with ThreadPoolExecutor(2) as pool:
        return dict(
            pool.map(assembly_of, [p for p in PROGRAMS if lanes or "matrix_units" not in str(p)])
        )


def run_in(folder, command, **environment):
    done = subprocess.run(
        command, cwd=folder, env=environment or None, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{folder.name}: {done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.parametrize(
    ("target", "lanes", "units", "registers"),
    [
        ("gfx90a", 64, "v_mfma", {"HW_ID"}),
        ("gfx942", 64, "v_mfma", {"HW_ID", "XCC_ID"}),
        ("gfx1030", 0, None, {"HW_ID1"}),
        ("gfx1100", 32, "v_wmma", {"HW_ID1"}),
        ("gfx1201", 32, "v_wmma", {"HW_ID1"}),
    ],
)
def test_amd(tmp_path, target, lanes, units, registers):
    libraries = TOOLS / "rocm" / "lib" / "amdgcn" / "bitcode"
    if not libraries.exists():
        pytest.skip("ROCm's device libraries were not fetched")
    command = [
        *("clang-22", "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=200", "-O2", "-S", "-w"),
        *("-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", f"--rocm-device-lib-path={libraries}"),
        *("kernels.cl", "-o", "-"),
    ]
    assembly = compile_all(tmp_path, lanes, 1, lambda source: run_in(source.parent, command))
    assert set(re.findall(r"s_getreg.*HW_REG_(?:WAVE_)?(\w+)", assembly["arithmetic"])) == registers
    for instruction in (
        "v_fma_f64",
        "v_pk_fma_f16",
        "v_exp_f32",
        "v_mul_hi_u32",
        "global_atomic_add",
    ):
        assert instruction in assembly["generated"]
    for operands in ("[^b]f16", "bf16", "iu?8") if units else ():
        assert re.search(rf"{units}_\w+{operands}", assembly["matrix_units"])


@pytest.mark.parametrize(("target", "lanes", "doubles"), [("dg2", 8, 0), ("pvc", 16, 1)])
def test_intel(tmp_path, target, lanes, doubles):
    ocloc = TOOLS / "intel" / "usr" / "bin" / "ocloc"
    if not ocloc.exists():
        pytest.skip("Intel's compiler was not fetched")
    libraries = TOOLS / "intel" / "usr" / "lib"

    def compile_one(source):
        run_in(
            source.parent,
            [ocloc, "compile", "-file", source, "-device", target],
            LD_LIBRARY_PATH=f"{libraries}:{libraries / 'x86_64-linux-gnu'}",
            IGC_ShaderDumpEnable="1",
            IGC_DumpToCurrentDir="1",
        )
        return "".join(path.read_text() for path in source.parent.glob("*.asm"))

    assembly = compile_all(tmp_path, lanes, doubles, compile_one)
    for instruction in ("math.exp", "math.rsqt", "rnde"):
        assert instruction in assembly["generated"]
    # A wrong shape builds too, but without the instruction.
    for operands in ("hf", "bf", "b"):
        assert re.search(rf"dpas.* r\d+:{operands}\b", assembly["matrix_units"])
