"""Short programs that expand beyond reason. `frontend/limits.py` has the limits on the text itself."""

import math
import re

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
def test_the_line_where_a_program_expands_too_far_is_named(viz, source):
    message = viz.refuse(source)
    assert message.startswith("prog.viz:") and re.search("the limit is 1[06]0000 operations", message)
    assert message.count("error") == 1


def test_derivatives_go_up_to_order_16(viz):
    def source(order):
        return f"input real r = 1; field(1)[] F(x) = x^16; main {{ print({'∇' * order}F(r)); }}"

    assert float(viz.run(source(16), flags=["--double"]).stdout) == math.factorial(16)
    assert "order is too high: the limit is 16" in viz.refuse(source(17))


def test_a_program_that_expands_too_far_is_refused(viz):
    message = viz.refuse("input tensor[16,16] m; main { auto p = m;\n" + "p = p • m;\n" * 100 + "print(p); }")
    assert "the program is too large" in message and "the limit is 160000 operations" in message


def test_a_filter_counts_once_and_its_faults_name_the_caller(viz):
    calls = "".join(f'print(length(cells(threshold(m, names[{i}], 0, {i + 1}))), " ");\n' for i in range(200))
    source = f"""import "filters"; input int wrong = -1;
        string[] names = {{ "nothing" if i == wrong else "scalars" | i in 0..199 }};
        mesh m = mesh([ real(i) | i in 0..200, j in 0..1 ]); main {{\n{calls}}}"""
    program = viz.compile(source)
    assert program.run().stdout.split() == [str(i + 1) for i in range(200)]
    for wrong in 0, 150:
        message = program.fail(wrong=wrong)
        assert f"prog.viz:{wrong + 4}: " in message and message.count("prog.viz") == 1 and "nothing" in message


def test_a_long_chain_of_joins_is_printed(viz):
    doublings = "".join(f"function string f{i + 1}(string x) = f{i}(f{i}(x));" for i in range(16))
    source = f'input string q = "a"; function string f0(string x) = x + q; {doublings} main {{ print(f16(q)); }}'
    assert "%s" in viz.emit_c(source)
