"""vizc's own command line, its use of the C compiler, and its cache."""

import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Compiler, execute

HELLO = """
const int N = 6;
input int factor = 7;
main { print(N * factor, "\\n"); }
"""

DIDEROT = """
strand s(int i) {
    output int square = i * i;
    update { stabilize; }
}
initially [ s(i) | i in 0..3 ];
"""


@pytest.fixture
def hello(viz):
    return viz.write(HELLO, "hello.viz")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def logging_cc(viz):
    """A C compiler that adds a line to `log` for each file that it compiles."""
    return script(viz.folder / "logging-cc", 'case " $* " in *" -c "*) echo >> log;; esac; exec cc "$@"')


def compile_count(viz):
    return len((viz.folder / "log").read_text())


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_help_and_version(viz):
    assert "vizc run" in viz.command("--help").succeeded().stdout
    assert viz.command("-h").stdout == viz.command("run", "--help").stdout
    assert re.fullmatch(r"vizc \d+\.\d+\.\d+\n", viz.command("--version").succeeded().stdout)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("", "no program"),
        ("run", "no program"),
        ("--exec absent.viz", "absent.viz"),
        ("--exec hello.viz other.viz", "other.viz"),
        ("--exec --frobnicate hello.viz", "--frobnicate"),
        ("--exec hello.viz -o", "-o needs a value"),
        ("--exec --check hello.viz", "--exec and --check"),
        ("--exec --lanes=3 hello.viz", "--lanes"),
        ("--exec --target=abacus hello.viz", "abacus"),
        ("--exec --gpu=native hello.viz", "--target=cuda"),
        ("--exec --CN hello.viz", "--CNAME=VALUE"),
        ("--dump-ir=nothing hello.viz", "unknown pass 'nothing'"),
        ("--skip-pass=lower hello.viz", "'lower' is not an optional pass"),
        ("--namespace=a-b hello.viz", "C identifier"),
        ("hello.viz -o absent/hello", "cannot write absent/hello."),
        ("hello.viz -o ./", "stem"),
        ("--python --static hello.viz", "--python and --static"),
        ("--python hello.viz -o hello.viz", "would replace a file"),
        ("--python hello.viz -o absent/hello", "cannot write absent/hello"),
        ("--cached hello.viz", "--cached goes with --python"),
        ("run -factor 2 hello.viz", "after its name"),
        ("run -o out.nrrd hello.viz", "after the program's name"),
        ("--exec hello.viz -o absent/hello", "cannot write absent/hello"),
        ("--exec hello.viz -o .", "a folder"),
    ],
)
def test_a_bad_command_gets_one_message(viz, hello, arguments, words):
    message = viz.command(*arguments.split()).refusal()
    assert words in message and message.count("\n") == 1
    assert names_in(viz.folder) == ["hello.viz"]


def test_an_executable_goes_beside_its_source(viz):
    folder = viz.folder / "-a 'b' $c.d"
    folder.mkdir()
    (folder / "old.diderot").write_text(DIDEROT)
    flags = ["--snapshot", "--json", "--log", "--stats", "--namespace=P", "--target=pthread", "--scalar", "-g"]
    assert viz.command("--exec", *flags, "--", f"{folder.name}/old.diderot").succeeded().stderr == ""
    assert names_in(folder) == ["old", "old.diderot"]
    assert execute([folder / "old"], folder).succeeded()["square"].tolist() == [0, 1, 4, 9]


def test_check_builds_nothing(viz, hello):
    assert viz.command("--check", hello, CC="false").succeeded().stdout == ""
    assert "bad.viz:1:" in viz.command("--check", viz.write("main { print(x); }", "bad.viz")).refusal()
    assert names_in(viz.folder) == ["bad.viz", "hello.viz"]


def test_check_takes_a_module(viz):
    module = viz.write('import "volume"; const int N = 2; function int twice(int x) = N * x;', "module.viz")
    viz.command("--check", module).succeeded()
    assert "nothing to run" in viz.refuse(module)
    assert "prog.viz:1:27:" in viz.command("--check", viz.write("function int bad(int x) = y;")).refusal()
    assert "nothing to run" in viz.command("--check", viz.write("const int N = 2; int global = N;")).refusal()


def test_emitted_c_compiles_on_its_own(viz, hello):
    viz.command("--emit-c", hello, "-o", "hello.c").succeeded()
    assert (viz.folder / "hello.c").read_text() == viz.command("--emit-c", hello).stdout
    include = viz.path.parent.parent / "include"
    execute(["cc", "-fsyntax-only", "-march=native", "-I", include, "hello.c"], viz.folder).succeeded()


def test_every_listed_pass_can_be_dumped(viz, hello):
    passes = re.search(r"Passes: (.*)", viz.command("--help").stdout)[1].split(", ")
    everything = viz.command("--dump-ir=all", hello).succeeded().stdout
    for name in passes:
        dump = viz.command(f"--dump-ir={name}", hello).succeeded().stdout
        assert dump and dump in everything


