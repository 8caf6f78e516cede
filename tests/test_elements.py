"""Elements of several numbers, which lanes load and store whole: in full packets, in the last one, and under a mask."""

import numpy as np
import pytest

COUNT = 37
SOURCE = """
    input int n;
    output int[] pairs;
    output int[] fives;
    output real[] triples;
    output int[] bits;
    function auto flat(auto s, int width) = { s[i / width][i % width] | i in 0..width * length(s) - 1 };
    function auto stored(auto s) = gather(s, order({ -i | i in indices(s) }));
    main {
        int[2][] two = stored({ {i, -3 * i} | i in 0..n - 1 });
        long[4][] four = stored({ {long(i), 1, 2, long(i) * i} | i in 0..n - 1 });
        vec3[] three = stored({ [i, 0.5 * i, -1] | i in 0..n - 1 });
        pairs = flat(stored({ {p[1], p[0]} if p[0] % 3 == 0 else p | p in two }), 2);
        fives = flat({ {int(q[3]), int(q[0]), -1, int(q[2]), int(q[1])} | q in four where q[0] % 4 != 1 }, 5);
        triples = flat(stored({ [x[2], x[0], x[1]] | x in three }), 3);
        bits = { popcount(p[1]) + 100 * popcount(long(p[0]) << 40) | p in two };
    }"""


@pytest.mark.parametrize("flags", [[], ["--lanes=1"], ["--lanes=4"], ["--double"], ["--double", "--long-int"]])
def test_components_keep_their_places(viz, flags):
    run = viz.run(SOURCE, flags=flags, n=COUNT)
    up, down = range(COUNT), range(COUNT)[::-1]
    assert run["pairs"].tolist() == [x for i in up for x in ([-3 * i, i] if i % 3 == 0 else [i, -3 * i])]
    assert run["fives"].tolist() == [x for i in down if i % 4 != 1 for x in (i * i, i, -1, 2, 1)]
    assert np.array_equal(run["triples"], [x for i in up for x in (-1, i, 0.5 * i)])
    width = 64 if "--long-int" in flags else 32
    assert run["bits"].tolist() == [(-3 * i % 2**width).bit_count() + 100 * i.bit_count() for i in down]
