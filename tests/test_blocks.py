"""Modifiers, and images that stream because they exceed the memory of one process or its accelerator."""

import re

import numpy as np
import pytest
from blocks import ALIAS, IMAGES, assert_same_bits, check_alias, check_images, image_inputs

from support import write_nrrd

CHAIN = """
import "volume";

input image(3)[] u;
input int steps = 3;
input int divisor = 1;
output image(3)[] v;

main {
    v = u;
    foreach (step in 1..steps) v = dilate(v, 1);
    v = [ v[p] + 7 / (divisor if p[2] == 40 else 1) | p in voxels(v) ];
}
"""


@pytest.fixture(scope="module")
def images(module_viz):
    return module_viz.compile(IMAGES)


@pytest.fixture(scope="module")
def chain(module_viz):
    return module_viz.compile(CHAIN)


def dilated_point(shape, at, reach):
    return np.abs(np.indices(shape) - np.reshape(at, (3, 1, 1, 1))).max(axis=0) <= reach


def point(shape, at):
    return dilated_point(shape, at, 0).astype(np.float32)


@pytest.mark.parametrize("seed", range(25))
def test_random_splits_and_budgets_give_the_same_bits(images, seed):
    rng = np.random.default_rng(seed)
    inputs = image_inputs(rng)
    plain = images.run(**inputs | {"n": [1, 1, 1], "extra": 0})
    check_images(plain, **inputs)
    layer = 4 * max(inputs["u"][0].size, inputs["u"][..., 0].size)
    for arguments in ["--blocks", rng.integers(2, 30)], ["--memory", layer * rng.integers(24, 60)]:
        assert_same_bits(images.run(*arguments, **inputs), plain)


def test_a_read_beyond_a_declared_halo_stops_the_program(images):
    inputs = {"u": np.ones((12, 2, 3), np.float32), "r": 1, "n": [1, 1, 3], "extra": 0}
    jumps = np.zeros_like(inputs["u"])
    jumps[2, 1, 1] = 2  # to the first layer of the next block
    images.run(jumps=jumps, **inputs)
    jumps[2, 1, 1] = 3
    run = images.attempt(jumps=jumps, **inputs)
    line = 1 + IMAGES[: IMAGES.index(".halo")].count("\n")
    assert re.search(rf"prog\.viz:{line}:.*index 5 on axis 2 .* halo", run.refusal()) and run.files() == []


@pytest.mark.parametrize("steps", [1, 6, 150])
def test_a_chain_of_any_length_streams(chain, steps):
    shape, at = (200, 20, 30), (17, 3, 4)
    run = chain.run("--memory", "40K", u=point(shape, at), steps=steps)
    assert np.array_equal(run["v"], dilated_point(shape, at, steps) + 7)


def test_a_budget_too_small_for_one_block_says_what_would_do(chain):
    shape, at = (60, 50, 70), (9, 9, 9)
    refused = chain.attempt("--memory", "9K", u=point(shape, at))
    needed = re.search(r"too small for one block, which needs --memory (\d+K)", refused.refusal())[1]
    assert refused.files() == []
    assert np.array_equal(chain.run("--memory", needed, u=point(shape, at))["v"], dilated_point(shape, at, 3) + 7)


def test_a_fault_while_streaming_leaves_the_old_output(chain, tmp_path):
    old = tmp_path / "v.nrrd"
    old.write_text("old")
    message = chain.fail("--memory", "64K", "-o", old, u=point((60, 20, 30), (0, 0, 0)), divisor=0)
    assert "division by zero" in message and "[0,0,40]" in message
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "old"


def test_a_chain_that_must_be_stored_says_if_there_is_nowhere(chain):
    inputs = {"u": point((200, 20, 30), (0, 0, 0)), "steps": 150}
    assert "a temporary file in /no/such" in chain.fail("--memory", "40K", environment={"TMPDIR": "/no/such"}, **inputs)


@pytest.mark.parametrize("extension", ["npy", "nii", "mha", "tif", "nii.gz", "vti"])
def test_a_streamed_output_is_the_same_file_in_each_format(chain, extension):
    u = np.random.default_rng(0).random((50, 20, 30), np.float32)
    held, streamed = (chain.run("--memory", memory, "-o", f"v.{extension}", u=u) for memory in ("1G", "64K"))
    assert_same_bits(held, streamed)


