"""Stencils that follow each other run in one pass over memory, and give what they would give one by one."""

import numpy as np
import pytest
from stencils import STEPS, shifted, states_of_steps

from support import execute_metered, write_nrrd


@pytest.mark.parametrize("flags", [[], ["--lanes=4", "--double"]])
def test_steps_with_any_reach_and_border(viz, flags):
    program = viz.compile(STEPS, *flags)
    random = np.random.default_rng(len(flags))
    for number, shape in enumerate([(70, 64, 64), (23, 170, 75), (3, 301, 300), (65, 129, 33), (1, 700, 401)] * 2):
        initial = random.uniform(0, 100, shape).astype(np.float32)
        reach = [int(k) for k in random.integers(-2, 3, 3)]
        mode, steps, kept = (0 if number < 5 else number - 5), int(random.integers(4, 12)), int(random.integers(0, 9))
        states = states_of_steps(initial, reach, mode, steps)
        inputs = {"initial": write_nrrd(viz.folder / "initial.nrrd", initial), "reach": reach, "mode": mode}
        fused, shared, apart = (
            program.run(*split, steps=steps, kept=kept, **inputs) for split in (("-n", 1), ("-n", 2), ("--blocks", 2))
        )
        np.testing.assert_allclose(fused["result"], states[-1], 1e-5)
        np.testing.assert_allclose(fused["snapshot"], states[kept if kept <= steps else 0], 1e-5)
        np.testing.assert_allclose(fused["peeks"][1:], [state[0, 2, 1] for state in states[kept + 2 :][:1]], 1e-5)
        assert fused["result"].tobytes() == shared["result"].tobytes() == apart["result"].tobytes()


@pytest.mark.parametrize("flags", [[], ["--double"]])
def test_a_stencil_reads_every_stored_type(viz, flags):
    source = """
        input image(3)[] u;
        input int[3] far;
        output image(3)[] v;
        main { v = [ u[p + far] - u[p - {1, 0, 0}] | p in voxels(u) ]; }"""
    program, random = viz.compile(source, *flags), np.random.default_rng(0)
    for dtype in "uint8", "int8", "int16", "uint16", "int32", "int64", "float32", "float64":
        u = random.integers(0 if dtype[0] == "u" else -100, 100, (45, 77, 83)).astype(dtype)
        far = [int(k) for k in random.integers(-3, 4, 3) * random.choice([1, 9])]
        expected = shifted(u.astype(float), far, 0) - shifted(u, [-1, 0, 0], 0)
        np.testing.assert_array_equal(program.run(u=u, far=far)["v"], expected)


def test_results_of_several_types_and_with_several_readers(viz):
    program = viz.compile("""
        input image(2)[] u;
        output image(2)[] divergence;
        output image(2)[] wave;
        output real total;
        main {
            auto slope = [ [u[p + {1, 0}] - u[p], u[p + {0, 1}] - u[p]] * exp(u[p]) | p in voxels(u) ];
            auto signs = [ int(slope[p - {1, 0}][0] < slope[p][1] + slope[p - {0, 1}][1]) | p in voxels(slope) ];
            divergence = [ signs[p + {0, 1}] - signs[p - {0, 1}] + signs[p + {2, 0}] | p in voxels(signs) ];
            auto before = u;
            auto now = u;
            foreach (step in 1..5) {
                auto next = [ now[p + {0, 1}] + now[p - {0, 1}] - before[p] | p in voxels(now) ];
                before = now;
                now = next;
            }
            total = sum(samples(before));
            wave = now;
        }""")
    u = np.random.default_rng(0).integers(0, 2, (611, 517)).astype(np.float32)

    def at(image, x, y):
        return shifted(image, [x, y], 0)

    across, down = ((at(u, *offset) - u) * np.exp(u) for offset in ((1, 0), (0, 1)))
    signs = (at(across, -1, 0) < down + at(down, 0, -1)).astype(int)
    before = now = u
    for _ in range(5):
        before, now = now, at(now, 0, 1) + at(now, 0, -1) - before
    run = program.run(u=u)
    np.testing.assert_array_equal(run["divergence"], at(signs, 0, 1) - at(signs, 0, -1) + at(signs, 2, 0))
    np.testing.assert_array_equal(run["wave"], now)
    assert run["total"].item() == before.sum()


def test_images_between_stencils_take_no_memory(viz):
    program = viz.compile("""
        import "volume";
        input image(3)[] u;
        output image(3)[] result;
        main { result = gaussian(u, 1.5); }""")
    u = np.ones((240, 240, 240), np.float32)
    arguments = ["-n", 2, "-u", write_nrrd(viz.folder / "u.nrrd", u)]
    run, peak = execute_metered([program.path, *arguments], viz.folder)
    run.succeeded()
    assert 2 * u.nbytes < peak < 2.6 * u.nbytes
