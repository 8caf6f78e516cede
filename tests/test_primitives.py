"""Each primitive against a plain serial model, at lengths around 0, the lane width and the chunk size."""

import itertools

import numpy as np
import pytest

LENGTHS = [0, 1, 2, 3, 4, 5, 15, 16, 17, 33, 1000, 16383, 16384, 16385, 32769, 50001]
MODULUS = 1009

# x -> scale * x + shift. Composing these is associative and does not commute.
PREAMBLE = f"""
    struct Map {{ int scale; int shift; }}
    function Map then(Map f, Map g) = Map(f.scale * g.scale % {MODULUS}, (f.shift * g.scale + g.shift) % {MODULUS});
    function int[2][] plain(auto maps) = {{ {{m.scale, m.shift}} | m in maps }};
    function int digest(auto s) = sum{{ (i % 7 + 1) * s[i] | i in indices(s) }} + 1000 * length(s);
    function int digest_maps(auto maps) = digest({{ 3 * m.scale + m.shift | m in maps }});
    function int sum_of(int a, int b) = a + b;
    const Map SAME = Map(1, 0);
    input int[] all_keys;
    input int[2][] all_maps;
    input int n;
"""
DATA = """
    int[] keys = all_keys[0..n - 1];
    Map[] maps = { Map(m[0], m[1]) | m in all_maps[0..n - 1] };
    int[] runs = { k / 60 | k in keys };
"""


def then(f, g):
    return f[0] * g[0] % MODULUS, (f[1] * g[0] + g[1]) % MODULUS


def scanned(maps, inclusive=True):
    return list(itertools.accumulate(maps, then, initial=(1, 0)))[slice(1, None) if inclusive else slice(-1)]


def by_run(runs, maps):
    return [
        (key, [m for _, m in run]) for key, run in itertools.groupby(zip(runs, maps, strict=True), lambda pair: pair[0])
    ]


def accumulated(f, values, places, old):
    for value, place in zip(values, places, strict=True):
        old[place] = f(old[place], value)
    return old


def stable_order(keys):
    return sorted(range(len(keys)), key=keys.__getitem__)


