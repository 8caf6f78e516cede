"""Programs that run in blocks, with what NumPy says of them. Their numbers are whole, so every order of sums agrees."""

import numpy as np

# Only the run can tell whether `v` is the image that is split.
ALIAS = """input bool same;
    image(1)[] u = [ real(x) | x in 0..9 ];
    image(1)[] v = u if same else [ 2.0 * x | x in 0..9 ];
    output image(1)[] doubled = [ 2 * v[p] | p in voxels(v) ].split(u, 2).merge(max);"""


def check_alias(program):
    assert program.run(same=False)["doubled"].tolist() == [4 * x for x in range(10)]
    assert "prog.viz:4: the blocks of a split input have voxels of their own" in program.fail(same=True)


IMAGES = """
import "volume";

input image(3)[] u;
input image(3)[] jumps;
input int r;
input int[3] n;
input int extra;
output image(3)[] column;
output image(3)[] wrapped;
output image(3)[] mirrored;
output image(3)[] iterated;
output image(3)[] turned;
output image(3)[] halved;
output image(3)[] jumped;
output image(3)[] bytes;
output image(3)[] smooth;

function real plus(real a, real b) = a + b;

main {
    column = [ sum{ u[p[0], p[1], p[2] + k] | k in -r..r } | p in voxels(u) ].split(n[0], n[1], n[2]);
    wrapped = [ wrap(column)[p[0] + 1, p[1] - r, p[2] + r] | p in voxels(u) ].split(n[2], n[0], n[1]);
    mirrored = [ mirror(wrapped)[p[0], p[1], p[2] - r] | p in voxels(u) ];
    iterated = u;
    foreach (step in 1..5)
        iterated = [ max(iterated[p + {0, 0, 1}], iterated[p - {1, 0, 1}]) - 1 | p in voxels(u) ].output_halo(extra);
    int[3] s = size(u);
    turned = [ iterated[z, y, x] | z in 0..s[0] - 1, y in 0..s[1] - 1, x in 0..s[2] - 1 ];
    halved = [ column[2 * x, y, 2 * z] | z in 0..(s[2] - 1) / 2, y in 0..s[1] - 1, x in 0..(s[0] - 1) / 2 ];
    jumped = [ column[p + {0, 0, int(jumps[p])}] | p in voxels(u) ].halo(column, r).split(1, 1, n[2]);
    bytes = [ 20 * mirrored[p] - 300 | p in voxels(u) ].as(uint8);
    smooth = gaussian(column, 1.3);
    print(sum(samples(mirrored)), " ", sum{ u[p] | p in voxels(u) }.split(u, n[0], n[1], n[2]).merge(plus), "\\n");
    print(sum(samples(smooth)), "\\n");
}
"""

SEQUENCES = """
input int[] xs;
output int[] odd;
output int[] sums;
output int[] peaks;
output int[] sorted;
output int[] places;
output int[] bounds;
output int[] gathered;
output int[] counts;

function int greater(int a, int b) = a if a > b else b;

main {
    int[] ys = { 3 * x + 1 | x in xs };
    odd = { y | y in ys where y % 2 == 1 };
    sums = offsets(ys);
    peaks = scan(greater, 0, ys);
    sorted = sort(ys);
    places = order(ys);
    bounds = lower_bounds(sorted, xs);
    gathered = gather(ys, places);
    counts = scatter(ys, places, fill(length(xs), 0));
    print(sum(odd), " ", reduce(greater, 0, ys), " ", sorted[length(xs) / 2], "\\n");
}
"""


def image_inputs(rng):
    shape, r = rng.integers(1, [24, 12, 40]), int(rng.integers(0, 9))
    return {
        "u": rng.integers(0, 9, shape).astype(np.float32),
        "jumps": rng.integers(-r, r + 1, shape).astype(np.float32),
        "r": r,
        "n": rng.integers(1, 8, 3).tolist(),
        "extra": int(rng.integers(0, 7)),
    }


def shifted(array, offsets, mode):
    """The samples at each index plus the offsets, which have x first."""
    reach = max(map(abs, offsets))
    padded = np.pad(array, reach, mode)
    return padded[tuple(slice(reach + d, reach + d + n) for d, n in zip(offsets[::-1], array.shape, strict=True))]


def check_images(run, u, jumps, r, **_):
    column = sum(shifted(u, (0, 0, k), "edge") for k in range(-r, r + 1))
    wrapped = shifted(column, (1, -r, r), "wrap")
    mirrored = shifted(wrapped, (0, 0, -r), "symmetric")
    iterated = u
    for _ in range(5):
        iterated = np.maximum(shifted(iterated, (0, 0, 1), "edge"), shifted(iterated, (-1, 0, -1), "edge")) - 1
    z, y, x = np.indices(u.shape)
    expected = {
        "column": column,
        "wrapped": wrapped,
        "mirrored": mirrored,
        "iterated": iterated,
        "turned": iterated.T,
        "halved": column[::2, :, ::2],
        "jumped": column[np.clip(z + jumps.astype(int), 0, len(u) - 1), y, x],
        "bytes": np.clip(20 * mirrored - 300, 0, 255),
    }
    assert [name for name, values in expected.items() if not np.array_equal(run[name], values)] == []
    assert run["bytes"].dtype == np.uint8
    assert [float(word) for word in run.stdout.split()[:2]] == [mirrored.sum(), u.sum()]


def assert_same_bits(run, other):
    assert run.stdout == other.stdout and run.files() == other.files()
    assert [
        name for name in run.files() if (run.folder / name).read_bytes() != (other.folder / name).read_bytes()
    ] == []


def check_sequences(run, xs):
    ys = 3 * xs + 1
    places = np.argsort(ys, kind="stable")
    counts = np.zeros_like(ys)
    counts[places] = ys
    expected = {
        "odd": ys[ys % 2 == 1],
        "sums": np.concatenate([[0], np.cumsum(ys)]),
        "peaks": np.maximum.accumulate(ys),
        "sorted": np.sort(ys),
        "places": places,
        "bounds": np.searchsorted(np.sort(ys), xs),
        "gathered": np.sort(ys),
        "counts": counts,
    }
    assert [name for name, values in expected.items() if not np.array_equal(run[name], values)] == []
    assert [int(word) for word in run.stdout.split()] == [expected["odd"].sum(), ys.max(), np.sort(ys)[len(ys) // 2]]
