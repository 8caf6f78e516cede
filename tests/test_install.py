"""The installed tree, once it has been moved, and what it gives to build systems. scripts/check-packages does more."""

import gzip
import json
import re
import shlex
import shutil
import sys

import pytest

from support import ROOT, Compiler, execute

PROGRAM = 'import "middle";\nmain { print(answer(), "\\n"); }\n'
MIDDLE = 'import "inner";\nfunction int answer() = 2 * HALF;\n'

HOST = """
#include "prog.h"

int main(void)
{
    prog_world_t *world = prog_new_world();
    bool failed = prog_init_world(world) || prog_create_strands(world) || prog_finish(world);
    prog_shutdown(world);
    return failed;
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(User LANGUAGES C)
find_package(Viz 0.1 REQUIRED)
"""

TARGETS = """
viz_add_executable(alone prog.viz OPTIONS --target=sequential)
viz_add_library(prog prog.viz)
viz_add_library(shared SHARED prog.viz NAMESPACE prog)
foreach(library prog shared)
    add_executable(with_${library} host.c)
    target_link_libraries(with_${library} PRIVATE ${library})
endforeach()
set_target_properties(with_shared PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS alone with_prog with_shared shared)
"""


@pytest.fixture(scope="module")
def prefix(module_viz):
    first = module_viz.folder / "first"
    execute(["cmake", "--install", module_viz.path.parents[1], "--prefix", first], module_viz.folder).succeeded()
    return first.rename(module_viz.folder / "moved tree")


@pytest.fixture
def installed(prefix, tmp_path):
    """The moved compiler, in a folder that holds a program, its modules and a host."""
    folder = tmp_path / "my project"
    folder.mkdir()
    viz = Compiler(prefix / "bin/vizc", folder)
    for name, text in {"prog.viz": PROGRAM, "middle.viz": MIDDLE, "host.c": HOST}.items():
        viz.write(text, name)
    set_half(viz, 21)
    return viz


def set_half(viz, value):
    viz.write(f"const int HALF = {value};\n", "inner.viz")


def output(viz, *command, **environment):
    return execute(command, viz.folder, environment=environment).succeeded().stdout


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


def test_the_moved_tree_uses_only_its_own_files(installed, prefix, viz):
    assert installed.command("--print-prefix").succeeded().stdout == f"{prefix}\n"
    run = installed.command("run", "--verbose", "prog.viz").succeeded()
    assert run.stdout == "42\n"
    assert f"{prefix}/lib/libviz.a" in run.stderr
    installed.command("--python", "prog.viz").succeeded()
    texts = [path.read_text() for path in prefix.glob("lib/*/**/*") if path.is_file()]
    assert len(texts) == 4
    for text in [run.stderr, *texts]:
        assert str(ROOT) + "/" not in text
        assert str(viz.path.parents[1]) not in text