# Each is a sequence of ints or of Maps, from the keys k, the maps m and the runs r.
SCANS = {
    "{reduce(then, SAME, maps)}": lambda k, m, r: [(1, 0), *scanned(m)][-1:],
    "scan(then, SAME, maps)": lambda k, m, r: scanned(m),
    "scan_exclusive(then, SAME, maps)": lambda k, m, r: scanned(m, False),
    "scan_by_key(then, SAME, runs, maps)": lambda k, m, r: [x for _, run in by_run(r, m) for x in scanned(run)],
    "scan_exclusive_by_key(then, SAME, runs, maps)": lambda k, m, r: [
        x for _, run in by_run(r, m) for x in scanned(run, False)
    ],
    "reduce_by_key(then, SAME, runs, maps).values": lambda k, m, r: [scanned(run)[-1] for _, run in by_run(r, m)],
    "reduce_by_key(then, SAME, runs, maps).keys": lambda k, m, r: [key for key, _ in by_run(r, m)],
    "scan(add, 0, keys)": lambda k, m, r: list(itertools.accumulate(k)),
    "scan(sum_of, 0, keys)": lambda k, m, r: list(itertools.accumulate(k)),
    "scan_exclusive(add, 0, keys)": lambda k, m, r: [0, *itertools.accumulate(k)][:-1],
    "offsets(keys)": lambda k, m, r: [0, *itertools.accumulate(k)],
}
SORTS = {
    "sort(keys)": lambda k, m, r: sorted(k),
    "order(keys)": lambda k, m, r: stable_order(k),
    "order({ {-real(f.scale % 3), real(f.shift % 5)} | f in maps })": lambda k, m, r: stable_order(
        [(-(a % 3), b % 5) for a, b in m]
    ),
    "sort_by_key(keys, maps).values": lambda k, m, r: [m[i] for i in stable_order(k)],
    "unique(runs)": lambda k, m, r: [key for key, _ in itertools.groupby(r)],
    "lower_bounds(sort(keys), { i | i in -1..70 })": lambda k, m, r: np.searchsorted(sorted(k), range(-1, 71)),
    "upper_bounds(sort(keys), keys)": lambda k, m, r: np.searchsorted(sorted(k), k, "right"),
    "{ g.key + length(g.members) | g in groups(keys) }": lambda k, m, r: [key + k.count(key) for key in sorted(set(k))],
    "{ i | g in groups(keys), i in g.members }": lambda k, m, r: stable_order(k),
}
MOVES = {
    "gather(maps, { n - 1 - i | i in indices(maps) })": lambda k, m, r: m[::-1],
    "scatter(maps, keys, fill(70, SAME))": lambda k, m, r: accumulated(lambda _, new: new, m, k, [(1, 0)] * 70),
    "accumulate(then, maps, keys, fill(70, SAME))": lambda k, m, r: accumulated(then, m, k, [(1, 0)] * 70),
    "keys[n / 3..n / 2 - 1] @ runs": lambda k, m, r: k[len(k) // 3 : len(k) // 2] + r,
    "{count_bits(keys), count_bits({ k > 9 | k in keys })}": lambda k, m, r: [
        sum(x.bit_count() for x in k),
        sum(x > 9 for x in k),
    ],
    "{range(keys @ 5).min, range(keys @ 5).max}": lambda k, m, r: [min([*k, 5]), max([*k, 5])],
    "{ k | k in keys where k % 3 == 0 }": lambda k, m, r: [x for x in k if x % 3 == 0],
    "{ k + j | k in keys, j in 1..k % 4 where j != 2 }": lambda k, m, r: [
        x + j for x in k for j in range(1, x % 4 + 1) if j != 2
    ],
    "{ -keys[i] | i in indices(keys) where runs[i] == 0 }.into(keys)": lambda k, m, r: [
        x if run else -x for x, run in zip(k, r, strict=True)
    ],
}


def holds_maps(model):
    return isinstance(model([1], [(1, 1)], [0])[0] if len(model([1], [(1, 1)], [0])) else 0, tuple)


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(5)
    keys = rng.integers(0, 64, LENGTHS[-1])
    keys[9000:42000] %= 60  # one run that spans whole chunks
    maps = rng.integers(1, MODULUS, (LENGTHS[-1], 2))
    return {"all_keys": keys.astype(np.int32), "all_maps": maps.astype(np.int32)}


def modelled(model, data, n):
    keys = data["all_keys"][:n].tolist()
    return np.array(model(keys, list(map(tuple, data["all_maps"][:n].tolist())), [k // 60 for k in keys]), np.int64)


FAMILIES = pytest.mark.parametrize("family", [SCANS, SORTS, MOVES], ids=["scans", "sorts", "moves"])


@FAMILIES
@pytest.mark.parametrize("flags", ["", "--lanes=1 --long-int"])
def test_in_parallel(viz, data, family, flags):
    # One more element at the end, since an empty sequence has no file.
    outputs = "".join(
        f"output int[2][] r{i} = plain({text}) @ {{0, 0}};\n"
        if holds_maps(model)
        else f"output int[] r{i} = {text} @ 0;\n"
        for i, (text, model) in enumerate(family.items())
    )
    program = viz.compile(PREAMBLE + DATA + outputs, *flags.split())
    for n in LENGTHS:
        expected = [modelled(model, data, n) for model in family.values()]
        for threads in 1, 2, 7:
            run = program.run("--nworkers", threads, n=n, **data)
            for i, text in enumerate(family):
                assert run[f"r{i}"][:-1].ravel().tolist() == expected[i].ravel().tolist(), (text, n, threads)


@FAMILIES
def test_in_a_worker(viz, data, family):
    digests = ", ".join(f"{'digest_maps' if holds_maps(model) else 'digest'}({text})" for text, model in family.items())
    source = f"""{PREAMBLE}
        function auto worker(int n) {{ {DATA} return {{ {digests} }}; }}
        output int[{len(family)}][] digests = {{ worker(k) | k in 0..n }};"""
    for n, got in enumerate(viz.compile(source).run(n=40, **data)["digests"]):
        for digest, (text, model) in zip(got, family.items(), strict=True):
            s = modelled(model, data, n)
            s = s @ [3, 1] if s.ndim == 2 else s
            assert digest == s @ (np.arange(len(s)) % 7 + 1) + 1000 * len(s), (text, n)


def test_accumulate_into_a_large_sequence(viz, data):
    source = f"""{PREAMBLE}{DATA}
        output int[2][] r = plain(accumulate(then, maps, {{ k * 4700 | k in keys }}, fill(300000, SAME)));"""
    program = viz.compile(source)
    expected = modelled(lambda k, m, r: accumulated(then, m, [x * 4700 for x in k], [(1, 0)] * 300000), data, 5000)
    for threads in 1, 2, 7:
        assert (program.run("--nworkers", threads, n=5000, **data)["r"] == expected).all()


def test_real_keys_ranges_and_averages(viz):
    run = viz.run("""main {
        real[] s = {nan, 1, -0.0, nan, 0, -inf};
        print(sort(s), lower_bounds(sort(s), {0.0, nan}), upper_bounds(sort(s), {0.0, nan}), length(groups(s)), "\\n");
        auto box = range({[1, nan], [-2, 5], [0, 3]});
        print(box.min, box.max, merge_average(groups({7, 3, 7}), {[1, 2], [0, 0], [2, 6]}), "\\n");
    }""")
    assert run.stdout == "{-inf,-0,0,1,nan,nan}{1,4}{3,6}4\n[-2,3][1,5]{[0,0],[1.5,4]}\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("scan_by_key(add, 0, s, t)", "lengths are 3 and 4"),
        ("sort_by_key(s, t).keys", "lengths are 3 and 4"),
        ("scatter(s, t, t)", "lengths are 3 and 4"),
        ("{ 1 | i in indices(s) where i > 0 }.into(t)", "lengths are 3 and 4"),
        ("gather(s, t)", "index 3 is out of range for length 3"),
        ("scatter(t, t, s)", "index 3 is out of range for length 3"),
        ("scatter(s, { 200000 * i | i in s }, fill(300000, 0))", "index 400000 is out of range"),
        ("s[1..3]", "index 3 is out of range for length 3"),
        ("size(with_samples([ 0 | i in 0..3 ], s))", "length 3, but the image has 4 samples"),
        ("{ j | i in s, j in 0..1000000000 + i }", "too many elements"),
    ],
)
def test_a_misuse_names_the_callers_line(viz, call, words):
    message = viz.compile(f"input int n = 3; int[] s = 1..n; int[] t = 1..n + 1;\nmain {{\nprint({call}); }}").fail()
    assert "prog.viz:3" in message and words in message
