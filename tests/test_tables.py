"""Tables of structs as CSV. Python's csv module is the other side."""

import csv
import gzip
import io

import numpy as np
import pytest

from support import execute

SPOTS = """
    struct Spot { int id; vec2 pos; string note; bool ok; }
    input Spot[] spots;
    output Spot[] copy = spots;
    main { print(spots); }"""
PLAIN = "id,pos_0,pos_1,note,ok\n1,0.5,-2,first,true\n20,1234.25,0.125,café,false\n"
SHOWN = "{(1,[0.5,-2],first,true),(20,[1234.25,0.125],café,false)}"
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def spots(module_viz):
    return module_viz.compile(SPOTS)


def attempt(program, text, *arguments):
    return program.attempt(*arguments, spots="-", stdin=text if isinstance(text, bytes) else text.encode())


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def written(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


SPELLINGS = {
    "plain": PLAIN,
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "numpy": "# " + PLAIN,
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "all quoted": written(csv.reader(PLAIN.splitlines()), quoting=csv.QUOTE_ALL),
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": written(csv.reader(SEMICOLONS.splitlines(), delimiter=";")),
    "separator line": "sep=;\n" + SEMICOLONS,
    "tabs": PLAIN.replace(",", "\t"),
    "blank rows": "\n" + PLAIN.replace("\n", "\n,,,,\n\n"),
    "spaces": PLAIN.replace(",", " ,\u00a0"),
    "title": "Spots, by id\n# exported today\n" + PLAIN,
    "stray quote in the title": '"Scan" of 12\n' + PLAIN,
    "numpy under a comment": "# run 3\n# " + PLAIN,
    "bare hash": "#" + PLAIN,
    "empty columns": PLAIN.replace("\n", ",,\n"),
    "capitals": PLAIN.replace("id,", "ID,").replace("true", "TRUE").replace("false", "0"),
    "other numbers": PLAIN.replace("20,", "20.0,").replace("-2", "\u22122").replace("0.125", "1.25E-01"),
    "other columns": 'ok,x,note,pos_1,pos_0,id\nt,"a\nb",first,-2,.5,1\nno,,café,0.125,1234.25,+20\n',
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_gives_the_same_table(spots, name):
    run = attempt(spots, SPELLINGS[name]).succeeded()
    assert run.stdout == SHOWN
    assert (run.folder / "copy.csv").read_text("utf-8") == PLAIN


def test_utf16_gives_characters_of_every_length(spots):
    text = "\ufeff" + PLAIN.replace("café", "aé温😀")
    assert attempt(spots, text.encode("utf-16-be")).succeeded().stdout == SHOWN.replace("café", "aé温😀")


FAULTS = [
    (PLAIN.replace("pos_1", "y"), "no column 'pos_1'; line 1 has 'id', 'pos_0', 'y', 'note', 'ok'"),
    (PLAIN.replace("ok", "ok,id"), "names the column 'id' twice"),
    ("", "it is empty"),
    (PLAIN.replace("20,", "2.5,"), "line 3, column 'id': '2.5' is not an integer"),
    (PLAIN.replace("20,", "3000000000,"), "not an integer of 32 bits"),
    (PLAIN.replace("20,", ","), "line 3, column 'id'"),
    (PLAIN.replace("-2", "2 mm"), "line 2, column 'pos_1': '2 mm' is not a plain number"),
    (PLAIN.replace("true", "maybe"), "'maybe' is not true or false"),
    (PLAIN.replace("0.125", "0,125"), "line 3 has 6 cells, but the table has 5"),
    (PLAIN.replace(",false", ""), "line 3 has 4 cells"),
    (PLAIN.replace("café", '"café'), "line 3: a quote is never closed"),
    (PLAIN.replace("first", '"fir"st'), "line 2: a quoted cell goes on"),
    (SEMICOLONS.replace("1234,25", "1.234"), "different decimal marks"),
    (SEMICOLONS.replace("1234,25", "1.234,25"), "'1.234,25' is not a plain number"),
    ('id,pos_0,pos_1,note,ok\n1,"1,234",2,a,1\n', "line 2: '1,234' could be a fraction or thousands"),
    (PLAIN.encode("utf-16-le"), "UTF-16 with no byte order mark"),
    (gzip.compress(PLAIN.encode()), "compressed by gzip"),
    (PLAIN.encode("cp1252"), "line 3, column 'note': the text is not UTF-8"),
]


@pytest.mark.parametrize(("text", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_bad_table_is_refused_with_its_cause(spots, text, cause):
    run = attempt(spots, text)
    assert cause in run.refusal()
    assert run.files() == []


def test_a_missing_real_is_nan(spots):
    assert attempt(spots, "id,pos_0,pos_1,note,ok\n1,,NA,,1\n").succeeded().stdout == "{(1,[nan,nan],,true)}"


def test_an_empty_table_keeps_its_header(spots):
    header = PLAIN.splitlines(keepends=True)[0]
    assert (attempt(spots, header).succeeded().folder / "copy.csv").read_text() == header


def test_a_table_goes_only_where_it_fits(spots):
    assert "goes in a .csv" in attempt(spots, PLAIN, "-o", "copy.nrrd").refusal()
    assert attempt(spots, PLAIN, "-o", "-").stdout == SHOWN + PLAIN


def test_any_text_survives_and_no_formula_is_written(viz):
    texts = ["", " padded ", 'say "hi"', "a,b;c", "two\nlines", "=1+1", "-3", "+x", "@y", "'=z", "'tis"]
    literals = ", ".join('Note("{}")'.format(text.replace('"', '\\"').replace("\n", "\\n")) for text in texts)
    run = viz.run(f"""
        struct Note {{ string text; }}
        main {{
            Note[] notes = {{{literals}}};
            save(notes, "notes.csv");
            Note[] again = load("notes.csv");
            print(length(again), all{{ again[i].text == notes[i].text | i in indices(notes) }});
        }}""")
    assert run.stdout == f"{len(texts)}true"
    cells = [row[0] for row in rows_of(run.folder / "notes.csv")[1:]]
    assert cells == [*texts[:5], *(f"'{text}" for text in texts[5:10]), "'tis"]


@pytest.mark.parametrize(("flags", "dtype"), [([], np.float32), (["--double"], np.float64)])
def test_reals_make_the_round_trip_exactly(viz, flags, dtype):
    values = np.frombuffer(np.random.default_rng(1).bytes(8000), dtype)
    values = np.append(values[~np.isnan(values)], np.array([np.inf, -np.inf, -0.0, 0.1], dtype))
    source = 'input real[] s; output real[] t; main { save(s, "s.csv"); t = load("s.csv"); }'
    run = viz.run(source, flags=flags, s=values)
    header, *rows = rows_of(run.folder / "s.csv")
    assert (header, rows[-1]) == (["value"], ["0.1"])
    assert np.array([float(row[0]) for row in rows], dtype).tobytes() == run["t"].tobytes() == values.tobytes()


def test_nested_members_have_a_column_for_each_number(viz):
    run = viz.run("""
        struct End { long key; int[2] at; }
        struct Edge { mat2 m; End[2] ends; }
        main {
            save({Edge([[1, 2], [3, 4]], {End(9007199254740993, {5, 6}), End(-1, {7, 8})})}, "edges.csv");
            Edge[] edges = load("edges.csv");
            print(edges);
        }""")
    header, row = rows_of(run.folder / "edges.csv")
    assert header[:7] == ["m_0_0", "m_0_1", "m_1_0", "m_1_1", "ends_0.key", "ends_0.at_0", "ends_0.at_1"]
    assert row == "1 2 3 4 9007199254740993 5 6 -1 7 8".split()
    assert run.stdout == "{([[1,2],[3,4]],{(9007199254740993,{5,6}),(-1,{7,8})})}"


def test_two_columns_cannot_share_a_name(viz):
    assert "two columns `v_0`" in viz.refuse("struct S { vec2 v; real v_0; } output S[] s = {};")


def test_a_plain_sequence_takes_a_header_or_none(viz):
    program = viz.compile("input vec2[] points; main { print(points); }")
    path = viz.folder / "points.csv"
    for text in "1,2.5\n3,4\n", "x;y\r\n1;2,5\r\n3;4\r\n", "id,value_1,value_0\n7,2.5,1\n8,4,3\n":
        path.write_bytes(text.encode())
        assert program.run(points=path).stdout == "{[1,2.5],[3,4]}"
    path.write_text("1,2,3\n")
    assert "line 1 has 3 cells, but an element has 2" in program.fail(points=path)


PAIRS, SINGLES = [[1.5, 2], [3, 4]], [1.5, 2.25]
SEQUENCES = [
    ("1,5;2\r\n3;4\r\n", PAIRS),
    ("1,5;2,5\r\n3,25;4,5\r\n", [[1.5, 2.5], [3.25, 4.5]]),
    ("1,5\r\n2,25\r\n", SINGLES),
    ("1,5\r\n2,25\r\n", [[1, 5], [2, 25]]),
    ("mass\n1,5\n2,25\n", SINGLES),
    ("Na\n1.5\n2.25\n", SINGLES),
    ("# run 3\n# x\n1.5\n2.25\n", SINGLES),
    ("Scan 12, day 3\n1.5\n2.25\n", SINGLES),
    ("sep=;\n1,5\n2,25\n", SINGLES),
    (written([["x"], [1.5], [None], [2.5]]), [1.5, np.nan, 2.5]),
    ("NA\n2.5\n", [np.nan, 2.5]),
    ("#N/A,#N/A\n1,2\n", [[np.nan, np.nan], [1, 2]]),
    ("\u22121.5\n2.5\n", [-1.5, 2.5]),
    ("Y,X\n2,1.5\n4,3\n", PAIRS),
    ("name,y,mass,x\na,2,7,1.5\nb,4,8,3\n", PAIRS),
    ("a,b,\n1.5,2,\n3,4,\n", PAIRS),
    ("1.5,2,\n3,4,\n", PAIRS),
    ("1,\n3,4\n", [[1, np.nan], [3, 4]]),
    ("sep=;\r\nx;y\r\n1,5;2\r\n3;4\r\n", PAIRS),
    *[
        (top + "1.5,2\n3,4\n", PAIRS)
        for top in [
            "Scan 12\n",
            "Scan 12\nx,y\n",
            "Scan 12,\nx,y\n",
            "Exposure,12\nx,y\n",
            "# run 3, day 2\n# x,y\n",
            "#x,y\n",
            '"Scan" of 12\nx,y\n',
            "2theta,count\n",
        ]
    ],
]


@pytest.mark.parametrize(("text", "values"), SEQUENCES)
def test_a_plain_sequence_is_found_by_its_shape(copier, tmp_path, text, values):
    (tmp_path / "a.csv").write_bytes(text.encode())
    found = copier("vec2[]" if np.ndim(values) == 2 else "real[]").run(a=tmp_path / "a.csv")["b"]
    assert np.array_equal(found, values, equal_nan=True)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("real[]", "x,y\n1,5\n2,25\n"),
        ("real[]", "1.5\t2\n"),
        ("real[]", "1.5,2\n3\n4\n"),
        ("real[]", "#DIV/0!\n1\n2\n"),
        ("real[]", "x\nbad\n1\n2\n"),
        ("vec2[]", "x,y,z\n1,2,3\n"),
        ("vec3[]", "x,y,z,x\n1,2,3,4\n"),
        ("vec2[]", "1,2,\n3,4,5\n"),
        ("vec2[]", "1 2\n3,4\n5,6\n"),
        ("vec2[]", "1,abc\n3,4\n5,6\n"),
        ("vec2[]", "x,y\n1\n3,4\n5,6\n"),
        ("vec2[]", "x,y\n1,2,note\n3,4\n5,6\n"),
        ("vec2[]", 'x,y\n"1"2,3\n3,4\n5,6\n'),
        ("vec2[]", '"1"2,3\n3,4\n5,6\n'),
        ("vec2[]", "1,2,3\nx,y\n3,4\n5,6\n"),
    ],
)
def test_a_bad_row_never_passes_for_a_title(copier, tmp_path, kind, text):
    (tmp_path / "a.csv").write_text(text)
    assert "line " in copier(kind).fail(a=tmp_path / "a.csv")


def test_a_name_in_another_case_is_not_taken_from_another_column(viz):
    program = viz.compile("struct Row { int t; int T; int u; } input Row[] spots; main { print(spots); }")
    assert attempt(program, "T,U,t\n1,2,3\n").succeeded().stdout == "{(3,1,2)}"
    assert "no column 't'" in attempt(program, "T,U\n1,2\n").refusal()
    assert "column 'u' twice" in attempt(program, "T,U,t,U\n1,2,3,4\n").refusal()


def test_wide_rows_are_read_in_time(viz):
    values = np.arange(120 * 4000).reshape(120, -1) / 4
    np.savetxt(viz.folder / "a.csv", values, "%.2f", ",")
    program = viz.compile("input tensor[4000][] a; main { print(length(a), a[119][3999]); }")
    run = execute(["prlimit", "--cpu=5", program.path, "-a", "a.csv"], viz.folder).succeeded()
    assert run.stdout == f"120{values[-1, -1]}"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "1,,2\n3,4,\n", "line 1 has an empty cell"),
        ("a.csv", "1, 2\n, 3, 4\n", "line 2 has an empty cell"),
        ("a.tsv", "1\t\t2\n\t3\t4\n", "line 1 has an empty cell"),
        ("a.txt", "1\t2\t3\n4,5\t6\n", "line 2 seems to have decimal commas"),
    ],
)
def test_a_number_of_an_image_never_moves_to_another_column(copier, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in copier("image(2)[]").fail(a=tmp_path / name)


@pytest.mark.parametrize("text", ["1,2,3,\n4,5,6,\n", "\t1\t\t2 3 # a,,b\n4, 5 6", "1.0,2.0 3.0\n4.0,5.0 6.0\n"])
def test_an_image_s_numbers_may_be_laid_out_freely(copier, text):
    assert copier("image(2)[]").run(a="-", stdin=text.encode())["b"].tolist() == [[1, 2, 3], [4, 5, 6]]


def test_the_column_numbers_of_pandas_do_not_pass_for_a_point(copier, tmp_path):
    path, program = tmp_path / "a.csv", copier("vec3[]")
    path.write_text("0,1,2\n" + "0.5,1e-05,-3.0\n" * 3)
    assert "line 1 may be data, or pandas' numbers" in program.fail(a=path)
    for text in ["0.0,1,2\n" + "0.5,1.5,2.5\n" * 3, "0,1,2\n" + "0.5,1,2.5\n" * 3, "0,1,2\n0.5,1.5,2.5\n"]:
        path.write_text(text)
        assert program.run(a=path)["b"].tolist() == np.loadtxt(path, delimiter=",").tolist()


def test_points_are_read_by_the_names_of_their_coordinates(copier, tmp_path):
    (tmp_path / "a.csv").write_text(",z,y,x\n0,3.5,2.0,1.0\n1,6.0,5.0,4.0\n")
    assert copier("vec3[]").run(a=tmp_path / "a.csv")["b"].tolist() == [[1, 2, 3.5], [4, 5, 6]]


def test_a_plain_sequence_takes_excel_s_unicode_text(copier):
    assert copier("vec2[]").run(a="-", stdin="1.5\t2\r\n3\t4\r\n".encode("utf-16"))["b"].tolist() == PAIRS


def test_a_struct_input_is_set_member_by_member(viz):
    program = viz.compile("""
        struct Lamp { vec2 at; string name; }
        struct Scene { int count; Lamp lamp; }
        input Scene scene = Scene(1, Lamp([2, 3], "key"));
        main { print(scene); }""")
    assert program.run().stdout == "(1,([2,3],key))"
    assert program.run("-scene.lamp.at", 5, 6, "-scene.count", 4).stdout == "(4,([5,6],key))"
