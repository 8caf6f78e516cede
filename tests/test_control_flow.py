"""Random nests of branches, loops and exits, against the same programs run by Python one strand at a time."""

import random

import numpy as np
import pytest

STRANDS = 37
MOST_STEPS = 4


class Stop(Exception):
    pass


class Writer:
    """Writes a program in Viz and in Python together. Each method gives both texts."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.functions = []

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def number(self, readable, depth=2):
        pick = self.random.choice
        kind = pick(["name", "name", "constant"] if depth == 0 else ["+", "-", "*", "if", "call", "sum", "name"])
        if kind == "constant":
            return (str(self.random.randrange(7)),) * 2
        if kind == "name" or (kind == "call" and not self.functions):
            return (pick(readable),) * 2
        (a, pa), (b, pb) = self.number(readable, depth - 1), self.number(readable, depth - 1)
        if kind == "if":
            c, pc = self.test(readable, depth - 1)
            return f"({a} if {c} else {b})", f"({pa} if {pc} else {pb})"
        if kind == "call":
            name = pick(self.functions)
            return f"{name}({a}, {b})", f"{name}({pa}, {pb})"
        if kind == "sum":
            k = self.fresh("k")
            return (
                f"sum{{ {k} * {b} % 5 | {k} in 1..{a} % 4 }}",
                f"sum({k} * {pb} % 5 for {k} in range(1, {pa} % 4 + 1))",
            )
        return f"(|{a} {kind} {b}| % 101)", f"(abs({pa} {kind} {pb}) % 101)"

    def test(self, readable, depth=1):
        if depth and self.random.random() < 0.3:
            (a, pa), (b, pb) = self.test(readable, depth - 1), self.test(readable, depth - 1)
            both = self.random.random() < 0.5
            return f"({a} {'&&' if both else '||'} {b})", f"({pa} {'and' if both else 'or'} {pb})"
        (a, pa), modulus = self.number(readable, depth), self.random.randrange(2, 5)
        return f"{a} % {modulus} == 0", f"{pa} % {modulus} == 0"

    def exit(self, readable, exits):
        kind = self.random.choice(exits)
        if kind == "return":
            a, pa = self.number(readable, 1)
            return f"return {a};", [f"return {pa}"]
        return f"{kind};", ["break" if kind == "break" else f"raise Stop('{kind}')"]

    def block(self, readable, writable, exits, depth):
        parts = [self.statement(readable, writable, exits, depth) for _ in range(self.random.randrange(1, 4))]
        return "{ " + " ".join(viz for viz, _ in parts) + " }", [f"    {line}" for _, lines in parts for line in lines]

    def loop(self, kind, readable, writable, exits, depth):
        k, (count, python_count) = self.fresh("k"), self.number(readable, 1)
        body, lines = self.block([*readable, k], writable, [*exits, "break"], depth - 1)
        if kind == "foreach":
            return f"foreach ({k} in 1..{count} % 5) {body}", [f"for {k} in range(1, {python_count} % 5 + 1):", *lines]
        if kind == "elements":
            return f"foreach ({k} in trail) {body}", [f"for {k} in trail:", *lines]
        viz = f"{{ int {k} = {count} % 5; while ({k} > 0) {{ {k} -= 1; {body} }} }}"
        return viz, [f"{k} = {python_count} % 5", f"while {k} > 0:", f"    {k} -= 1", *lines]

    def statement(self, readable, writable, exits, depth):
        kinds = ["assign", "assign", "swap", "append"]
        kind = self.random.choice(
            kinds + ["if", "else", "leave", "leave", "foreach", "while", "elements"] * (depth > 0)
        )
        (a, pa), (c, pc) = self.number(readable), self.test(readable)
        x, y = self.random.sample(writable, 2)
        if kind == "assign" or (kind == "leave" and not exits):
            return f"{x} = {a};", [f"{x} = {pa}"]
        if kind == "swap":
            return f"{{ int held = {x}; {x} = {y}; {y} = held; }}", [f"{x}, {y} = {y}, {x}"]
        if kind == "append":
            return f"if (length(trail) < 5) trail = trail @ {a};", [f"if len(trail) < 5: trail = trail + [{pa}]"]
        if kind in ("foreach", "while", "elements"):
            return self.loop(kind, readable, writable, exits, depth)
        then, lines = self.block(readable, writable, exits, depth - 1)
        if kind == "leave":
            leave, python_leave = self.exit(readable, exits)
            then, lines = f"{{ {then} {leave} }}", [*lines, f"    {python_leave[0]}"]
        if kind == "if" or self.random.random() < 0.5:
            return f"if ({c}) {then}", [f"if {pc}:", *lines]
        otherwise, other_lines = self.block(readable, writable, exits, depth - 1)
        return f"if ({c}) {then} else {otherwise}", [f"if {pc}:", *lines, "else:", *other_lines]

    def function(self):
        name = self.fresh("f")
        body, lines = self.block(["p", "q", "x", "y", "shared"], ["x", "y"], ["return"], 2)
        self.functions.append(name)
        viz = f"""function int {name}(int p, int q) {{
            int x = p; int y = 1; int[] trail = {{}}; {body} return x + y + sum(trail); }}"""
        return viz, [f"def {name}(p, q):", "    x, y, trail = p, 1, []", *lines, "    return x + y + sum(trail)"]


def write_programs(seed, in_lockstep):
    writer = Writer(seed)
    function, function_lines = writer.function()
    names = ["a", "b", "c", "id", "age", "shared"]
    update, update_lines = writer.block(names, names[:3], ["stabilize", "die", "continue"], 3)
    host, host_lines = writer.block(["a", "b", "c", "shared"], names[:3], [], 3)
    viz = f"""
        input int shared;
        {function}
        strand S(int id) {{
            int a = id; int b = 3 * id % 7; int c = shared; int age = 0;
            int[] trail = {{}};
            update {{ age += 1; if (age > {MOST_STEPS}) stabilize; {update} }}
            stabilize {{ print(id, " ", age, " ", a, " ", b, " ", c, " ", trail, "\\n"); }}
        }}
        {"update { }" if in_lockstep else ""}
        create_collection {{ S(i) | i in 0..{STRANDS - 1} }}
        main {{
            int a = 5; int b = shared; int c = 2; int[] trail = {{}};
            {host}
            print(-1, " ", 0, " ", a, " ", b, " ", c, " ", trail, "\\n");
        }}"""
    state = "    global a, b, c, trail"
    return viz, "\n".join([*function_lines, "def update():", state, *update_lines, "def main():", state, *host_lines])


def expected_text(python, shared, in_lockstep):
    scope = {"Stop": Stop, "shared": shared}
    exec(python, scope)

    def row(*first):
        return [*first, scope["a"], scope["b"], scope["c"], "{" + ",".join(map(str, scope["trail"])) + "}"]

    rows = []
    for strand in range(STRANDS):
        scope.update(id=strand, a=strand, b=3 * strand % 7, c=shared, trail=[])
        age, ending = 0, "continue"
        while ending == "continue":
            scope["age"] = age = age + 1
            try:
                if age > MOST_STEPS:
                    raise Stop("stabilize")
                scope["update"]()
            except Stop as stop:
                ending = str(stop)
        rows += [row(strand, age)] * (ending == "stabilize")
    if in_lockstep:
        rows.sort(key=lambda fields: fields[1])
    scope.update(a=5, b=shared, c=2, trail=[])
    scope["main"]()
    return "".join(" ".join(map(str, fields)) + "\n" for fields in [*rows, row(-1, 0)])


def check(viz, seed):
    in_lockstep = seed % 3 == 0
    source, python = write_programs(seed, in_lockstep)
    flags = [
        f"--lanes={(16, 8, 4, 1, 16)[seed % 5]}",
        *["--long-int"] * (seed % 7 == 0),
        *["--double"] * (seed % 11 == 0),
    ]
    program = viz.compile(source, *flags)
    for shared in (0, 1, 6):
        assert program.run(shared=shared).stdout == expected_text(python, shared, in_lockstep), source


@pytest.mark.parametrize("seed", range(20))
def test_random_program(viz, seed):
    check(viz, seed)


def test_a_large_function_that_is_not_inlined_may_loop(viz):
    source = """
        function real halvings(real x) {
            mat3 m = identity[3];
            real y = x;
            while (y > 1) {
                y /= 2;
                m = inv(inv(m • m) • m • inv(m)) • inv(m • m • m) • m • m + identity[3];
            }
            return m[0, 0] - 1;
        }
        output real[] r = { halvings(i) + halvings(2 * i) + halvings(4 * i) + halvings(i / 2.0) + halvings(3 * i)
                          | i in 1..40 };
        main { }"""
    assert "bool function1_halvings" in viz.emit_c(source)
    x = np.arange(1, 41)[:, None] * [1, 2, 4, 0.5, 3]
    assert np.allclose(viz.run(source)["r"], np.maximum(np.ceil(np.log2(x)), 0).sum(1), rtol=1e-4)
