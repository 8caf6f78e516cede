"""Derivatives of random field expressions, against finite differences in double precision."""

import random

import numpy as np
import pytest

from support import write_nrrd

# s, v and m stand for scalar, vector and matrix fields. Arguments are kept where each function is smooth.
FORMS = {
    "s": [
        "({s} + {s})", "({s} - 0.3 * {s})", "({s} * {s})", "({s} / (2 + {s}^2))", "-{s}", "({s})^3", "(2 + {s}^2)^-2",
        "(2 + sin({s}))^cos({s})", "(2 + cos({s}))^power", "sqrt(1 + {s}^2)", "exp(sin({s}))", "log(2 + sin({s}))",
        "log2(2 + sin({s}))", "log10(2 + cos({s}))", "tan(0.5 * sin({s}))", "asin(0.5 * sin({s}))",
        "acos(0.5 * cos({s}))", "atan({s})", "erf({s})", "erfc({s})", "atan2({s}, 2 + cos({s}))", "|{s}|",
        "min({s}, {s})", "max({s}, 0.1)", "clamp(-0.2, 0.4, {s})", "lerp({s}, {s}, {s})", "fmod({s}, 2 + sin({s}))",
        "({v} • {v})", "|{v} + [3, 0, 0]|", "({v})[1]", "trace({m})", "det({m})", "({m} : {m})", "(∇•({v}))",
        "(({s}) ∘ ({v}))", "(branching ∘ ({v}))", "(looping ∘ ({v}))", "(eigenvalue ∘ ({v}))",
    ],
    "v": [
        "({v} + {v})", "({s} * {v})", "({v} × {v})", "normalize({v} + [0, 4, 0])", "modulate({v}, {v})", "({m} • {v})",
        "[{s}, {s}, {s}]", "(∇({s}))", "(∇×({v}))", "({m})[:, 2]", "(axis ∘ ({v}))",
    ],
    "m": ["({v} ⊗ {v})", "transpose({m})", "({m} • {m})", "inv(0.1 * {m} + 3 * identity[3])", "(∇⊗({v}))"],
}  # fmt: skip
LEAVES = {"s": ["F", "G", "height"], "v": ["V", "place"], "m": ["(∇⊗V)", "(V ⊗ place)"]}

PREAMBLE = """
    input image(3)[] u;
    input image(3)[3] w;
    input vec3[] points;
    input int power = 3;
    field#9(3)[] F = bspln5#9 ⊛ u;
    field#9(3)[] G = (c4hexic#9 ⊛ w)[2];
    field#9(3)[3] V = bspln5#9 ⊛ w;
    field#9(3)[] height(x) = x[2] - x[0] * x[1];
    field#9(3)[3] place(x) = x;
    function real wander(vec3 x) {
        real total = x[0];
        foreach (k in 1..power) {
            if (total > 1) return total * x[1];
            total = total * cos(x[k % 3]) + 0.3;
        }
        return total;
    }
    function mat3 spread(vec3 x) = [[3 + sin(x[0]), 0.3 * x[1], 0.1], [0, 0, 0.2 * cos(x[2])], [0, 0, -3 + 0.1 * x[0]]];
    field#9(3)[] branching(x) = sin(x[0]) * x[1] if x[2] > 0 else exp(x[1]);
    field#9(3)[] looping(x) = wander(x);
    field#9(3)[] eigenvalue(x) = evals(spread(x))[1] + evals([[x[0] + 5, x[1]], [0, x[2]]])[0];
    field#9(3)[3] axis(x) = evecs(spread(x))[0] * (evecs(spread(x))[0] • [1, 0, 0]);
"""

STEP = 1e-5
FIELDS_IN_A_PROGRAM = 4


def expression(rng, kind, depth, form=None):
    if depth == 0:
        return rng.choice(LEAVES[kind])
    form = form or rng.choice(FORMS[kind])
    while "{" in form:
        at = form.index("{")
        form = f"{form[:at]}({expression(rng, form[at + 1], rng.randrange(depth))}){form[at + 3 :]}"
    return form


