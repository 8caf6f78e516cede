"""Programs under mpirun. `--blocks 2` has the ranks divide even small launches."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from blocks import ALIAS, IMAGES, SEQUENCES, assert_same_bits, check_alias, check_images, check_sequences, image_inputs
from libraries import CLIENTS, STRICT, is_sanitized
from stencils import STEPS, states_of_steps

from support import MPIRUN, ROOT, TIMEOUT, execute

DIVIDED = ("--blocks", 2)

TROUBLE = """
input int bad = -1;
input int spins = 0;
input int[] table = {1, 2, 3};
output real[] xs;

function real spun(int i) {
    real x = i;
    foreach (turn in 1..spins) foreach (again in 1..spins) x = sin(x) + 1;
    return x;
}

main {
    print("begun\\n");
    xs = { table[i % 3 if i < bad || bad < 0 else i] + (spun(i) if i > bad else i) | i in 0..2999 };
    print("ended\\n");
}
"""


@pytest.fixture(scope="module", autouse=True)
def _needs_mpi(module_viz):
    if not (module_viz.path.parent.parent / "lib/libviz_mpi.a").exists() or is_sanitized(module_viz):
        pytest.skip("this build has no MPI, or has sanitizers, which find MPI's own leaks")


@pytest.fixture(scope="module")
def images(module_viz):
    return module_viz.compile(IMAGES, "--mpi")


@pytest.fixture(scope="module")
def sequences(module_viz):
    return module_viz.compile(SEQUENCES, "--mpi")


@pytest.fixture(scope="module")
def trouble(module_viz):
    return module_viz.compile(TROUBLE, "--mpi")


@pytest.mark.parametrize("seed", range(100, 108))
def test_random_splits_give_the_same_bits_on_any_ranks(images, seed):
    rng = np.random.default_rng(seed)
    inputs = image_inputs(rng)
    layer = 4 * max(inputs["u"][0].size, inputs["u"][..., 0].size)
    budget = ["--memory", layer * rng.integers(24, 60)] if seed % 2 else []
    run = images.on_ranks(2 + seed % 3).run(*DIVIDED, *budget, **inputs)
    check_images(run, **inputs)
    assert_same_bits(run, images.on_ranks(1).run(**inputs))


@pytest.mark.parametrize(("ranks", "count", "values"), [(2, 2, 1), (4, 3, 1), (3, 1000, 5), (3, 70_001, 5000)])
def test_primitives_work_across_ranks(sequences, ranks, count, values):
    xs = 2 * np.random.default_rng(count).integers(0, values, count, np.int32) + (
        np.arange(count, dtype=np.int32) % 3 == 1
    )
    check_sequences(sequences.on_ranks(ranks).run(*DIVIDED, xs=xs), xs)


@pytest.fixture(scope="module")
def stencil_steps(module_viz):
    return module_viz.compile(STEPS, "--mpi")


@pytest.mark.parametrize("mode", range(5))
def test_chains_of_stencils_trade_one_deep_halo(stencil_steps, mode):
    random = np.random.default_rng(mode)
    ranks, reach = 2 + mode % 2, [int(k) for k in random.choice([-2, -1, 1, 2], 3)]
    initial = random.uniform(0, 100, (int(random.integers(100, 150)), 70, 61)).astype(np.float32)
    inputs = {"initial": initial, "reach": reach, "mode": mode, "steps": 13, "kept": int(random.integers(1, 6))}
    together, alone = (stencil_steps.on_ranks(count).run(**inputs) for count in (ranks, 1))
    states = states_of_steps(initial, reach, mode, 13)
    np.testing.assert_allclose(together["result"], states[-1], 1e-5)
    for name in "result", "snapshot", "peeks":
        assert together[name].tobytes() == alone[name].tobytes()


def test_stencils_that_wait_run_before_the_ranks_take_their_blocks(viz):
    source = """
        import "render";
        input image(3)[] u;
        output image(2)[] picture;
        main {
            auto v = [ u[p + {0, 0, 1}] - u[p] | p in voxels(u) ];
            auto w = [ v[p - {0, 0, 1}] + v[p] | p in voxels(v) ];
            Camera camera = framing(u, 20, 20);
            picture = [ max{ (tent ⊛ clamp(w))(at) | at in march(w, camera, x, y, 1) } | y in 0..19, x in 0..19 ]
                .split(w, 1, 1, 3).merge(max);
        }"""
    u = np.random.default_rng(0).integers(0, 100, (70, 64, 64), np.int16)
    program = viz.compile(source, "--mpi")
    together, alone = (program.on_ranks(count).run(u=u)["picture"] for count in (2, 1))
    assert together.tobytes() == alone.tobytes() and 50 < alone.max() < 100


def test_independent_strands_are_dealt_out(viz):
    source = """
        strand S(int n) {
            output int[] path = {n};
            output int last = n;
            update {
                if (n % 7 == 0) die;
                if (last == 1) stabilize;
                last = last / 2 if last % 2 == 0 else 3 * last + 1;
                path = path @ last;
            }
        }
        create_collection { S(n) | n in 1..3000 }
    """

    def collatz(n):
        return [1] if n == 1 else [n, *collatz(3 * n + 1 if n % 2 else n // 2)]

    run = viz.compile(source, "--mpi").on_ranks(3).run(*DIVIDED)
    assert run["path-data"].tolist() == [step for n in range(1, 3001) if n % 7 for step in collatz(n)]


@pytest.mark.parametrize("bad", [5, 2500])
def test_a_fault_on_any_rank_ends_them_all_with_one_message(trouble, bad):
    """The elements after the fault would take days."""
    run = trouble.on_ranks(3).attempt(*DIVIDED, bad=bad, spins=0 if bad > 5 else 3000)
    assert len(run.refusal().splitlines()) == 1 and f"element {bad}" in run.stderr
    assert run.stdout == "begun\n" and run.files() == []


def test_a_bad_command_line_gets_one_message(trouble):
    assert len(trouble.on_ranks(3).fail("-table", "missing.csv").splitlines()) == 1


@pytest.mark.parametrize("path", ["-", "/dev/stdin", "pipe"])
def test_an_input_that_only_one_rank_could_read_is_refused(trouble, tmp_path, path):
    os.mkfifo(tmp_path / "pipe")
    assert "has to be a file" in trouble.on_ranks(2).fail("-table", tmp_path / path if path == "pipe" else path)


def test_a_killed_rank_ends_the_job_and_leaves_no_output(trouble, tmp_path):
    command = [*MPIRUN, "-n", "2", trouble.path, "--blocks", "2", "-spins", "1000000"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.stdout.readline().strip() == b"begun"
        ranks = "".join(path.read_text() for path in Path(f"/proc/{job.pid}/task").glob("*/children")).split()
        os.kill(int(ranks[-1]), signal.SIGKILL)
        assert job.wait(TIMEOUT) != 0
    assert list(tmp_path.iterdir()) == []


def test_explain_says_what_is_not_distributed(viz):
    source = """input int[] xs;
        output int[] ys = { xs[i] + 1 | i in indices(xs) };
        output int[] zs = { xs[y] | y in ys };
        strand S(int i) { output vec2 pos = [i, 0]; update { foreach (s in sphere(2.0)) pos += s.pos; stabilize; } }
        create_collection { S(i) | i in 0..9 }
    """
    text = viz.command("--explain", "--mpi", viz.write(source)).succeeded().stdout
    notes = {int(line): said for line, said in re.findall(r"^prog\.viz:(\d+): .*\n((?:    .*\n)+)", text, re.M)}
    assert "is divided among the ranks" in notes[2] and "`xs`: a box that follows the element" in notes[2]
    assert "`xs`: the whole sequence" in notes[3]
    assert "is not distributed, since it makes queries" in notes[4]


def test_sort_last_rendering_gives_each_rank_its_own_block(viz):
    text = viz.command("--explain", "--mpi", ROOT / "examples/large/sort-last.viz").succeeded().stdout
    assert "each block of the input runs on one rank" in text and "`volume`: the block and its halo" in text


@pytest.fixture(scope="module")
def in_situ(module_viz):
    module_viz.command("--python", "--mpi", "--namespace=situ", CLIENTS / "situ.viz", "-o", "situ").succeeded()
    return module_viz.folder


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_library_takes_a_communicator_and_each_ranks_block(in_situ, ranks):
    build = ["mpicc", *STRICT, "-std=c11", "-Isitu", CLIENTS / "situ.c", in_situ / "situ/situ.so", "-o", "client"]
    execute(build, in_situ).succeeded()
    run = execute([*MPIRUN, "-n", ranks, "./client"], in_situ).succeeded()
    assert run.stdout == run.stderr == ""


def test_a_module_takes_them_too(in_situ):
    pytest.importorskip("mpi4py")
    script = """if True:
        import numpy as np, situ
        from mpi4py import MPI
        rank = MPI.COMM_WORLD.rank
        whole = np.arange(60, dtype=np.float32).reshape(3, 4, 5)
        with situ.World() as world:
            world.set_communicator(MPI.COMM_WORLD)
            world.set(u=situ.Block(whole[:, 2 * rank : 2 * rank + 2], (0, 2 * rank, 0)), xs=situ.Block([5 - rank] * 2))
            out = world.run()
        assert (out.v == whole + whole[[1, 2, 2]]).all() and out.sorted.tolist() == [4, 4, 5, 5]
    """
    execute([*MPIRUN, "-n", 2, sys.executable, "-B", "-c", script], in_situ).succeeded()


def test_ranks_refuse_an_image_over_the_voxels_of_a_split_input_by_another_name(viz):
    check_alias(viz.compile(ALIAS, "--mpi").on_ranks(2))
