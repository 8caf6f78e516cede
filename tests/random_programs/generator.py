"""Writes a well-typed program that ends, from a seed. A statement has its own lines, so it shrinks by lines."""

import random
import re
from contextlib import contextmanager
from copy import deepcopy

from . import forms

HOLE = re.compile(r"<(?P<kind>[\w\[\]]+)(?:=(?P<label>\w))?(?P<names>(?: \w+)*)>")
TYPES = forms.FIXED_TYPES + forms.DYNAMIC_TYPES


class Scope:
    def __init__(self):
        self.variables = []  # each is a type and a name
        self.assignable = []
        self.expressions = deepcopy(forms.EXPRESSIONS)
        self.statements = []  # those that only this place allows
        self.in_loop = False


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        self.scope = Scope()
        self.name_count = 0
        self.lines = [forms.PRELUDE]

    def fresh(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    @contextmanager
    def nested(self, variables=()):
        outer, self.scope = self.scope, deepcopy(self.scope)
        self.scope.variables += variables
        yield self.scope
        self.scope = outer

    def fill(self, form, depth):
        for letter in sorted(set(re.findall(r"\$(\w)", form))):
            form = form.replace(f"${letter}", self.fresh(letter))
        labelled = {}

        def fill_hole(hole):
            if hole["kind"] in labelled:
                return labelled[hole["kind"]]
            with self.nested([(forms.NAME_TYPES[name[0]], name) for name in hole["names"].split()]) as scope:
                scope.in_loop |= hole["kind"] == "loop"
                is_block = hole["kind"] in ("block", "loop")
                text = self.block(depth - 1) if is_block else self.expression(hole["kind"], depth)
            labelled[hole["label"]] = text
            return text

        return HOLE.sub(fill_hole, form)

    def leaf(self, kind):
        names = [name for type_, name in self.scope.variables if type_ == kind]
        if self.chance.random() < min(0.85, len(names) * (0.25 if kind in forms.DERIVED else 0.7)):
            # The latest names are those that differ between lanes.
            return self.pick(self.pick([names, names[-2:]]))
        if kind in forms.DERIVED and self.chance.random() < 0.85:
            return self.fill(self.pick(forms.DERIVED[kind]), 0)
        return self.pick(forms.LITERALS[kind]) if kind in forms.LITERALS else self.fill(forms.SHALLOW[kind], 0)

    def expression(self, kind, depth):
        if depth <= 0 or self.chance.random() < 0.15:
            return self.leaf(kind)
        choices = [*self.scope.expressions[kind], f"(<{kind}> if <bool> else <{kind}>)"]
        return self.fill(self.pick([*choices, forms.SHALLOW.get(kind, choices[-1])]), depth - 1)

    def value(self, kind):
        """One to keep in a variable, where a loop must not double its length."""
        text = self.expression(kind, self.pick([0, 1, 1, 2, 2]))
        if kind == "Bag":
            return self.fill("Bag(cut(<int[]>), <real>)", 1) if self.scope.in_loop else text
        return f"cut({text})" if kind.endswith("[]") and self.scope.in_loop else text

    def declaration(self, kind):
        name = self.fresh("x")
        text = f"{kind} {name} = {self.value(kind)};"
        self.scope.variables.append((kind, name))
        self.scope.assignable.append((kind, name))
        return text

    def statement(self, depth):
        special = self.scope.statements + ["if (<bool>) break;"] * self.scope.in_loop
        roll = self.chance.random()
        if roll < 0.3 and depth > 0:
            return self.fill(self.pick(forms.STATEMENTS), depth)
        if roll < 0.5 and special:
            return self.fill(self.pick(special), 1)
        if roll < 0.6 or not self.scope.assignable:
            return self.declaration(self.pick(TYPES))
        kind, name = self.pick(self.scope.assignable)
        change = self.pick([*forms.CHANGES.get(kind, []), None])
        return self.fill(change.replace("#", name), 1) if change else f"{name} = {self.value(kind)};"

    def block(self, depth, most=3):
        return "\n".join(self.statement(depth) for _ in range(self.chance.randint(1, most)))

    def add(self, form, depth=1):
        self.lines.append(self.fill(form, depth))

    def offer(self, kind, *offered, weight=3):
        self.scope.expressions[kind] += offered * weight

    def add_variables(self, count, types=TYPES):
        """Those of one type may come to share a sequence."""
        kinds = [self.pick(types) for _ in range(count)]
        self.lines += [self.declaration(self.pick([kind, kinds[0]])) for kind in kinds]

    def printing(self):
        return "print(" + "".join(f'{name}, " ", ' for _, name in self.scope.assignable) + '"\\n");'

    def add_inputs(self):
        for kind in ["long", "real", "int", "int"]:
            name = self.fresh("given")
            self.lines.append(f"input {kind} {name} = {self.pick(forms.LITERALS[kind])};")
            self.scope.variables.append((kind, name))
        self.add(f"input int count = {self.pick([0, 6, 16, 37, 37, 130, 130, 300])};")

    def add_function(self, types=TYPES, length=3):
        """Returns the types of its variables, and a call for each that gives its last value."""
        name, parameters = self.fresh("f"), [(kind, self.fresh("a")) for kind in ["int", self.pick(types)]]
        with self.nested(parameters) as scope:
            scope.assignable, start = [], len(self.lines)
            self.add_variables(2, types)
            result, returned = self.pick(scope.assignable)
            scope.statements = [f"if (<bool>) return <{result}>;", f"if (<bool>) return {returned};"]
            self.lines += [self.statement(2) for _ in range(length)]
            listed = ", ".join(" ".join(parameter) for parameter in parameters)
            self.lines.insert(start, f"function {result} {name}({listed}) {{")
            self.lines.append(f"return {returned}; }}")
        return result, f"{name}(<int>, <{parameters[1][0]}>)"

    def add_image(self):
        name, dimension = self.fresh("u"), self.pick([1, 2, 2, 3])
        ranges = ["$i in 0..20", "$j in -1..4", "$n in 0..3"][:dimension]
        made = f"[ <real {' '.join(text[:2] for text in ranges)}> | {', '.join(reversed(ranges))} ]"
        if dimension == 2:
            made = self.pick([made, f"placed({made}, [-3, 0.5], [0.5, 2])"])
        self.add(f"image({dimension})[] {name} = {self.pick(forms.BORDERS).replace('#', made)};")
        self.offer("real", f"{name}[{', '.join(['<int> % 30'] * dimension)}]")
        return name, dimension

    def add_fields(self, image, dimension):
        """The weights of `tent` and `ctmr` at these positions are exact."""
        at, name = ["<real>", "<vec2>", "<vec3>"][dimension - 1], self.fresh("F")
        x = "x" if dimension == 1 else f"x[{dimension - 1}]"
        slope, curve = ("", "∇∇#") if dimension == 1 else ("[0]", "∇⊗∇#")
        curve += f"({at})" + ("" if dimension == 1 else "[0, 1]")
        self.add(f"field#2({dimension})[] {name} = {self.pick(['c2tent', 'c2ctmr'])} ⊛ {image};")
        self.add(f"field#2({dimension})[] {name}s = {self.pick(['bspln3', 'bspln5', 'c4hexic'])} ⊛ {image};")
        body = self.pick([f"{x} * {name}(x)", f"{x}^3 if {x} > <real> else {name}(-x)", f"max({x} * {x}, {name}(x))"])
        self.add(f"field#2({dimension})[] {name}f(x) = {body};", 0)
        exact = self.pick([name, name, f"{name}f", f"(2 * {name} - {name}f)"])
        rounded = self.pick([f"{name}s", f"(sin({name}s / 8))", f"({name}s * {name} / 8)", f"(exp({name}s / 8))"])
        for field, kind, form in [(exact, "real", "tame(4 * {})"), (rounded, "loose", "{}")]:
            probes = [f"{field}({at})", f"∇{field}({at}){slope}", curve.replace("#", field)]
            self.offer(kind, *map(form.format, probes), weight=4)
        self.offer("bool", f"inside({at}, {name})")
        return f"tame(sum{{ {name}({at} + real($i) * {at}) | $i in 0..<int> % 4 }})"

    def add_vector_field(self):
        self.add("image(2)[2] arrows = mirror([ <vec2 $i $j> | $j in -3..3, $i in -4..8 ]);")
        self.add("field#1(2)[2] V = c1tent ⊛ arrows;")
        self.offer("vec2", "arrows[<int> % 20, <int> % 9]", "tame((V ∘ V)(<vec2>))", "tame(∇⊗V(<vec2>) • <vec2>)")
        self.offer("wide", "∇•V(<vec2>)", "∇×V(<vec2>)", "∇(V • V)(<vec2>)[1]")

    def add_image_program(self):
        if self.chance.random() < 0.3:
            self.add_vector_field()
        image, dimension = self.add_image()
        ray = self.add_fields(image, dimension)
        offsets = ["{" + ", ".join(self.pick(["0", "1", "-1", "2"]) for _ in range(dimension)) + "}" for _ in range(2)]
        stencil = f"tame({image}[p + {offsets[0]}] - <real> * {image}[p - {offsets[1]}])"
        self.lines.append("main {")
        with self.nested([("int", "k")]):
            self.add('print("~", { <loose> | k in 0..20 }, "\\n");', 1)
            self.add(f'print({{ {self.pick([ray, "<real>"])} | k in 0..count }}, "\\n");', 2)
        with self.nested([("int", "p[0]"), ("int", f"p[{dimension - 1}]")]):
            self.add(f"foreach (turn in 0..1) {image} = [ {stencil} | p in voxels({image}) ];")
        self.lines += [f'print(samples({image}), "\\n");', "}"]

    def add_worker_program(self):
        """A long function with many calls is not inlined."""
        is_long = self.chance.random() < 0.2
        if self.chance.random() < 0.15:
            self.add_vector_field()
        if self.chance.random() < 0.5:
            self.offer(*self.add_function(length=1))
        result, call = self.add_function(forms.FIXED_TYPES, 8) if is_long else self.add_function()
        if result in forms.DYNAMIC_TYPES:
            shown = f"{{ e | k in 0..count, e in {call}{'.items' * (result == 'Bag')} }}"
        elif is_long:
            shown = f"{{ {{{', '.join([call] * 6)}}} | k in 0..count }}"
        else:
            shown = self.pick(forms.LAUNCHES + forms.NUMBER_LAUNCHES * (result in ("int", "real"))).replace("#", call)
        with self.nested([("int", "k"), ("int", "(k / 3)")]):
            self.add(f'main {{\nprint({shown}, "\\n");\n}}')

    def add_host_program(self):
        self.add_variables(2)
        self.lines.append("main {")
        self.add_variables(1)
        self.scope.statements = [self.printing()]
        self.lines += [self.block(2, 4), self.printing()]
        self.add('print("~", { <loose $i> | $i in 0..count }, "\\n");')
        if self.chance.random() < 0.5:
            self.add(self.pick(forms.FAULTS))
        self.lines.append("}")

    def add_primitive_program(self):
        self.add(f"int[] keys = {{ <int $i> % {self.pick([3, 50, 100000])} + $i / 9 % 7 | $i in 1..30 * count }};")
        self.add("real[] values = { real(($i + <int $i>) % 17) / 2 | $i in indices(keys) };\nmain {")
        for form in self.chance.sample(forms.PRIMITIVES, 2):
            self.add(f'print({form}, "\\n");')
        self.lines.append("}")

    def offer_queries(self):
        found = self.pick(["sphere(1.5)", "sphere(<vec2>, | <real> |)", "box([1, 2.5])", "ellipsoid(identity[2] / 4)"])
        self.offer("int", f"length({found})", f"sum{{ q.mark * <int> + q.age | q in {found} }}", "numActive()")
        self.offer("real", f"max(-8, max{{ q.pos[0] | q in {found} where q.mark > <int> }})")
        self.scope.statements += [f"foreach (q in {found}) mark += q.mark % 5;"] * 2

    def add_strand_program(self):
        is_grid, is_social = self.chance.random() < 0.3, self.chance.random() < 0.5
        self.add("int level = <int>;\nstrand S(int id, int generation) {")
        self.scope.variables.append(("int", "level"))
        with self.nested([("int", "generation"), ("int", "id")]) as scope:
            self.add("int age = 0; output int mark = id + <int>; vec2 pos = tame([id / 2.0, id / 7] + <vec2>);")
            scope.variables += [("int", "age"), ("int", "mark"), ("vec2", "pos")]
            scope.assignable += [("int", "mark"), ("vec2", "pos")]
            self.add_variables(2)
            state = self.printing()
            scope.statements = [state, "if (<bool>) continue;", "if (<bool> && <bool>) stabilize;"]
            if not is_grid:
                scope.statements += ["if (<bool> && <bool>) die;"]
            if self.chance.random() < 0.3:
                self.add("start {\n<block>\n}")
            if is_social:
                self.offer_queries()
            self.lines.append("update { age += 1; if (age > 2 + id % 3) stabilize;")
            if is_social and not is_grid:
                self.add("if (generation < 2 && age < 3 && <bool>) new S(<int> % 100, generation + 1);")
            self.lines += [self.block(2, 4), "}", "stabilize {", state, "}", "}"]
        if is_social:
            self.add("update {\nlevel += sum{ q.mark | q in S.active } + numStable();")
            self.add('print(level, " ", { q.mark | q in S.all }, "\\n");\nif (<int> % 11 == 3) stabilize;\n}')
        grid = "create_array { S(i + 5 * j, 0) | j in 0..count / 8, i in 0..6 }"
        self.add(grid if is_grid else "create_collection { S(i, 0) | i in 0..count }")
        self.add(f"main {{ print({'samples(S.mark)' if is_grid else 'S.mark'}); }}")


def random_program(seed):
    generator = Generator(seed)
    generator.add_inputs()
    common = [generator.add_worker_program, generator.add_strand_program]
    others = [generator.add_host_program, generator.add_primitive_program, generator.add_image_program]
    generator.pick(2 * common + others)()
    return "\n".join(generator.lines) + "\n"
