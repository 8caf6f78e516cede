"""The options of a compiled program."""

import os
import pty
import re
import select
import signal
import subprocess
import time

import numpy as np
import pytest

from support import TIMEOUT, execute, read_png

ECHO = """
input int count ("how many") = 3;
input real gain = 0.123456789;
input bool invert = false;
input string mode = "two words";
input mat2 turn = identity[2];
input int[2] shape = {4, 5};
input int n = 0;
input int limit = 0;
main { print(count, " ", gain, " ", invert, " ", mode, " ", turn, " ", shape, " ", n, " ", limit, "\\n"); }
"""

# Strand i stabilises in step i.
COUNTDOWN = """
input int first = 1;
strand s(int i) {
    output int steps = 0;
    update { steps += 1; if (steps == i) stabilize; }
    stabilize { print(i, ";"); }
}
create_collection { s(i) | i in first..5 }
"""

TRAILS = """
input int most = 2;
strand s(int y, int x) {
    output vec3 colour = [x, y, 0.25];
    output int[] trail = {};
    update { if (length(trail) >= min(most, x + y)) stabilize; trail = trail @ (10 * y + x); }
}
create_array { s(y, x) | y in 0..1, x in 0..1 }
"""

# It never ends, so a test of it passes only if the program is stopped.
ENDLESS = """
input image(2)[] img = load_image("default.nrrd");
input real gain;
strand s(int z, int y, int x) {
    output real v = 0;
    update { v += gain; }
}
update { if (numActive() < 0) stabilize; }
create_array { s(z, y, x) | z in 0..1, y in 0..1, x in 0..size(img)[0] }
"""
ENDLESS_INPUTS = {"img": np.zeros((2, 2)), "gain": 1}


@pytest.fixture(scope="module")
def echo(module_viz):
    return module_viz.compile(ECHO)


@pytest.fixture(scope="module")
def countdown(module_viz):
    return module_viz.compile(COUNTDOWN)


@pytest.fixture(scope="module")
def trails(module_viz):
    return module_viz.compile(TRAILS)


@pytest.fixture(scope="module")
def endless(module_viz):
    return module_viz.compile(ENDLESS)


def test_defaults_are_exact(echo):
    assert echo.run().stdout == f"3 {np.float32(0.123456789):.9g} false two words [[1,0],[0,1]] {{4,5}} 0 0\n"


def test_every_kind_of_value(echo):
    run = echo.run(count=-3, gain="pi", invert="YES", mode="-50%s", turn=[1, "-inf", "nan", "2.5e-1"], shape=[-1, 7])
    assert run.stdout == "-3 3.14159274 true -50%s [[1,-inf],[nan,0.25]] {-1,7} 0 0\n"


def test_every_spelling_of_a_bool(echo):
    for value, spellings in [("true", "true t yes y on 1 T On"), ("false", "false f no n off 0 FALSE")]:
        for spelling in spellings.split():
            assert echo.run("-invert", "true", "-invert", spelling).stdout.split()[2] == value


def test_an_input_hides_the_option_with_one_dash(echo):
    assert echo.run("-n", -7, "-limit", -8, "--nworkers", 2, "--limit=1", "-l", 1).stdout.endswith(" -7 -8\n")


