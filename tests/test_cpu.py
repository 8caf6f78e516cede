"""Building for another CPU, and starting on one that lacks a program's instructions."""

import platform
import re
import shutil
import sys
from pathlib import Path

import pytest
from libraries import is_sanitized

from support import execute

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the names and the check are for x86-64")

SUM = """
input real scale ("a factor") = 2;
main { print(sum({ scale * exp(real(i % 2)) * real(1 - i % 2) | i in 0 .. 99 }), "\\n"); }
"""

# It ignores every failure, so that each call has to refuse for itself.
CARELESS_HOST = """
#include "prog.h"
#include <stdio.h>
#include <stdlib.h>

static void show(Diderot_world_t *world, bool failed)
{
    char *errors = Diderot_get_errors(world);
    printf("%d %s\\n", failed, errors);
    free(errors);
}

int main(void)
{
    Diderot_world_t *world = Diderot_new_world();
    show(world, Diderot_init_world(world));
    show(world, Diderot_input_set_scale(world, 3));
    show(world, Diderot_reset(world));
    show(world, Diderot_create_strands(world));
    show(world, Diderot_run(world, 0) == 0);
    Diderot_shutdown(world);
}
"""


@pytest.fixture
def foreign():
    """A CPU whose instructions this one lacks, and one of them. None has both AMD's XOP and AVX-512."""
    return ("x86-64-v4", "AVX512F") if " xop" in Path("/proc/cpuinfo").read_text() else ("bdver1", "XOP")


def lacks(message):
    found = re.search(r"built for a CPU with instructions that this one lacks \((.*)\); .* --cpu", message)
    return found[1].split(", ")


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_an_executable_says_what_the_cpu_lacks(viz, foreign, compiler):
    if is_sanitized(viz) or not shutil.which(compiler):
        pytest.skip(f"{compiler} cannot build for this runtime")
    program = viz.compile(SUM, f"--cpu={foreign[0]}", CC=compiler)
    message = program.fail()
    assert message.startswith("prog: error: the program was built")
    assert foreign[1] in lacks(message)
    assert "SSE3" not in lacks(message)
    assert program.fail(scale=3) == program.fail("--help") == message


def test_the_cache_keeps_cpus_apart(viz, foreign):
    source = viz.write(SUM)
    assert viz.command("run", "--cpu=x86-64", source).succeeded().stdout == "100\n"
    assert foreign[1] in lacks(viz.command("run", f"--cpu={foreign[0]}", source).refusal())


def test_a_library_refuses_every_call(viz, foreign):
    viz.command(f"--cpu={foreign[0]}", viz.write(SUM)).succeeded()
    viz.write(CARELESS_HOST, "host.c")
    sanitizers = ["-fsanitize=address,undefined"] if is_sanitized(viz) else []
    execute(["cc", *sanitizers, "host.c", "./prog.so", "-o", "host"], viz.folder).succeeded()
    lines = execute(["./host"], viz.folder).succeeded().stdout.splitlines()
    assert [(line[0], foreign[1] in lacks(line)) for line in lines] == [("1", True)] * 5


def test_python_raises_an_error(viz, foreign):
    if is_sanitized(viz):
        pytest.skip("Python cannot load a sanitized library")
    viz.command("--python", f"--cpu={foreign[0]}", viz.write(SUM)).succeeded()
    script = "import prog\ntry: prog.run(scale=3)\nexcept prog.Error as error: print(error)"
    assert foreign[1] in lacks(execute([sys.executable, "-c", script], viz.folder).succeeded().stdout)


def test_programs_on_emulated_cpus(viz):
    if is_sanitized(viz) or not shutil.which("qemu-x86_64"):
        pytest.skip("it needs qemu-user, and no sanitizers")
    old, new = (viz.compile(SUM, f"--cpu={name}").path for name in ["x86-64", "x86-64-v3"])

    def emulate(cpu, program):
        return execute(["qemu-x86_64", "-cpu", cpu, program], viz.folder)

    assert emulate("qemu64", old).succeeded().stdout == "100\n"
    assert emulate("Haswell", new).succeeded().stdout == "100\n"
    assert {"AVX", "AVX2", "FMA", "BMI2"} <= set(lacks(emulate("Nehalem", new).refusal()))


def test_a_bad_name_is_refused(viz):
    assert "abacus" in viz.refuse(SUM, "--cpu=abacus")
    assert "--cpu needs a value" in viz.refuse(SUM, "--cpu=")
    assert not (viz.folder / "prog").exists()
