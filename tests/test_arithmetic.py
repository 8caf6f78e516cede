"""Operations across lanes, at every width and on each instruction set, against NumPy."""

import math
import platform

import numpy as np
import pytest


def round_away(x):
    return np.copysign(np.floor(np.abs(x)) + (np.abs(x) % 1 >= 0.5), x)


def saturated(x):
    return np.clip(np.trunc(np.nan_to_num(x, posinf=1e10, neginf=-1e10)), -(2**31), 2**31 - 1)


EXACT = {
    "floor(a)": lambda a, b: np.floor(a),
    "ceil(a)": lambda a, b: np.ceil(a),
    "trunc(a)": lambda a, b: np.trunc(a),
    "round(a)": lambda a, b: round_away(a),
    "|a|": lambda a, b: np.abs(a),
    "sqrt(a)": lambda a, b: np.sqrt(a),
    "a / b": np.divide,
    "fmod(a, b)": np.fmod,
    "min(a, b)": lambda a, b: np.where(b < a, b, a),
    "max(a, b)": lambda a, b: np.where(a < b, b, a),
    "real(int(a))": lambda a, b: saturated(a),
}
CLOSE = {
    "exp(a)": lambda a, b: np.exp(a),
    "log(a)": lambda a, b: np.log(a),
    "log2(a)": lambda a, b: np.log2(a),
    "log10(a)": lambda a, b: np.log10(a),
    "sin(a)": lambda a, b: np.sin(a),
    "cos(a)": lambda a, b: np.cos(a),
    "tan(a)": lambda a, b: np.tan(a),
    "asin(a)": lambda a, b: np.arcsin(a),
    "acos(a)": lambda a, b: np.arccos(a),
    "atan(a)": lambda a, b: np.arctan(a),
    "erf(a)": lambda a, b: np.vectorize(math.erf)(a),
    "erfc(a)": lambda a, b: np.vectorize(math.erfc)(a),
    "atan2(a, b)": np.arctan2,
    "pow(a, b)": np.power,
}
# An array of exponents keeps NumPy from taking a square root, which treats -inf otherwise.
CLOSE |= {
    f"pow(a, {power})": lambda a, b, power=power: np.power(a, np.full_like(a, power))
    for power in (0.5, -0.5, 1.5, -2.5, 3.0, -1.0, -4.0, 7.5)
}
SOURCE = f"""
    input real[] xs;
    input int[] ns;
    output real[{len(EXACT)}][] exact = {{ {{ {", ".join(EXACT)} }} | a in xs, b in xs }};
    output real[{len(CLOSE)}][] close = {{ {{ {", ".join(CLOSE)} }} | a in xs, b in xs }};
    output int[6][] whole = {{ {{ a * b, a / b if b != 0 else 0, a % b if b != 0 else 0, |a|, a >> b, a / 7 }}
                              | a in ns, b in ns }};
    main {{ }}"""

REALS = [0.0, -0.0, 0.5, -0.5, 0.49999997, 1, -1, 1.5, 2.5, -2.5, 0.3, -0.7, 3, 7.25]
REALS += [8388609, 3e9, -3e9, 1e-30, math.inf, -math.inf, math.nan]
INTEGERS = [0, 1, -1, 2, -2, 7, -7, 31, 32, 1000, 46341, 2**31 - 1, -(2**31)]

BUILDS = [
    ("clang", "--lanes=16"),
    ("clang", "--lanes=4"),
    ("clang", "--lanes=1"),
    ("clang", "--double"),
    ("gcc", ""),
    ("gcc", "--double --lanes=16"),
]
if platform.machine() == "x86_64":
    BUILDS += [
        ("clang -mno-avx512f", ""),
        ("gcc -mno-avx512f", "--lanes=16"),
        ("clang -mno-sse3", ""),
        ("gcc -mno-sse3", "--double"),
    ]


def whole_results(a, b):
    def quotient(x, y):
        return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)

    results = [a * b, b and quotient(a, b), b and a - quotient(a, b) * b, abs(a), a >> (b & 31), quotient(a, 7)]
    return [(value + 2**31) % 2**32 - 2**31 for value in results]


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_ordinary_and_special_values(viz, compiler, flags):
    real = np.float64 if "--double" in flags else np.float32
    xs = np.array(REALS, real)
    run = viz.compile(SOURCE, *flags.split(), CC=compiler).run(xs=xs, ns=np.array(INTEGERS, np.int32))
    a, b = (axis.ravel().astype(float) for axis in np.meshgrid(xs, xs, indexing="ij"))
    with np.errstate(all="ignore"):
        for got, (name, function) in zip(run["exact"].T, EXACT.items(), strict=True):
            np.testing.assert_array_equal(got, function(a, b).astype(real), name)
        for got, (name, function) in zip(run["close"].T, CLOSE.items(), strict=True):
            precision = np.finfo(real)
            np.testing.assert_allclose(
                got, function(a, b).astype(real), 8 * precision.eps, precision.tiny, err_msg=name
            )
    assert run["whole"].tolist() == [whole_results(a, b) for a in INTEGERS for b in INTEGERS]


def test_powers_that_underflow(viz):
    random = np.random.default_rng(0)
    logs = random.choice([-1, 1], 20000) * 2 ** random.uniform(-22, 6.9, 20000)
    bases = (2**logs).astype(np.float32)
    powers = (random.uniform(-260, -60, 20000) / logs).astype(np.float32)
    source = "input real[] a; input real[] b; output real[] ys = { pow(a[i], b[i]) | i in indices(a) }; main { }"
    precision = np.finfo(np.float32)
    np.testing.assert_allclose(
        viz.compile(source).run(a=bases, b=powers)["ys"],
        bases.astype(float) ** powers,
        8 * precision.eps,
        precision.smallest_subnormal,
    )


@pytest.mark.parametrize("flags", ["", "--lanes=1", "--lanes=4", "--lanes=8"])
def test_exp_over_its_whole_range(viz, flags):
    xs = np.concatenate([np.linspace(-110, 95, 100001), np.random.default_rng(1).normal(0, 0.01, 1000)]).astype(
        np.float32
    )
    source = """input real[] xs;
        output real[] free = { exp(x) | x in xs };
        output real[] bounded = { exp(max(-86, x)) | x in xs };
        main { }"""
    run = viz.compile(source, *flags.split()).run(xs=xs)
    precision = np.finfo(np.float32)
    for name, least in ("free", -np.inf), ("bounded", -86):
        with np.errstate(over="ignore"):
            expected = np.exp(np.maximum(least, xs.astype(float))).astype(np.float32)
        np.testing.assert_allclose(run[name], expected, 2 * precision.eps, precision.smallest_subnormal)
