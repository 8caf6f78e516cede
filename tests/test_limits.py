"""Short programs that expand beyond reason. `frontend/limits.py` has the limits on the text itself."""

import math

import pytest


def doubling(first, step, use):
    steps = "\n".join(step.format(new=f"f{i}", old=f"f{i - 1}", i=i) for i in range(1, 40))
    return f"input real r;\n{first}\n{steps}\nmain {{ print({use}); }}"


@pytest.mark.parametrize(
    "source",
    [
        doubling("function real f0(real x) = x * x;", "function real {new}(real x) = {old}({old}(x) + {i});", "f39(r)"),
        doubling("field(1)[] f0(x) = sin(x);", "field(1)[] {new} = {old} ∘ {old};", "f39(r)"),
        "input real r;\ninput tensor[64,64] m; main { print(m • m); }",
    ],
    ids=["calls", "fields", "tensors"],
)
def test_a_line_that_expands_too_far_is_named(viz, source):
    message = viz.refuse(source)
    assert message.startswith("prog.viz:") and "the limit is 100000 operations" in message
    assert message.count("error") == 1


def test_derivatives_go_up_to_order_16(viz):
    def source(order):
        return f"input real r = 1; field(1)[] F(x) = x^16; main {{ print({'∇' * order}F(r)); }}"

    assert float(viz.run(source(16), flags=["--double"]).stdout) == math.factorial(16)
    assert "order is too high: the limit is 16" in viz.refuse(source(17))
