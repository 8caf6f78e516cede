"""The forms that random programs are made of.

In a form, `<int>` is an expression of that type, and `<int=a>` one that `<a>` repeats. `$i` is a new name, and
`<real $i>` an expression that may use it. `<block>` is some statements, and `<loop>` some that may `break`.

Results must not depend on rounding, or on the order of a sum. So a `real` here is a multiple of 1/2 from -8 to 8, as is
each component of a tensor. A `wide` is a short polynomial of those, which 24 bits hold exactly, and `tame` makes it a
`real` again. A `loose` is rounded; it is only printed, and compared with a tolerance.
"""

PRELUDE = """\
struct Pair { int n; vec2 v; bool on; }
struct Bag { int[] items; real weight; }
function real tame(real x) = real(int(2 * x) % 17) / 2;
function vec2 tame(vec2 v) = [tame(v[0]), tame(v[1])];
function vec3 tame(vec3 v) = [tame(v[0]), tame(v[1]), tame(v[2])];
function mat2 tame(mat2 m) = [tame(m[0,:]), tame(m[1,:])];
function int below(int n, int x) = bitand(x, 65535) % n;
function auto cut(auto s) = s[0..min(length(s), 9) - 1];
function auto stored(auto s) = s;
function int later(int a, int b) = a if b == 0 else b;
function int[2] affine(int[2] a, int[2] b) = {a[0] * b[0], a[1] * b[0] + b[1]};"""

NAME_TYPES = {"i": "int", "j": "int", "r": "real", "v": "vec2", "p": "Pair", "n": "int"}
FIXED_TYPES = ["int", "int", "int", "real", "real", "long", "bool", "vec2", "vec3", "mat2", "int[3]", "Pair", "string"]
DYNAMIC_TYPES = ["int[]", "int[]", "real[]", "vec2[]", "Pair[]", "Bag"]

LITERALS = {
    "bool": ["true", "false"],
    "int": ["0", "1", "2", "3", "5", "(-1)", "(-7)", "31", "1000003", "2147483647", "(-2147483647 - 1)"],
    "long": ["long(0)", "long(-1)", "long(6)", "5000000011", "(-9223372036854775807 - 1)"],
    "string": ['"a"', '"bc"', '""'],
    "real": ["0.0", "0.5", "1.0", "2.0", "(-1.5)", "3.5", "(-8.0)"],
}

# These make other scalars differ between lanes, as their ints do.
DERIVED = {
    "bool": ["(<int> % 2 == 0)", "(<int> % 5 > 1)", "(<real> < <real>)"],
    "long": ["long(<int>)", "(long(<int>) * 3000000019)"],
    "real": ["real(<int> % 9)", "(real(<int> * 5 % 13 + 3) / 2)", "(2.5 - <int> % 4)"],
}

# For a type with neither a variable nor a literal, where an expression may go no deeper.
SHALLOW = {
    "wide": "<real>",
    "loose": "sin(<real>)",
    "vec2": "[<real>, <real>]",
    "vec3": "[<real>, <real>, <real>]",
    "mat2": "[<vec2>, <vec2>]",
    "int[3]": "{<int>, <int>, <int>}",
    "Pair": "Pair(<int>, <vec2>, <bool>)",
    "Bag": "Bag(<int[]>, <real>)",
    "int[]": "(0..<int> % 7)",
    "real[]": "({<real>} @ <real>)",
    "vec2[]": "({<vec2>} @ <vec2>)",
    "Pair[]": "({<Pair>} @ <Pair>)",
}


def integer_forms(t):
    return [
        *[f"(<{t}> {operator} <{t}>)" for operator in "++--**"],
        *[f"(<{t}> {operator} <{t}=a> if <a> != 0 else <{t}>)" for operator in "/%"],
        *[f"(<{t}> {operation})" for operation in ["/ 3", "% 5", "/ (-1)", "/ 4", "% 8", "<< <int>", ">> <int>"]],
        *[f"{name}(<{t}>, <{t}>)" for name in ["min", "max", "bitand", "bitor", "bitxor"]],
        f"(-<{t}>)",
        f"(| <{t}> |)",
        f"{t}(<wide>)",
        f"{t}(<real> * 1e18)",
    ]


def element_forms(t):
    return [f"(<{t}[]=a>[below(length(<a>), <int>)] if length(<a>) > 0 else <{t}>)"]


def sequence_forms(t):
    return [
        f"(<{t}[]> @ <{t}>)",
        f"(<{t}> @ <{t}[]>)",
        f"(<{t}[]> @ <{t}[]>)",
        f"{{ <{t} $i> | $i in <int[]> }}",
        f"{{ <{t} $r> | $r in <real[]> where <bool $r> }}",
        f"{{ <{t} $i $j> | $i in 0..<int> % 4, $j in $i % 2..<int $i> % 3 }}",
        f"{{ <{t} $i $p> | $i in <int[3]>, $p in cut(<Pair[]>) where <bool $i $p> }}",
        f"{{ <{t} $i> | $i in indices(<{t}[]=a>) where <bool $i> }}.into(<a>)",
        f"<{t}[]=a>[1..length(<a>) - 2]",
        f"fill(below(5, <int>), <{t}>)",
    ]