def test_an_optional_pass_can_be_skipped(viz):
    """The square of 1 + 2^-12 has a last term 2^-24, which only a fused multiply-add keeps."""
    source = "input real x = 1 + 0.5^12; main { print((x * x - 1 - 0.5^11) * 2^24); }"
    assert [viz.run(source, flags=flags).stdout for flags in ([], ["--skip-pass=contract"])] == ["1", "0"]


def test_precision_and_constants(viz):
    source = 'const int N; const string S = "a"; input int big = 2147483647; main { print(big + N, S, 1 / 3.0); }'
    assert viz.run(source, flags=["--CN=1"]).stdout == "-2147483648a0.333333343"
    flags = ["--CN=1", '--CS="="', "--double", "--long-int"]
    assert viz.run(source, flags=flags).stdout == "2147483648=0.33333333333333331"


@pytest.mark.parametrize("target, threads", [("sequential", "1 thread"), ("c", "1 thread"), ("parallel", "every core")])
def test_the_target_sets_the_default_threads(viz, target, threads):
    program = viz.compile(HELLO, f"--target={target}")
    assert threads in program.run("-v").stderr
    assert "3 threads" in program.run("-v", "-n", 3).stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang", "gcc -O0"])
def test_cc_picks_the_c_compiler(viz, hello, compiler):
    run = viz.command("run", "--verbose", hello, CC=compiler).succeeded()
    assert run.stdout == "42\n" and run.stderr.startswith(f"{compiler} -std=gnu11")


def test_without_clang_cc_serves(viz, hello):
    tools = viz.folder / "tools"
    tools.mkdir()
    assert "cannot find the C compiler" in viz.command("run", hello, PATH=tools, CC="").refusal()
    for name in ["cc", "as", "ld"]:
        (tools / name).symlink_to(shutil.which(name))
    assert viz.command("run", hello, PATH=tools, CC="").succeeded().stdout == "42\n"


@pytest.mark.parametrize("action", ["--exec", "--emit-c"])
def test_the_source_is_never_overwritten(viz, hello, action):
    (viz.folder / "link").symlink_to(hello)
    for output in [hello, "link", f"../{viz.folder.name}/{hello}"]:
        assert "overwrite" in viz.command(action, hello, "-o", output).refusal()
    assert (viz.folder / hello).read_text() == HELLO


def test_a_failed_build_leaves_the_old_executable(viz, hello):
    (viz.folder / "hello").write_text("old")
    spoiler = script(viz.folder / "spoiler", 'while [ "$1" != -o ]; do shift; done; echo half > "$2"; exit 1')
    assert "spoiler" in viz.command("--exec", hello, CC=spoiler).refusal()
    assert "cannot find the C compiler 'no-such-cc'" in viz.command("--exec", hello, CC="no-such-cc").refusal()
    viz.command("--exec", viz.write("main { oops }", "hello.viz")).refusal()
    assert (viz.folder / "hello").read_text() == "old"
    assert names_in(viz.folder) == ["hello", "hello.viz", "spoiler"]


def test_a_library_that_cannot_all_be_written_stays_as_it_was(viz, hello):
    """The header holds the command line, so it alone outgrows the room that is left."""
    old = ["hello.h", "hello.json", "hello.so"]
    for name in old:
        (viz.folder / name).write_text("old")
    brief = script(viz.folder / "brief", 'while [ "$1" != -o ]; do shift; done; echo new > "$2"')
    command = ["prlimit", "--fsize=50000", viz.path, "--CN=1" + " " * 60000, hello]
    run = execute(command, viz.folder, environment={"CC": brief})
    assert run.status != 0 and "File too large" in run.stderr
    assert names_in(viz.folder) == ["brief", *old, "hello.viz"]
    assert [(viz.folder / name).read_text() for name in old] == ["old"] * 3


def test_a_killed_build_spoils_neither_the_product_nor_the_cache(viz, hello):
    (viz.folder / "hello").write_text("old")
    killing = 'while [ "$1" != -o ]; do shift; done; echo half > "$2"; kill -9 $PPID'
    killer = script(viz.folder / "killer", f'if [ -n "$KILL" ] && [ "$1" = -o ]; then {killing}; else cc "$@"; fi')
    for action in ["--exec", "run"]:
        assert viz.command(action, hello, CC=killer, KILL=1).status == -signal.SIGKILL
    assert (viz.folder / "hello").read_text() == "old"
    assert viz.command("run", hello, CC=killer).succeeded().stdout == "42\n"


@pytest.mark.parametrize("flags", [[], ["-g", "--target=mock-device"]])
def test_names_strings_and_paths_stay_text(viz, flags):
    folder = viz.folder / "a b'\"*/%s??/図"
    folder.mkdir(parents=True)
    source = r"""
        struct class { int template; }
        input int NULL ("*/ %s ??/") = 1;
        input string stdin = "%n ??= */ \\ \"図\"";
        function int kernel1(int register) { int mask = 0; foreach (lane in 1..register) mask += lane; return mask; }
        strand union(int errno) {
            output int float' = class(kernel1(errno)).template;
            update { print(stdin, 6 / (3 - errno), float', "\n"); stabilize; }
        }
        create_collection { union(M_PI) | M_PI in 1..NULL }
    """
    path = viz.write(source, folder / "p %d.viz")
    program = viz.compile(path, *flags)
    assert program.run(NULL=2).stdout == '%n ??= */ \\ "図"31\n%n ??= */ \\ "図"63\n'
    assert f"{path}:8: integer division by zero" in program.fail(NULL=3)
    assert "*/ %s ??/" in program.run("--help").stdout


