"""Elements that start from scattered seeds run in the order of their positions, and nothing shows it."""

import numpy as np
import pytest

SOURCE = """
input image(2)[] u;
input vec2[] seeds;
input int[] table;
field#0(2)[] F = tent ⊛ u;

function real walk(vec2 seed) {
    real total = 0;
    foreach (k in 0..length(table)) total += F(seed + [k, 0]);
    return total;
}

output real[] sums = { walk(seeds[i]) + table[i / 400] | i in indices(seeds) };
output vec2[] ends;

strand Walker(vec2 seed, int id) {
    output vec2 end = seed;
    vec2[] trail = {};
    update {
        trail = trail @ end;
        if (F(end) > 30) {
            if (id % 50 == 0) print(id + table[id / 200], " ");
            end[1] = length(trail);
            stabilize;
        }
        end += [1, 0];
    }
}
create_collection { Walker(seeds[i], i) | i in indices(seeds) }
main { ends = Walker.end; }
"""

# The field is x, so its values are whole numbers at these seeds.
RAMP = np.tile(np.arange(40, dtype=np.float32), (40, 1))
SEEDS = np.random.default_rng(0).integers(0, 30, (500, 2)).astype(np.float32)


@pytest.fixture(scope="module")
def program(module_viz):
    return module_viz.compile(SOURCE)


def test_explain_says_so(viz):
    text = viz.command("--explain", viz.write(SOURCE)).succeeded().stdout
    assert text.count("runs in the order of the positions in") == 2


@pytest.mark.parametrize("arguments", [["-n", 1], ["-n", 2], ["--blocks", 3], ["-l", 1000]])
def test_results_and_text_keep_their_places(program, arguments):
    run = program.run(*arguments, u=RAMP, seeds=SEEDS, table=np.zeros(3, np.int32))
    assert run["sums"].tolist() == (4 * SEEDS[:, 0] + 6).tolist()
    assert run["ends"].tolist() == [[31, 32 - x] for x in SEEDS[:, 0]]
    assert run.stdout.split() == [str(i) for i in range(0, 500, 50)]


@pytest.mark.parametrize(("entries", "culprit", "printed"), [(1, "element 400", 0), (2, "strand 400", 8)])
def test_the_first_fault_is_reported(program, entries, culprit, printed):
    run = program.attempt(u=RAMP, seeds=SEEDS, table=np.zeros(entries, np.int32))
    assert culprit in run.refusal()
    assert run.stdout.split() == [str(50 * i) for i in range(printed)]