def test_an_object_links_by_its_manifest_and_by_pkg_config(installed, prefix):
    installed.command("--static", "--namespace=prog", "prog.viz").succeeded()
    flags = json.loads((installed.folder / "prog.json").read_text())["link-flags"]
    assert "-L/usr/lib/gcc" not in flags
    output(installed, "cc", "host.c", "prog.o", *flags.split(), "-o", "host")
    assert output(installed, "./host") == "42\n"

    need("pkg-config")
    flags = output(installed, "pkg-config", "--libs", "viz", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    installed.command("--object", "prog.viz").succeeded()
    output(installed, "cc", "prog.o", *shlex.split(flags), "-o", "alone")
    assert output(installed, "./alone") == "42\n"


def test_a_soname_is_recorded(installed):
    installed.command("--soname=libprog.so.1", "prog.viz").succeeded()
    assert re.search(r"SONAME +libprog\.so\.1\n", output(installed, "objdump", "-p", "prog.so"))
    assert "shared library" in installed.command("--soname=a", "--static", "prog.viz").refusal()


@pytest.mark.parametrize(("generator", "tool"), [("Unix Makefiles", "make"), ("Ninja", "ninja")])
def test_cmake_targets_track_imports_and_install(installed, prefix, generator, tool):
    need(tool)
    programs = ["alone", "with_prog", "with_shared"]
    installed.write(PROJECT + TARGETS, "CMakeLists.txt")
    output(
        installed, "cmake", "-G", generator, "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_INSTALL_LIBDIR=lib"
    )
    for half in 21, 4:
        set_half(installed, half)
        assert output(installed, "cmake", "--build", "b").count("Compiling Viz") == 3
        assert [output(installed, f"b/{name}") for name in programs] == [f"{2 * half}\n"] * 3
    assert "Compiling Viz" not in output(installed, "cmake", "--build", "b")
    (prefix / "include/viz/probes.h").touch()
    assert "Compiling Viz" in output(installed, "cmake", "--build", "b", "--target", "alone")

    output(installed, "cmake", "--install", "b", "--prefix", "out")
    shutil.rmtree(installed.folder / "b")
    assert [output(installed, f"out/bin/{name}") for name in programs] == ["8\n"] * 3
    assert (installed.folder / "out/include/prog.h").exists()


@pytest.mark.parametrize("call", ["viz_add_executable(a)", "viz_add_library(a STATIC SHARED prog.viz)"])
def test_a_bad_call_shows_its_usage(installed, prefix, call):
    installed.write(PROJECT + call, "CMakeLists.txt")
    run = execute(["cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}"], installed.folder)
    assert f"Usage: {call.partition('(')[0]}" in run.refusal()


def test_make_follows_a_depfile(installed):
    need("make")
    rules = 'a\\ b.so:\n\t"$(VIZC)" --depfile=rule.d prog.viz -o "a b"\n-include rule.d\n'
    installed.write(rules, "Makefile")
    make = ["make", f"VIZC={installed.path}"]
    assert "--depfile" in output(installed, *make)
    assert "--depfile" not in output(installed, *make)
    set_half(installed, 1)
    assert "--depfile" in output(installed, *make)
    installed.write("function int answer() = 1;\n", "middle.viz")
    (installed.folder / "inner.viz").unlink()
    assert "--depfile" in output(installed, *make)
    rule = (installed.folder / "rule.d").read_text()
    assert "inner" not in rule and "primitives.viz" in rule


def test_a_bad_depfile_is_refused(installed):
    assert "-o names" in installed.command("--depfile=d", "prog.viz").refusal()
    assert "overwrite the program" in installed.command("--depfile=prog.viz", "prog.viz", "-o", "a").refusal()
    assert "cannot write no/d" in installed.command("--emit-c", "--depfile=no/d", "prog.viz", "-o", "a.c").refusal()


def test_the_man_page_has_every_option(prefix):
    page = gzip.decompress((prefix / "share/man/man1/vizc.1.gz").read_bytes()).decode().replace("\\-", "-")
    options = re.findall(r'^    \{"([\w-]+)", \w+, NULL, (\w+)', (ROOT / "compiler/driver/options.c").read_text(), re.M)
    tags = set(re.findall(r"--([\w-]+)", " ".join(re.findall(r"^\.TP\n(.*)", page, re.M))))
    assert len(options) > 20
    assert [name for name, flag in options if name not in tags and flag != "FLAG_NEVER_NEEDED"] == []


def test_the_python_command_hands_over_to_its_compiler(installed, prefix):
    package = shutil.copytree(ROOT / "python/vizc", installed.folder / "vizc")
    command = [sys.executable, "-m", "vizc", "run", "prog.viz"]
    assert "cannot run" in execute(command, installed.folder).refusal()
    (package / "_prefix").symlink_to(prefix)
    assert output(installed, *command, VIZC_CACHE=installed.folder / "cache") == "42\n"