@pytest.mark.parametrize(
    ("dtype", "fields"),
    [("<f4", {"content": "x" * length}) for length in range(1, 5)] + [(">f8", {}), (">i2", {"encoding": "gzip"})],
)
def test_an_input_beyond_the_budget_may_be_misaligned_swapped_or_gzipped(chain, tmp_path, dtype, fields):
    shape, at = (300, 21, 31), (280, 3, 4)
    path = write_nrrd(tmp_path / "u.nrrd", point(shape, at).astype(dtype), **fields)
    assert np.array_equal(chain.run("--memory", "64K", u=path)["v"], dilated_point(shape, at, 3) + 7)
    path.write_bytes(path.read_bytes()[:-30])
    assert "truncated" in chain.fail("--memory", "64K", u=path)


@pytest.mark.parametrize("size", ["", "-3M", "12Q", "1e99G"])
def test_a_budget_must_be_a_size(chain, size):
    assert "--memory" in chain.fail("--memory", size)


def test_stored_types_round_to_even_and_saturate(viz):
    source = """
        input image(1)[] u;
        output image(1)[] a = [ u[p] | p in voxels(u) ].as(uint8);
        output image(1)[] b = u.as(int16);
        output image(1)[] c = [ b[p] / 2 | p in voxels(u) ].as(int32);
    """
    run = viz.run(source, u=np.float32([0.5, 1.5, 2.5, -2.5, 300, -1e9, np.nan, np.inf]))
    assert run["a"].tolist() == [0, 2, 2, 0, 255, 0, 0, 255]
    assert run["b"].tolist() == [0, 2, 2, -2, 300, -32768, 0, 32767]
    assert run["c"].tolist() == [0, 1, 1, -1, 150, -16384, 0, 16384]
    assert [run[name].dtype for name in "abc"] == [np.uint8, np.int16, np.int32]


def test_an_accelerator_streams_what_it_cannot_hold_and_shares_work_with_the_cpu(viz, tmp_path):
    source = """
        input image(3)[] u;
        output image(3)[] w;
        field#0(3)[] F = tent ⊛ u;
        main {
            auto v = [ F(world(u, p)) + u[p + {0, 0, 1}] | p in voxels(u) ].on(cpu);
            w = [ v[p - {0, 0, 2}] * 2 | p in voxels(u) ].on(gpu);
            print(sum{ int(w[p]) | p in voxels(w) }.on(cpu), " ", max(samples(w)), "\\n");
        }
    """
    explained = viz.command("--explain", "--target=mock-device", viz.write(source)).succeeded().stdout
    assert explained.count("runs on the CPU") == 2
    u = np.random.default_rng(0).integers(0, 3, (300, 128, 128)).astype(np.float32)
    layers = np.clip(np.arange(300) - 2, 0, None)
    w = 2 * (u[layers] + u[layers + 1])
    program, path = viz.compile(source, "--target=mock-device"), write_nrrd(tmp_path / "u.nrrd", u)
    for memory in 100 * u.nbytes, u.nbytes // 3:
        run = program.run(u=path, environment={"VIZ_MOCK_MEMORY": memory})
        assert np.array_equal(run["w"], w) and [float(word) for word in run.stdout.split()] == [w.sum(), w.max()]


@pytest.mark.parametrize(
    ("modifiers", "words"),
    [
        (".splat(2, 2)", "no modifier `.splat`"),
        (".split(2)", "a count of blocks for each axis"),
        (".split(2, 0)", "must be at least 1"),
        (".split(2, 2).split(2, 2)", "given twice"),
        (".split(u, 2, 2)", "go together"),
        (".merge(max)", "go together"),
        (".split(u, 2, 2).merge(3)", "takes a function"),
        (".halo(u)", "`.halo` takes"),
        (".halo(u, -1)", "must be at least 0"),
        (".on(tpu)", "`.on` takes"),
        (".as(int8)", "`.as` takes"),
    ],
)
def test_a_bad_modifier_is_refused(viz, modifiers, words):
    assert words in viz.refuse(f"input image(2)[] u; output image(2)[] v = [ u[p] | p in voxels(u) ]{modifiers};")