EXPRESSIONS = {
    "bool": [
        *[f"(<{t}> {test} <{t}>)" for t in ["int", "wide"] for test in ["<", "<=", ">", ">=", "==", "!="]],
        *["(<int> % 2 == 0)", "(<int> % 3 != 0)"] * 3,
        "(<long> < <long>)",
        "(<bool> && <bool>)",
        "(<bool> || <bool>)",
        "(<bool> == <bool>)",
        "(<string> != <string>)",
        "(!<bool>)",
        "(<int[3]> == <int[3]>)",
        "<Pair>.on",
        "isnan(sqrt(<real>))",
        "(max(sqrt(<real>), <real>) < <real>)",
        "(random(<int>, <int>) < 0.5)",
        "all{ <bool $i> | $i in <int[]> }",
        "exists{ <bool $r> | $r in <real[]> }",
    ],
    "int": [
        *integer_forms("int"),
        *element_forms("int"),
        "int(<long> % 1000)",
        "int(<bool>)",
        "popcount(<int>)",
        "<Pair>.n",
        "<int[3]>[below(3, <int>)]",
        "length(<Pair[]>)",
        "length(<Bag>.items)",
        *[f"{name}(<int[]>)" for name in ["sum", "product", "min", "max"]],
        "sum{ <int $i $j> | $i in 0..2, $j in 0..$i where <bool $i $j> }",
        "reduce(later, 0, <int[]>)",
    ],
    "long": [*integer_forms("long"), *["long(<int>)"] * 4, "sum{ <long $i> | $i in <int[]> }"],
    "real": [
        *["tame(<wide>)"] * 8,
        *element_forms("real"),
        "tame(<wide> / (| <real> | + 1))",
        "tame(sqrt(| <wide> |))",
        "tame(| <vec3> |)",
        "tame(fmod(<wide>, 2.5))",
        "real(<int> % 9)",
        "(-<real>)",
        *[f"{name}(<real>)" for name in ["floor", "ceil", "round", "trunc"]],
        *[f"{name}(<real>, <real>)" for name in ["min", "max"]],
        "clamp(-2, 3, <real>)",
        "<vec2>[1]",
        "<vec3>[below(3, <int>)]",
        "<mat2>[below(2, <int>), 1]",
        "<Bag>.weight",
        "max(-8, max(<real[]>))",
    ],
    "wide": [
        *["(<wide> + <wide>)", "(<wide> - <wide>)", "(<real> * <real> + <wide>)", "(<wide> - <real> * <real>)"] * 2,
        "(<real> * <real> * <real>)",
        "(<real> ^ 2)",
        "(<real> ^ below(4, <int>))",
        "(<real> / 4)",
        "(<vec3> • <vec3>)",
        "(<vec2> × <vec2>)",
        "(<mat2> : <mat2>)",
        "det(<mat2>)",
        "trace(<vec3> ⊗ <vec3>)",
        "lerp(<real>, <real>, <real>)",
        "sum(<real[]>)",
    ],
    "loose": [
        *[f"{name}(<real>)" for name in ["sin", "cos", "exp", "atan", "erf", "erfc"]],
        *[f"{name}(<real> / 9)" for name in ["tan", "asin", "acos"]],
        *[f"{name}(<real> + 9)" for name in ["log", "log2", "log10"]],
        "atan2(<real>, <real> + 9)",
        "pow(<real> + 9, <real> / 4)",
        "normalize(<vec3> + [9, 0, 0])[1]",
        "inv(<mat2> + 20 * identity[2])[0, 1]",
        "evals(<mat2>)[below(2, <int>)]",
        "evals(<vec3=a> ⊗ <a> + identity[3])[0]",
        "mean(<real[]>)",
        "variance(<real[]>)",
    ],
    "vec2": [
        *element_forms("vec2"),
        "tame(<vec2> + <real> * <vec2>)",
        "tame(<mat2> • <vec2>)",
        "tame(sum(<vec2[]>))",
        "<mat2>[:, below(2, <int>)]",
        "<Pair>.v",
        "(-<vec2>)",
    ],
    "vec3": ["tame(<vec3> × <vec3>)", "tame(modulate(<vec3>, <vec3>) - <vec3> / 2)", "clamp(-1, 4, <vec3>)"],
    "mat2": ["tame(<mat2> • <mat2>)", "tame(<vec2> ⊗ <vec2> + identity[2])", "transpose(<mat2>)"],
    "int[3]": ["(<int[3]> + <int[3]>)", "(<int[3]> * <int>)", "(-<int[3]>)"],
    "Pair": element_forms("Pair"),
    "Bag": [],
    "string": [],
    "int[]": [
        *sequence_forms("int"),
        "<Bag>.items",
        "(<int> % 3..<int> % 6)",
        *[f"{name}(<int[]>)" for name in ["sort", "order", "unique", "offsets"]],
        "order(<real[]>)",
        "scan(add, 0, <int[]>)",
        "scan_exclusive(later, 0, <int[]>)",
        "lower_bounds(sort(<int[]>), <int[]>)",
    ],
    "real[]": [*sequence_forms("real"), "sort(<real[]>)", "scan(max, -8.0, <real[]> @ -8.0)"],
    "vec2[]": sequence_forms("vec2"),
    "Pair[]": [*sequence_forms("Pair"), "gather(<Pair[]=a>, order({ $p.n | $p in <a> }))"],
}

