"""Loading and saving while a program runs, and reading the strands' outputs in `main`."""

import numpy as np
import pytest

from support import execute, read_nrrd, read_png


def test_save_writes_the_bytes_that_an_output_would(viz):
    values = {
        "a.nrrd": ("image(2)[3]", "placed([ [x, y, 1] / 4 | y in 0..2, x in 0..3 ], [5, 6], [2, 3])"),
        "b.png": ("image(2)[]", "[ 60 * x + y | y in 0..2, x in 0..3 ].as(uint8)"),
        "c.txt": ("vec2[]", "{ [i, 0.5] | i in 1..3 }"),
        "d.nrrd": ("mat2", "identity[2]"),
        "e.csv": ("Row[]", "{ Row(i, i > 1) | i in 1..2 }"),
        "f.csv": ("Row", "Row(7, true)"),
        "g.tsv": ("Row[2]", "{Row(1, false), Row(2, true)}"),
        "h.nrrd": ("long", "5000000000"),
    }
    outputs = "".join(f"output {kind} {name[0]} = {value};\n" for name, (kind, value) in values.items())
    saves = "".join(f'keep({name[0]}, "{name}");\n' for name in values)
    source = f"""struct Row {{ int n; bool flag; }} {outputs}
        function keep(auto value, string name) {{ save(value, "saved-" + name); }}
        main {{ {saves} }}"""
    run = viz.run(source, *(word for name in values for word in (f"-o-{name[0]}", name)))
    assert run.files() == sorted([*values, *(f"saved-{name}" for name in values)])
    for name in values:
        assert (run.folder / name).read_bytes() == (run.folder / f"saved-{name}").read_bytes()
    assert read_png(run.folder / "b.png")[2, 3, 0] == 182
    assert (run.folder / "f.csv").read_text() == "n,flag\n7,true\n"
    assert (run.folder / "g.tsv").read_text() == "n\tflag\n1\tfalse\n2\ttrue\n"


def test_a_load_sees_the_latest_save_and_keeps_its_value(viz):
    run = viz.run("""
        main {
            save(1..5000, "s.nrrd");
            int[] first = load("s.nrrd");
            foreach (step in 1..3) {
                int[] before = load("s.nrrd");
                save({ 2 * x | x in before }, "s.nrrd");
                int[] after = load("s.nrrd");
                print(before[4999], ">", after[4999], " ");
            }
            print(first[4999]);
        }""")
    assert run.stdout == "5000>10000 10000>20000 20000>40000 5000"
    assert run.files() == ["s.nrrd"]


def test_a_global_block_saves_a_series(viz):
    run = viz.run("""
        int step = 0;
        strand S(int i) { output int x = i; update { x += 1; if (x > 2) stabilize; } }
        update { save({ s.x | s in S.all }, "x" + str(step, 2) + ".nrrd"); step += 1; }
        create_collection { S(i) | i in 1..2 }""")
    assert [run[name].tolist() for name in ("x00", "x01")] == [[2, 3], [3, 3]]


def test_a_failure_names_the_line_and_the_file_and_harms_nothing(viz):
    program = viz.compile("""input string to; input string from; input int n = 2;
        main { save(1..n, to);
            image(2)[] u = load_image(from); print(size(u)); }""")
    message = program.fail(to="missing/s.nrrd", **{"from": "u.nrrd"})
    assert "prog.viz:2: cannot write missing/s.nrrd: No such file" in message
    assert "prog.viz:3: cannot read u.nrrd: No such file" in program.fail(to="s.nrrd", **{"from": "u.nrrd"})
    for name, count, cause in ("old.png", 2, "2-D image"), ("old.nrrd", 0, "is empty"):
        (viz.folder / name).write_text("precious")
        message = execute([program.path, "-to", name, "-from", name, "-n", count], viz.folder).refusal()
        assert f"prog.viz:2: cannot write {name}" in message and cause in message
        assert (viz.folder / name).read_text() == "precious"


GATHERING = """
    output {kind} result;
    strand S(int a, int b) {{
        output vec2 v = [a, b];
        output int steps = 0;
        vec2 pos = [a, b];
        update {{ {body} steps += 1; if (steps > |a|) stabilize; }}
    }}
    {blocks}
    {form} {{ S(a, b) | a in -1..1, b in 5..8 }}
    main {{ result = S.v; save(S.steps, "steps.nrrd"); {more} }}"""
SCHEDULES = {
    "independent": {"body": "", "blocks": ""},
    "stored": {"body": "", "blocks": "start { }"},
    "sorted by cell": {"body": "if (length(sphere(0.5)) > 0) v = [0, 0];", "blocks": ""},
}
PLACES = [[[a, b] for b in range(5, 9)] for a in range(-1, 2)]


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_main_reads_a_grid_as_an_image(viz, schedule):
    more = "print(world(S.v, {0, 0}), size(S.steps));"
    program = viz.compile(GATHERING.format(kind="image(2)[2]", form="create_array", more=more, **SCHEDULES[schedule]))
    run = program.run()
    assert run["result"].tolist() == PLACES
    assert run["steps"].dtype == np.int32 and run["steps"][:, 0].tolist() == [2, 1, 2]
    assert run.stdout == "[5,-1]{4,3}"
    assert (read_nrrd(program.run("-l", 1).folder / "steps.nrrd") == 1).all()


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_main_reads_a_collections_stable_strands_in_order(viz, schedule):
    parts = SCHEDULES[schedule] | {"body": SCHEDULES[schedule]["body"] + "if (b == 6) die;"}
    more = "auto changed = S.steps; changed[0] = 9; print(changed[0], S.steps[0]);"
    program = viz.compile(GATHERING.format(kind="vec2[]", form="create_collection", more=more, **parts))
    run = program.run()
    assert run["result"].tolist() == [place for row in PLACES for place in row if place[1] != 6]
    assert run.stdout == "92"
    assert program.run("-l", 1)["result"].tolist() == [[0, 5], [0, 7], [0, 8]]
