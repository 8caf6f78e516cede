"""Libraries for C: their files, and the host programs in clients/, which run under AddressSanitizer."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from libraries import CLIENTS, SANITIZED, STRICT, cases_of, exported_names, is_sanitized, manifest, named_functions

from support import Compiler, execute

ALLOCATORS = ["malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "strdup"]

AWKWARD = r"""
input real class ("ends */ here /* and \"quotes\" \\") = 1;
input real φ' ("two\nlines ??/\n\255") = 2;
input real φ_prime = 3;
input image(1)[] x;
input int by_name_x = 4;
output real this';
main { this' = 1000 * class + 100 * φ' + 10 * φ_prime + by_name_x + 0 * x[0]; }
"""


@pytest.fixture(scope="module")
def built(module_viz):
    """A folder of libraries, each with its name as its namespace: `swarm` and `ports` static, and the rest shared."""

    def build(source):
        flags = ["--static"] if source.stem in ("swarm", "ports") else []
        module_viz.command(*flags, f"--namespace={source.stem}", source, "-o", source.stem).succeeded()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build, [CLIENTS / name for name in ["swarm.viz", "ports.viz", "spin.viz", "walk.diderot"]]))
    return module_viz.folder


def link(built, client, *words, compiler="cc"):
    program = built / f"{client}-{compiler}"
    libraries = manifest(built, "swarm")["link-flags"].split()
    language = ["-std=c11", "-D_GNU_SOURCE"] if compiler == "cc" else ["-xc++"]
    command = [compiler, *STRICT, *SANITIZED, "-I.", *language, CLIENTS / client, "-xnone", *words, *libraries]
    execute([*command, "-o", program], built).succeeded()
    return program


@pytest.fixture(scope="module")
def life(built):
    (built / "comma.txt").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    execute(["localedef", "--force", "-i", "./comma.txt", "./comma"], built)  # it warns of the missing categories
    return link(built, "life.c", "swarm.o", "ports.o", built / "spin.so", built / "walk.so")


@pytest.fixture(scope="module")
def scarcity(built):
    return link(built, "scarcity.c", "swarm.o", "ports.o", *(f"-Wl,--wrap={name}" for name in ALLOCATORS))


@pytest.mark.parametrize("case", cases_of("life.c"))
def test_life(life, case, tmp_path):
    run = execute([life, case], tmp_path, environment={"LOCPATH": life.parent}).succeeded()
    assert run.stdout == run.stderr == ""


@pytest.mark.parametrize("case", cases_of("scarcity.c"))
def test_scarcity(scarcity, case, tmp_path):
    run = execute([scarcity, case], tmp_path).succeeded()
    assert run.stdout == run.stderr == ""


@pytest.fixture(scope="module")
def walked(module_viz):
    """What the executable makes of the inputs that classic.c sets."""
    image = np.array([[1, 2, 3], [4, 5, 6]], np.int16)
    return module_viz.run(CLIENTS / "walk.diderot", "-s", 2, img=image, extra=2)


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_a_diderot_client_gets_the_executables_files(built, walked, compiler, tmp_path):
    run = execute([link(built, "classic.c", built / "walk.so", compiler=compiler)], tmp_path).succeeded()
    assert (run.stdout, run.stderr) == ("hello\n", "")
    names = {"tally": "tally", "trail-len": "trail-len", "trail-data": "trail-data", "snapshot": "tally-0002"}
    for ours, theirs in names.items():
        assert run[ours].dtype == walked[theirs].dtype and np.array_equal(run[ours], walked[theirs])
    assert b"kinds: 2-vector space space\n" in (tmp_path / "tally.nrrd").read_bytes()


@pytest.mark.parametrize("name", ["walk.so", "ports.o"])
def test_a_library_exports_just_what_its_header_and_manifest_name(built, name):
    stem = name.partition(".")[0]
    declarations = re.sub(r"/\*.*?\*/", "", (built / f"{stem}.h").read_text(), flags=re.DOTALL)
    declared = set(re.findall(rf"\b{stem}_\w+(?=\()|\b{stem}_input_desc_\w+", declarations))
    assert exported_names(built / name) == declared
    assert named_functions(manifest(built, stem)) == {name for name in declared if "_desc_" not in name}


def test_the_manifest_describes_types_and_functions(built):
    described = manifest(built, "ports")
    inputs = {entry["name"]: entry for entry in described["inputs"]}
    assert list(described)[:7] == ["program", "source-file", "build-cmd", "version", "float-size", "int-size", "target"]
    assert (described["program"], described["target"]) == ("ports", "DIDEROT_TARGET_PARALLEL")
    assert inputs["ends"]["type"] == {"kind": "seq", "elem-ty": {"kind": "tensor", "shape": [2]}, "size": 2}
    assert inputs["marks"]["type"] == {"kind": "dynseq", "elem-ty": "bool"}
    assert inputs["flow"]["type"] == {"kind": "image", "dimension": 2, "shape": [2]}
    assert [function["name"] for function in inputs["flow"]["set"]] == [
        "ports_input_set_by_name_flow",
        "ports_input_set_flow",
    ]
    assert not inputs["flow"]["has-default"] and "get" not in inputs["flow"] and "description" not in inputs["count"]
    assert inputs["turn"]["set"]["params"] == [
        {"name": "world", "param-ty": {"kind": "*", "arg": "ports_world_t"}, "attrs": ["world"]},
        {"name": "value", "param-ty": {"kind": "[]", "size": 4, "arg": "float"}},
    ]


def test_a_users_text_stays_text(viz):
    source = viz.write(AWKWARD, "a*.viz")
    viz.command("--double", "--long-int", "--target=sequential", source, "-o", "odd.so").succeeded()
    described = manifest(viz.folder, "odd")
    assert [entry.get("description") for entry in described["inputs"][:2]] == [
        'ends */ here /* and "quotes" \\',
        "two\nlines ??/\n\ufffd",
    ]
    assert [described[key] for key in ("float-size", "int-size", "target")] == ["64", "64", "DIDEROT_TARGET_SEQUENTIAL"]
    (viz.folder / "use.c").write_text("""
        #define VIZ_NO_TEEM
        #include "odd.h"
        typedef char Nrrd;
        bool (*const reals[])(Diderot_world_t *, double) = {
            Diderot_input_set_class, Diderot_input_set_φ_prime, Diderot_input_set_φ_prime_};
        bool (*const integer)(Diderot_world_t *, int64_t) = Diderot_input_set_by_name_x_;
        bool (*const view)(Diderot_world_t *, VizData *) = Diderot_view_output_this_prime;
        int main(void) { return !reals[0] + !integer + !view; }\n""")
    for compiler, language in [("gcc", "-std=c99"), ("clang", "-std=c11"), ("clang++", "-xc++")]:
        execute(
            [compiler, *STRICT, "-Wno-address", "-pedantic", language, "-fsyntax-only", "use.c"], viz.folder
        ).succeeded()


def test_a_library_goes_beside_its_source_and_a_failure_changes_nothing(viz):
    (viz.folder / "in").mkdir()
    source = viz.write("main { }", "in/empty.viz")
    viz.command(source).succeeded()
    viz.command("--static", source, "-o", "in/other.o").succeeded()
    files = {path.name: path.read_bytes() for path in (viz.folder / "in").iterdir()}
    assert set(files) == {"empty.viz", "empty.h", "empty.json", "empty.so", "other.h", "other.json", "other.o"}
    viz.command("--double", source, CC="false").refusal()
    assert {path.name: path.read_bytes() for path in (viz.folder / "in").iterdir()} == files


def test_a_moved_tree_builds_libraries(viz):
    for part in ["bin", "include", "lib", "share"]:
        shutil.copytree(viz.path.parent.parent / part, viz.folder / "moved" / part)
    moved = Compiler(viz.folder / "moved/bin/vizc", viz.folder)
    moved.command("--python", moved.write("main { }")).succeeded()
    names = {path.name for path in (viz.folder / "prog").iterdir()}
    assert names == {"__init__.py", "_binding", "py.typed", "prog.h", "prog.json", "prog.so"}


def test_threads_that_cannot_start_are_done_without(viz):
    if is_sanitized(viz):
        pytest.skip("the sanitizers need a vast address space")
    program = viz.compile('main { print(sum{ long(random(i) < 2) | i in 1..10000000 }, "\\n"); }')
    command = ["sh", "-c", 'ulimit -s 8192 && ulimit -v 200000 && exec "$0" -n 200', program.path]
    assert execute(command, viz.folder).succeeded().stdout == "10000000\n"


def test_a_table_is_set_and_viewed_by_member(built, module_viz):
    module_viz.command("--static", "--namespace=ledger", CLIENTS / "ledger.viz", "-o", "ledger").succeeded()
    assert named_functions(manifest(built, "ledger")) <= exported_names(built / "ledger.o")
    link(built, "ledger.c", "ledger.o")
    refusal, *rows = execute([built / "ledger.c-cc"], built).succeeded().stdout.splitlines()
    assert "'entries.is_open'" in refusal
    assert rows == ["ash. 4", "cedar. 12", "ash. 20", "cedar. 60"]