def test_help_lists_inputs_with_their_defaults(echo, endless, trails):
    text = echo.run("-count", 9, "--help").stdout
    for line in [
        r"-count int +how many \(default: 3\)",
        r"-gain real +\(default: 0.12345679\)",
        r"-invert bool +\(default: false\)",
        r'-mode string +\(default: "two words"\)',
        r"-turn \S+ +\(default: 1 0 0 1\)",
        r"--nworkers N .*",
        r"-l, --limit N .*",
    ]:
        assert re.search(f"^  {line}$", text, re.MULTILINE), text
    run = endless.run("-h")
    assert "(default: default.nrrd)" in run.stdout and "(required)" in run.stdout and run.files() == []
    assert "-o-colour, --output-colour FILE" in trails.run("-h").stdout


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("-cuont 3", "'-cuont'; did you mean '-count'?"),
        ("--count 3", "did you mean '-count'?"),
        ("-inv true", "did you mean '-invert'?"),
        ("-verbose", "did you mean '--verbose'?"),
        ("-zebra", "unknown option '-zebra'; --help"),
        ("stray", "'stray'"),
        ("-count", "-count (int) needs 1 value"),
        ("-count 1.5", "-count (int): '1.5'"),
        ("-count 2147483648", "'2147483648' is not an integer of 32 bits"),
        ("-gain 1,5", "-gain (real): '1,5'"),
        ("-invert maybe", "-invert (bool): 'maybe'"),
        ("-turn 1 2 3", "needs 4 values"),
        ("-shape 1 -count 2", "'-count'"),
        ("-l", "-l needs a number"),
        ("-l -1", "-l needs a whole number"),
        ("--nworkers 1000000", "--nworkers may be at most"),
        ("--timing=yes", "--timing takes no value"),
        ("-o out.nrrd", "no output"),
        ("-s 1", "--snapshot"),
        ("-print absent/log", "absent/log"),
    ],
)
def test_a_bad_argument_is_named(echo, arguments, words):
    run = echo.attempt(*arguments.split())
    assert words in run.refusal() and run.stderr.count("\n") == 1 and run.stdout == ""


@pytest.mark.parametrize(
    "arguments, inputs, words",
    [
        ([], {"img": "absent.nrrd"}, "-gain (real) must be given"),
        ([], {"gain": 1}, "default.nrrd: No such file"),
        ([], {"gain": 1, "img": np.zeros((2, 2, 2))}, "2 x 2 x 2"),
        (["-o", "absent/v.nrrd"], ENDLESS_INPUTS, "cannot write absent/v.nrrd: No such file"),
        (["-o", "."], ENDLESS_INPUTS, "Is a directory"),
        (["-o", ""], ENDLESS_INPUTS, "cannot write"),
        (["-s", 1000, "-sp", "absent/v"], ENDLESS_INPUTS, "absent/v-0000.nrrd"),
        (["-o", "v.png"], ENDLESS_INPUTS, "this is 3-D"),
    ],
)
def test_bad_input_is_refused_before_the_run(endless, arguments, inputs, words):
    run = endless.attempt(*arguments, **inputs)
    assert words in run.refusal() and run.files() == []


def test_a_collection_cannot_be_a_png(countdown):
    run = countdown.attempt("-o", "steps.png")
    assert "this is a list" in run.refusal() and run.stdout == ""


def test_the_limit_drops_a_collections_active_strands(countdown):
    assert countdown.run()["steps"].tolist() == [1, 2, 3, 4, 5]
    assert countdown.run("-l", 9, "--limit", 3)["steps"].tolist() == [1, 2, 3]
    assert "no stable strands" in countdown.fail("-l", 2, first=3)
    assert "no stable strands" in countdown.fail(first=6)


def test_the_limit_writes_a_grid_as_it_stands(endless):
    assert np.array_equal(endless.run("-l", 7, **ENDLESS_INPUTS)["v"], np.full((2, 2, 3), 7))


@pytest.mark.parametrize(
    "arguments, numbers",
    [("-s 2", [0, 2, 4, 5]), ("-s 5", [0, 5]), ("-s 2 -l 3", [0, 2, 3]), ("-s 2 -l 4", [0, 2, 4]), ("-s 9", [0, 5])],
)
def test_snapshots(countdown, arguments, numbers):
    run = countdown.run(*arguments.split())
    assert run.files() == [f"steps-{number:04}.nrrd" for number in numbers] + ["steps.nrrd"]
    for number in numbers:
        assert run[f"steps-{number:04}"].tolist() == [min(i, number) for i in range(1, 6)]