def test_run_hands_over_arguments_and_status(viz, hello):
    assert viz.command("run", "--CN=2", hello, "-factor", -4).succeeded().stdout == "-8\n"
    assert "Usage: hello" in viz.command("run", hello, "--help").succeeded().stdout
    assert viz.command("run", hello, "-factr", 1).refusal().startswith("hello: ")


def test_the_cache_compiles_only_what_changed(viz, hello, logging_cc):
    def run(*flags):
        return viz.command("run", *flags, hello, CC=logging_cc).succeeded().stdout, compile_count(viz)

    assert [run(), run(), run("--CN=1"), run()] == [("42\n", 1), ("42\n", 1), ("7\n", 2), ("42\n", 2)]
    viz.write(HELLO.replace("7", "8"), "hello.viz")
    assert run() == ("48\n", 3)
    os.utime(logging_cc, (0, 0))
    assert run() == ("48\n", 4)
    assert (viz.folder / "cache").stat().st_mode & 0o077 == 0


def test_a_moved_tree_works_and_its_runtime_is_part_of_the_key(viz, hello, logging_cc):
    tree = viz.folder / "moved"
    for part in ["bin", "include", "lib", "share"]:
        shutil.copytree(viz.path.parent.parent / part, tree / part)
    (viz.folder / "vizc").symlink_to(tree / "bin/vizc")
    moved = Compiler(viz.folder / "vizc", viz.folder)
    assert moved.command("run", hello, CC=logging_cc).succeeded().stdout == "42\n"
    with (tree / "include/viz/base.h").open("a") as header:
        header.write("/* changed */\n")
    moved.command("run", hello, CC=logging_cc).succeeded()
    execute(["ar", "r", tree / "lib/libviz.a", hello], viz.folder).succeeded()
    moved.command("run", hello, CC=logging_cc).succeeded()
    assert compile_count(viz) == 3


def test_where_the_cache_goes(viz, hello):
    viz.command("run", hello, VIZC_CACHE="", XDG_CACHE_HOME=viz.folder / "xdg").succeeded()
    viz.command("run", hello, VIZC_CACHE="", XDG_CACHE_HOME="", HOME=viz.folder / "home").succeeded()
    assert len(names_in(viz.folder / "xdg/vizc")) == len(names_in(viz.folder / "home/.cache/vizc")) == 1


def test_a_cache_that_others_can_write_is_refused(viz, hello):
    (viz.folder / "cache").mkdir()
    (viz.folder / "cache").chmod(0o777)
    assert "others can write" in viz.command("run", hello).refusal()


def test_concurrent_runs_share_one_entry(viz, hello):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: viz.command("run", hello), range(4)))
    assert [run.succeeded().stdout for run in runs] == ["42\n"] * 4
    assert len(names_in(viz.folder / "cache")) == 1


def test_the_cache_drops_its_oldest_entries(viz, hello):
    cache = viz.folder / "cache"
    cache.mkdir(0o700)
    for age, name in enumerate(["a" * 32, "b" * 32, "c" * 32, "not ours"]):
        is_package = name.startswith("c")
        if is_package:
            (cache / name).mkdir()
        with (cache / name / "a.so" if is_package else cache / name).open("wb") as entry:
            entry.truncate(100 << 20)
        os.utime(cache / name, (1000 - age, 1000 - age))
    (cache / ".vizc-killed").mkdir()
    os.utime(cache / ".vizc-killed", (0, 0))
    before = set(names_in(cache))
    viz.command("run", hello).succeeded()
    assert before - set(names_in(cache)) == {"c" * 32, ".vizc-killed"}


def test_a_grid_that_cannot_be_a_png_is_refused_before_setting_up(viz):
    source = DIDEROT.replace("strand s", 'initialize { print("set up"); }\nstrand s')
    run = viz.compile(source).attempt("-o", "square.png")
    assert "this is 1-D" in run.refusal() and run.stdout == ""


def test_a_filter_has_no_code_for_kinds_of_mesh_that_cannot_reach_it(viz):
    def kernels(declarations):
        source = f'import "filters"; {declarations} output mesh cut = slice(m, [1, 1, 1], [0, 1, 1]); main {{ }}'
        viz.command("--emit-c", viz.write(source), "-o", "prog.c").succeeded()
        return (viz.folder / "prog.c").read_text().count("VIZ_KERNEL(")

    assert 0 < kernels("input image(3)[] u; mesh m = mesh(u);") < kernels("input mesh m;") / 2
