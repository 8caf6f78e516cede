"""Strings that a program makes as it runs."""

import pytest


def test_str_is_what_print_shows(viz):
    values = ["n > 1", "-n", "long(n) << 40", "n / 8.0", '"100%d"', "[[n, 2], [3, 4]]", "{n, 2}", "1..n", "n..0"]
    values += ['Pair("a", 1..n)', '{ {"x", str(i)} | i in 1..n }']
    lines = "".join(f"show({value});\n" for value in values)
    run = viz.run(f"""
        struct Pair {{ string name; int[] parts; }}
        input int n = 2;
        function show(auto x) {{ print(x, " ", {{ str(x) | i in 2..n }}[0], "\\n"); }}
        main {{ {lines} }}""")
    expected = ["true", "-2", str(2 << 40), "0.25", "100%d", "[[2,2],[3,4]]", "{2,2}", "{1,2}", "{}"]
    expected += ["(a,{1,2})", "{{x,1},{x,2}}"]
    assert run.stdout.splitlines() == [f"{text} {text}" for text in expected]


def test_padding_counts_digits(viz):
    program = viz.compile("input long i; input int n; main { string[] s = {str(i, n)}; print(s[0]); }")
    for i, n, text in (7, 3, "007"), (-7, 3, "-007"), (1234, 2, "1234"), (0, 0, "0"), (5, -1, "5"), (1, 70, f"{1:070}"):
        assert program.run(i=i, n=n).stdout == text


def test_equal_texts_are_equal_however_they_were_made(viz):
    program = viz.compile("""
        input string given;
        input int n;
        main {
            string forwards = "";
            string backwards = "";
            foreach (i in 1..n) {
                forwards += str(i) + ",";
                backwards = str(n + 1 - i) + "," + backwards;
            }
            print(forwards == backwards, forwards == given, forwards == "1,2,", forwards + "." == backwards + ";");
        }""")
    assert program.run(n=2, given="1,2,").stdout == "truetruetruefalse"
    assert program.run(n=500, given="".join(f"{i}," for i in range(1, 501))).stdout == "truetruefalsefalse"


def test_a_long_loop_lengthens_a_string_at_both_ends(viz):
    """Kept whole, the strings on the way would take a terabyte."""
    run = viz.run('main { string s = ""; foreach (i in 1..300000) s = "<" + s + str(i); print(s); }')
    assert run.stdout == "<" * 300000 + "".join(map(str, range(1, 300001)))


def test_a_string_that_outgrows_its_limit_names_the_line(viz):
    message = viz.compile('main { string s = "x";\nforeach (i in 1..40) s += s;\nprint(s == ""); }').fail()
    assert "prog.viz:2" in message and "2^31" in message


def test_comprehensions_and_primitives_make_strings_in_order(viz):
    run = viz.run("""
        main {
            auto names = { "f" + str(i, 2) | i in 0..40 where i % 10 == 0 };
            print(scan(add, "", names)[2], " ", reduce(add, "", names), " ", sum{ int(str(i) == "7") | i in 0..99 });
        }""")
    assert run.stdout == "f00f10f20 f00f10f20f30f40 1"


def test_strands_print_strings_and_use_those_that_all_share(viz):
    run = viz.run("""
        input int n = 3;
        strand S(int i) {
            string kept = "n=" + str(n);
            output int x = i;
            update { print(kept + " #" + str(i, 2) + str([i, 1]) + "\\n"); stabilize; }
        }
        create_array { S(i) | i in 0..1 }""")
    assert run.stdout == "n=3 #00[0,1]\nn=3 #01[1,1]\n"


@pytest.mark.parametrize(
    "source",
    [
        'strand S(int i) {\noutput bool b = str(i) == "1"; update { stabilize; } } create_array { S(i) | i in 0..9 }',
        'output image(1)[] u;\nmain { u = [ str(i) == "1" | i in 0..9 ]; }',
    ],
)
def test_a_lane_cannot_keep_a_string_of_its_own(viz, source):
    message = viz.refuse(source)
    assert "prog.viz:2" in message and "cannot make a string" in message


def test_joined_constants_name_a_default_file(viz):
    program = viz.compile('const string stem = "a"; input real[] s = load(stem + ".txt"); main { print(s); }')
    assert "cannot read a.txt" in program.fail()