def test_several_outputs_are_named_one_by_one(trails):
    run = trails.run("-o-colour", "c.png", "--output-trail", "t")
    assert run.files() == ["c.png", "t-data.nrrd", "t-len.nrrd"]
    assert read_png(run.folder / "c.png").tolist() == [[[0, 0, 64], [255, 0, 64]], [[0, 255, 64], [255, 255, 64]]]
    assert run["t-len"].tolist() == [[[0, 0], [0, 1]], [[1, 1], [2, 2]]]
    assert run["t-data"].tolist() == [1, 10, 11, 11]
    assert "-o-colour" in trails.fail("-o", "x.nrrd")
    assert "did you mean '-o-colour'?" in trails.fail("-o-color", "x.nrrd")
    assert "both go to t-len.nrrd" in trails.fail("-o-colour", "t-len.nrrd", "-o-trail", "t")


def test_snapshots_of_a_dynamic_sequence(trails):
    run = trails.run("-s", 1, "-l", 1, "-sp-trail", "t", "--snapshot-prefix-colour", "c")
    snapshots = ["c-0000.nrrd", "c-0001.nrrd", "t-data-0001.nrrd", "t-len-0000.nrrd", "t-len-0001.nrrd"]
    assert run.files() == sorted([*snapshots, "colour.nrrd", "trail-data.nrrd", "trail-len.nrrd"])
    assert run["t-data-0001"].tolist() == [1, 10, 11] and run.stderr == ""


def test_a_warning_replaces_an_empty_data_file(trails):
    run = trails.run(most=0)
    assert run.files() == ["colour.nrrd", "trail-len.nrrd"] and "warning: trail-data.nrrd" in run.stderr


def test_print_timing_and_verbose(countdown):
    run = countdown.run("-print", "log.txt", "-t", "-v", "-n", 3, "--blocks", 2)
    assert (run.folder / "log.txt").read_text() == "1;2;3;4;5;"
    assert re.fullmatch(r"usr=\d+\.\d+\n", run.stdout)
    assert "created 5 strands" in run.stderr and "5 steps" in run.stderr
    assert countdown.run().stderr == ""


def test_text_that_cannot_be_written_is_an_error(viz, countdown):
    command = ["prlimit", "--fsize=4", countdown.path, "-print", "log.txt", "-o", "-"]
    assert "cannot write log.txt: File too large" in execute(command, viz.folder).refusal()


def allow_ctrl_c():
    """A shell starts a background job, such as these tests may be, with the signal ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def test_a_long_run_shows_a_bar_on_a_terminal_and_ctrl_c_wipes_it(endless, tmp_path):
    terminal, line = pty.openpty()
    command = [endless.path, "-gain", "1", "-img", *endless.spell_input("img", ENDLESS_INPUTS["img"])]
    with subprocess.Popen(command, cwd=tmp_path, stderr=line, preexec_fn=allow_ctrl_c) as process:
        try:
            assert select.select([terminal], [], [], TIMEOUT)[0]
        finally:
            process.send_signal(signal.SIGINT)
    os.write(line, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(terminal, 4096)
    os.close(line)
    os.close(terminal)
    assert re.match(rb"\r\[[#.]+\] +\d+%.* step \d+", shown) and shown.endswith(b"\r\033[K$")
    assert process.returncode == -signal.SIGINT and list(tmp_path.iterdir()) == []


def test_ctrl_c_while_saving_leaves_no_partial_file(viz, tmp_path_factory):
    program = viz.compile("output real[] v; main { v = { i / 3.0 | i in 1..20000000 }; }")
    folder = tmp_path_factory.mktemp("saving")
    with subprocess.Popen([program.path, "-o", "v.txt"], cwd=folder, preexec_fn=allow_ctrl_c) as process:
        while process.poll() is None and not any(size_of(path) for path in folder.iterdir()):
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT and list(folder.iterdir()) == []