STATEMENTS = [
    *["if (<bool>) {\n<block>\n}", "if (<bool>) {\n<block>\n} else {\n<block>\n}"] * 2,
    "foreach ($i in 0..<int> % 5) {\n<loop $i>\n}",
    "foreach ($i in 0..2) {\n<loop $i>\n}",
    "foreach ($i in cut(<int[]>)) {\n<loop $i>\n}",
    "foreach ($p in cut(<Pair[]>)) {\n<loop $p>\n}",
    "int $n = 0; while ($n < 4 && <bool $n>) { $n += 1;\n<loop $n>\n}",
]


def sequence_changes(t):
    return [
        f"# = # @ <{t}>;",
        f"if (length(#) > 0) #[below(length(#), <int>)] = <{t}>;",
        f"foreach ($i in indices(#)) #[$i] = <{t} $i>;",
    ]


# Ways to change a part of the variable #.
CHANGES = {
    "int": ["# += <int>;", "# *= <int>;", "# -= 1;"],
    "long": ["# += <long>;"],
    "vec2": ["#[below(2, <int>)] = <real>;"],
    "vec3": ["#[2] = <real>;"],
    "mat2": ["#[below(2, <int>), below(2, <int>)] = <real>;"],
    "int[3]": ["#[below(3, <int>)] += <int>;"],
    "Pair": ["#.n += <int>;", "#.v[0] = <real>;"],
    "Bag": ["#.items = #.items @ <int>;", "if (length(#.items) > 0) #.items[0] = <int>;"],
    "int[]": sequence_changes("int"),
    "real[]": sequence_changes("real"),
    "vec2[]": [*sequence_changes("vec2"), "if (length(#) > 1) #[1][below(2, <int>)] = <real>;"],
    "Pair[]": [*sequence_changes("Pair"), "if (length(#) > 0) #[0].n = <int>;"],
}

# Ways to run the worker # for each `k`, and those that need it to give a number.
LAUNCHES = [
    *["{ # | k in 0..count }"] * 3,
    "{ # | row in 0..2, k in -3..count / 3 }",
    "{ # | k in 0..count where <bool> }",
    "{ # | k in { $i * $i | $i in 0..count } }",
]
NUMBER_LAUNCHES = [
    "samples([ # + row | row in 0..4, k in 0..count / 4 ])",
    'sum{ # | k in 0..count }, " ", max{ # | k in 0..count }',
]

# What `main` prints of the long sequences `keys` and `values`.
PRIMITIVES = [
    "scan(add, 0, keys)",
    "scan(affine, {1, 0}, { {<int $i>, $i} | $i in keys })",
    "reduce(affine, {1, 0}, { {2 * $i + 1, <int $i>} | $i in keys })",
    "scan_exclusive(add, 0.0, values)",
    "scan_by_key(add, 0.0, keys, values)",
    "scan_exclusive_by_key(later, 0, keys, { <int $i> | $i in indices(keys) })",
    "reduce_by_key(max, -inf, sort(keys), values).values",
    "sort_by_key(values, keys).values",
    "order({ {$i % 3, <int $i>} | $i in keys })",
    "sort({ <long $i> | $i in indices(keys) })",
    "unique(keys)",
    "upper_bounds(sort(values), values)",
    "scatter(values, { below(11, $i) | $i in keys }, fill(11, 0.0))",
    "accumulate(add, values, { below(11, $i) | $i in keys }, fill(11, 0.0))",
    "accumulate(later, keys, { below(5, <int $i>) | $i in indices(keys) }, fill(5, 0))",
    "range({ <vec2 $r> | $r in values }).max",
    "count_bits(keys)",
    "{ g.key + sum(g.members) * length(g.members) | g in groups(keys) }",
    'sum{ <vec2 $r> | $r in values }, " ", min{ <real $r> | $r in values }, " ", max(keys)',
    "{ <real $i> | $i in indices(values) where <bool $i> }.into(values)",
    "{ <int $i $j> | $i in keys, $j in 0..$i % 3 where <bool $i $j> }",
]

# Each has one place that may fault, in a value that is used.
FAULTS = [
    "print(stored({ 100 / (<int $i> % 13) | $i in 0..count }));",
    "print(sum{ {4, 5, 6}[(<int $i> + $i) % 4] | $i in 0..count });",
    "print(stored({ (1..$i)[<int $i> % 9] if <bool $i> else 0 | $i in 0..count }));",
]

BORDERS = ["clamp(#)", "wrap(#)", "mirror(#)", "reflect(#)", "pad(#, 1.5)", "#.as(int16)", "wrap(#.as(uint8))"]