@pytest.mark.parametrize(
    "element",
    [
        "F(z + 0.25) if inside(z + 0.25, F) else 0",
        "1 if inside(z + 0.25, F) && F(z + 0.25) > 0 else 0",
        "0 if !inside(z + 0.25, F) || F(z + 0.25) < 0 else 1",
        "guarded(z + 0.25)",
    ],
)
def test_a_halo_does_not_check_a_probe_that_inside_rules_out(viz, element):
    source = f"""image(1)[] u = [ 1.0 | x in 0..9 ];
        field#0(1)[] F = tent ⊛ u;
        function real guarded(real x) {{ if (!inside(x, F)) return 0; return F(x); }}
        main {{ print(sum{{ {element} | z in 0..10 }}.split(u, 2).halo(u, 2).merge(add)); }}"""
    assert viz.run(source).stdout == "9"


@pytest.mark.parametrize(
    "outer",
    [
        "sum{ 1 | q in voxels(copied(u)) }.split(u, 2).merge(add)",
        "sum{ u[p] | p in voxels(u) }.split(u, 2).merge(joined)",
    ],
)
def test_an_input_split_is_refused_in_the_domain_and_the_merge_of_another(viz, outer):
    source = f"""input image(1)[] u;
        function image(1)[] copied(image(1)[] a) = [ a[x] | x in 0..3 ].split(a, 2).merge(max);
        function real joined(real a, real b) = a + b + copied(u)[0];
        main {{ print({outer}); }}"""
    assert "inside another" in viz.refuse(source)


def test_no_image_is_made_over_the_voxels_of_a_split_input_by_any_name(viz):
    assert "have voxels of their own" in viz.refuse(ALIAS.replace("voxels(v)", "voxels(u)"))
    check_alias(viz.compile(ALIAS))


def test_a_launch_that_is_put_off_does_not_see_later_writes(viz):
    source = """main {
        real[] t = fill(4, 0.0);
        real[] s = fill(4, 0.0);
        image(2)[] y = [ 0.0 | j in 0..1023, i in 0..1023 ];
        image(2)[] z = y;
        foreach (i in 0..3) { t[i] = i + 1; y = [ y[p] + sum(t[0..3]) | p in voxels(y) ]; }
        foreach (i in 0..3) { s[i] = i + 1; z = [ z[p] + sum(s if p[1] < 10 else t) | p in voxels(z) ]; }
        print(y[0, 0], " ", z[0, 0]);
    }"""
    program = viz.compile(source)
    assert program.run().stdout == program.run("--memory", "4M").stdout == f"{1 + 3 + 6 + 10} {1 + 3 + 6 + 10}"


def test_a_stencil_may_have_any_offset(viz):
    source = """input int far = 1000000000;
        input int most = 2147483647;
        input image(2)[] u;
        output image(2)[] around = [ wrap(u)[p + {0, far}] | p in voxels(u) ];
        output image(2)[] back = [ u[p[0], p[1] + most + most] | p in voxels(u) ];"""
    u = np.arange(600 * 600, dtype=np.float32).reshape(600, 600)
    run = viz.run(source, "--blocks", "3", u=u)
    assert np.array_equal(run["around"], np.roll(u, -(10**9), axis=0))
    assert np.array_equal(run["back"], u[np.maximum(np.arange(600) - 2, 0)])


@pytest.mark.parametrize("arguments", [[], ["--memory", "1M"]])
def test_serial_loops_read_and_write_what_launches_make(viz, arguments):
    source = """
        input image(2)[] u;
        output real total;
        output int[2][] steps;
        output int primes;
        main {
            auto v = [ 2 * u[p + {1, 0}] | p in voxels(u) ];
            total = 0;
            foreach (y in 0..size(v)[1] - 1) total += v[y, y];
            steps = { {int(a), 1} | a in samples(v) };
            auto before = steps;
            foreach (i in 1..length(steps) - 1) steps[i] = steps[i - 1] + before[i];
            bool[] is_prime = { i > 1 | i in 0..9999 };
            foreach (i in 2..99) if (is_prime[i]) foreach (k in i..9999 / i) is_prime[k * i] = false;
            primes = count_bits(is_prime);
        }"""
    u = np.random.default_rng(0).integers(0, 10, (600, 700)).astype(np.float32)
    run, v = viz.run(source, *arguments, u=u), 2 * np.c_[u[:, 1:], u[:, -1]]
    assert run["total"].item() == v.trace()
    np.testing.assert_array_equal(run["steps"], np.c_[v.ravel().astype(int), np.ones(v.size, int)].cumsum(0))
    assert run["primes"].item() == 1229