def scalar_field(rng, kind, form):
    """An expression whose outermost form is given, brought down to a scalar."""
    return {"s": "{}", "v": "({}) • [1, -2, 0.5]", "m": "[1, -2, 0.5] • ({}) • [0.3, 1, -1]"}[kind].format(
        expression(rng, kind, 2, form)
    )


ALL_FORMS = [(kind, form) for kind, forms in FORMS.items() for form in forms]


@pytest.mark.parametrize("first", range(0, len(ALL_FORMS), FIELDS_IN_A_PROGRAM))
def test_gradient_and_hessian(viz, first):
    rng = random.Random(first)
    fields = [scalar_field(rng, *form) for form in ALL_FORMS[first : first + FIELDS_IN_A_PROGRAM]]
    declarations = "".join(f"field#2(3)[] E{i} = {field};\n" for i, field in enumerate(fields))
    outputs = "".join(
        f"output real v{i} = E{i}(x); output vec3 g{i} = ∇E{i}(x); output mat3 h{i} = ∇⊗∇E{i}(x);\n"
        for i in range(len(fields))
    )
    source = f"""{PREAMBLE}{declarations}
        strand S(vec3 x) {{ {outputs} update {{ stabilize; }} }}
        create_array {{ S(x) | x in points }}"""

    numbers = np.random.default_rng(first)
    placing = {"origin": [-6, -5, -6], "directions": [[1.1, 0.2, 0], [-0.1, 0.9, 0.1], [0, 0.1, 1.2]]}
    images = {
        "u": write_nrrd(viz.folder / "u.nrrd", numbers.uniform(-1, 1, (12, 12, 12)), **placing),
        "w": write_nrrd(viz.folder / "w.nrrd", numbers.uniform(-1, 1, (12, 12, 12, 3)), **placing),
    }
    centres = numbers.uniform(-1, 1, (12, 1, 3))
    points = centres + STEP * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    run = viz.compile(source, "--double").run(points=points.reshape(-1, 3), **images)

    for i, field in enumerate(fields):
        value, gradient, hessian = (run[f"{name}{i}"].reshape(12, 7, -1) for name in "vgh")
        for lower, higher in (value, gradient), (gradient, hessian):
            differences = ((lower[:, 1:4] - lower[:, 4:]) / (2 * STEP)).transpose(0, 2, 1).reshape(12, -1)
            assert np.isfinite(higher).all(), field
            np.testing.assert_allclose(higher[:, 0], differences, rtol=1e-5, atol=1e-6, err_msg=field)
        matrices = hessian.reshape(-1, 3, 3)
        assert (matrices == matrices.transpose(0, 2, 1)).all(), field


def test_what_does_not_depend_on_the_position_has_no_slope_even_at_a_singularity(viz):
    source = """input int n = 3;
        function real in_loop(real x) {
            real w = 0;
            real r = 0;
            foreach (i in 1..n) { r += x * x * sqrt(w); w += 1; }
            return r;
        }
        function real in_branch(real x) {
            real y = 0;
            if (x > 5) y = x - 5;
            return sqrt(2 * y);
        }
        field(1)[] L(x) = in_loop(x);
        field(1)[] B(x) = in_branch(x);
        field(1)[] M(x) = sqrt(3 * max(0.0, x - 5)) + sqrt(0 if x < 5 else x);
        output real[] found = { ∇L(2.0), ∇∇L(0.0), ∇B(real(n)), ∇∇B(real(n)), ∇M(real(n)), ∇B(7.0) };
        main { }"""
    np.testing.assert_allclose(viz.run(source)["found"], [4 * (1 + 2**0.5), 2 * (1 + 2**0.5), 0, 0, 0, 0.5], rtol=1e-6)
