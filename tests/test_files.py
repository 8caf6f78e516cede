"""Images and sequences in and out."""

import os
import re

import numpy as np
import pytest

from support import NRRD_TYPES, execute, nrrd_header, parse_nrrd, read_nrrd_fields, read_png, vectors, write_nrrd

RAMP = np.arange(24).reshape(2, 3, 4)


@pytest.fixture
def plane(copier):
    return copier("image(2)[]")


def orientation(path):
    """The origin, and a row for each axis."""
    fields = read_nrrd_fields(path)
    rows = re.findall(r"\((.*?)\)", fields["space origin"] + fields["space directions"])
    origin, *directions = [[float(x) for x in row.split(",")] for row in rows]
    return origin, directions


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", NRRD_TYPES)
def test_every_sample_type_is_kept(volume, file, dtype, order):
    limits = np.finfo(dtype) if "float" in dtype else np.iinfo(dtype)
    samples = RAMP.astype(dtype)
    samples[0, 0, :2] = limits.min, limits.max
    result = volume.run(a=write_nrrd(file, samples.astype(samples.dtype.newbyteorder(order))))["b"]
    assert result.dtype == dtype
    assert np.array_equal(result, samples)


def test_standard_input_and_output(volume):
    samples = np.arange(100000, dtype=np.float64).reshape(10, 100, 100)
    run = volume.run("-o", "-", a="-", stdin=nrrd_header(samples) + b"\n" + samples.tobytes())
    assert np.array_equal(parse_nrrd(run.stdout_bytes)[1], samples)
    assert run.files() == []


@pytest.mark.parametrize(
    "fields, origin, directions",
    [
        ({}, [0, 0], [[1, 0], [0, 1]]),
        ({"spacings": "1,5 2,25", "sizes": "4.0, 3"}, [0, 0], [[1.5, 0], [0, 2.25]]),
        ({"spacings": "-NaN +2e0"}, [0, 0], [[1, 0], [0, 2]]),
        ({"spacings": "0.75 nan"}, [0, 0], [[0.75, 0], [0, 1]]),
        ({"axis_mins": "0 -1", "axis_maxs": "2 5"}, [0.25, 0], [[0.5, 0], [0, 2]]),
        ({"axis_mins": "0 -1", "axis_maxs": "6 5", "centers": "node node"}, [0, -1], [[2, 0], [0, 3]]),
        (
            {"axis_mins": "0 0", "axis_maxs": "6 6", "centers": "node node", "kinds": "none none"},
            [0, 0],
            [[2, 0], [0, 3]],
        ),
        ({"axis_mins": "1 nan", "axis_maxs": "6 nan"}, [0, 0], [[1, 0], [0, 1]]),
        ({"space_dimension": 2, "spacings": "2 3"}, [0, 0], [[2, 0], [0, 3]]),
        ({"directions": [[1, 2], [-3, 0.1]], "origin": [1, 5846925.25]}, [1, 5846925.25], [[1, 2], [-3, 0.1]]),
        ({"space": "RAS", "directions": [[2, 0, 0], [0, 3, 0]], "origin": [4, 5, 6]}, [4, 5], [[2, 0], [0, 3]]),
    ],
)
def test_orientation(plane, file, fields, origin, directions):
    run = plane.run(a=write_nrrd(file, RAMP[0], **fields))
    assert orientation(run.folder / "b.nrrd") == (origin, directions)


def test_later_images_take_the_frame_of_the_first(viz, tmp_path):
    program = viz.compile("""
        input image(3)[] first; input image(3)[3] second; output image(3)[3] b;
        main { b = second; }""")
    axes = [[1, 2, 3], [0, 4, 5], [0, 0, 6]]
    samples = np.arange(24, dtype=np.float32).reshape(2, 2, 2, 3)
    first = write_nrrd(tmp_path / "ras.nrrd", RAMP, space="RAS", directions=np.eye(3))
    for kind, signs in [("vector", [-1, -1, 1]), ("RGB-color", [1, 1, 1])]:
        fields = {"space": "LPS", "kinds": f"{kind} space space space"}
        second = write_nrrd(tmp_path / "lps.nrrd", samples, directions=axes, origin=[7, 8, 9], **fields)
        run = program.run(second=second, first=first)
        assert read_nrrd_fields(run.folder / "b.nrrd")["space"] == "right-anterior-superior"
        assert orientation(run.folder / "b.nrrd") == ([-7, -8, 9], [[-1, -2, 3], [0, -4, 5], [0, 0, 6]])
        assert np.array_equal(run["b"], samples * signs)


@pytest.mark.parametrize("encoding", ["raw", "gzip"])
@pytest.mark.parametrize("marked_by", ["kinds", "space_directions"])
@pytest.mark.parametrize("axis", range(4))
def test_the_component_axis_moves_to_the_front(copier, file, axis, marked_by, encoding):
    samples = np.random.default_rng(1).integers(0, 1000, (60, 50, 64, 3), np.int16)
    marks = ["space"] * 3 if marked_by == "kinds" else vectors(*np.eye(3)).split()
    marks.insert(axis, "list" if marked_by == "kinds" else "none")
    fields = {"encoding": encoding, "space_dimension": 3, marked_by: " ".join(marks)}
    result = copier("image(3)[3]").run(a=write_nrrd(file, np.moveaxis(samples, 3, 3 - axis), **fields))["b"]
    assert result.dtype == np.int16 and np.array_equal(result, samples)


@pytest.mark.parametrize("stored", [6, 7, 9])
@pytest.mark.parametrize("frame", [np.eye(3), np.array([[3, 6, -2], [-2, 3, 6], [6, -2, 3]]) / 7])
def test_tensors_expand_and_turn_to_world_space(copier, file, stored, frame):
    tensors = np.random.default_rng(2).normal(size=(5, 9, 8, 3, 3)).astype(np.float32)
    if stored == 9:
        numbers = tensors.reshape(5, 9, 8, 9)
    else:
        tensors = tensors + tensors.swapaxes(3, 4)
        rows, columns = np.triu_indices(3)
        numbers = np.concatenate([np.ones((5, 9, 8, stored - 6), np.float32), tensors[..., rows, columns]], axis=3)
    write_nrrd(file, numbers, directions=np.eye(3), measurement_frame=vectors(*frame.T))
    result = copier("image(3)[3,3]").run(a=file)["b"]
    assert np.allclose(result.reshape(tensors.shape), frame @ tensors @ frame.T, atol=1e-5)


def test_vectors_turn_to_world_space(copier, file):
    samples = np.array([1, 2, 3], np.int8).reshape(1, 1, 1, 3)
    write_nrrd(file, samples, directions=np.eye(3), measurement_frame="(0,0.5,0) (-1,0,0) (0,0,1)")
    assert copier("image(3)[3]").run(a=file)["b"].ravel().tolist() == [-2, 0.5, 3]


def test_a_wrong_shape_names_both(copier, volume, tmp_path):
    message = volume.fail(a=RAMP[0])
    assert "4 x 3" in message and "image(3)" in message
    message = copier("image(2)[3]").fail(a=RAMP)
    assert "4 x 3 x 2" in message and "first of size 3" in message
    assert "components" in volume.fail(a=write_nrrd(tmp_path / "flat.nrrd", RAMP, directions=np.eye(2)))
    assert "directory" in volume.fail(a=tmp_path)


def test_sequence_files_convert_as_c_does(copier):
    assert copier("int[]").run(a=np.array([2.9, -2.9, 7]))["b"].tolist() == [2, -2, 7]
    assert copier("bool[]").run(a=np.array([0, 256, 0.5]))["b"].tolist() == [0, 1, 1]
    result = copier("vec2[]").run(a=np.array([[1, -2], [3, 4]], np.int32))["b"]
    assert result.dtype == np.float32 and result.tolist() == [[1, -2], [3, 4]]
    assert "first of size 2" in copier("vec2[]").fail(a=np.zeros((2, 3)))


def test_tables(copier, tmp_path):
    pairs, table = copier("vec2[]"), tmp_path / "points.txt"
    table.write_bytes(b"# x y\r\n1 2\r\n\r\n0.1,\t-inf # far\r\n1e10 nan")
    run = pairs.run("-o", "b.txt", a=table)
    assert (run.folder / "b.txt").read_text() == "1 2\n0.100000001 -inf\n1e+10 nan\n"
    table.write_text("1 2\n3 4 5\n")
    assert "line 2 has 3 numbers" in pairs.fail(a=table)
    table.write_text("1 2\n\n3 four\n")
    assert "line 3: 'four'" in pairs.fail(a=table)
    table.write_text(f"{2**62 + 1}\n-1\n")
    assert copier("long[]").run(a=table)["b"].tolist() == [2**62 + 1, -1]


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_text_as_editors_save_it(plane, ending):
    text = "\ufeff1 2 # a comment\n3 4\n".replace("\n", ending)
    assert plane.run(a="-", stdin=text.encode())["b"].tolist() == [[1, 2], [3, 4]]


def test_bare_and_dressed_rows_of_numbers_may_alternate(copier, tmp_path):
    path = tmp_path / "points.csv"
    path.write_bytes(b'x,y\n0.5,1\n2,-3e1\r\n4, 5\n\n6,\n7,"8"\n9,10')
    found = copier("vec2[]").run(a=path)["b"]
    assert np.array_equal(found, [[0.5, 1], [2, -30], [4, 5], [6, np.nan], [7, 8], [9, 10]], equal_nan=True)
    path.write_bytes(b"x,y\n0.5,1\n2,3\r\n4,5,6\n")
    assert "line 4 has 3 cells" in copier("vec2[]").fail(a=path)


def test_an_empty_sequence_is_an_empty_table_or_a_warning(copier):
    run = copier("vec2[]").run("-o", "b.txt", a=os.devnull)
    assert (run.folder / "b.txt").read_text() == ""
    run = copier("vec2[]").run(a=os.devnull)
    assert run.files() == [] and "warning: b.nrrd" in run.stderr


def test_an_empty_output_leaves_no_older_file(copier, tmp_path):
    old, link = tmp_path / "old.nrrd", tmp_path / "link.nrrd"
    link.symlink_to(old)
    for name in old, link:
        old.write_text("stale")
        assert "the old file is removed" in copier("vec2[]").run("-o", name, a=os.devnull).stderr
        assert link.is_symlink() and not old.exists()
    os.mkfifo(old)
    assert "removed" not in copier("vec2[]").run("-o", old, a=os.devnull).stderr and old.is_fifo()


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_microsoft_s_spellings_of_nan_and_infinity(copier, tmp_path, name):
    (tmp_path / name).write_text("1.#QNAN\n-1.#IND00\n1.#INF\n-1.#INF00e+000\n-nan(ind)\n2.5\n")
    found = copier("real[]").run(a=tmp_path / name)["b"]
    assert np.array_equal(found, [np.nan, np.nan, np.inf, -np.inf, np.nan, 2.5], equal_nan=True)


def test_an_image_as_a_table_has_a_line_for_each_slice(volume):
    assert np.array_equal(np.loadtxt(volume.run("-o", "b.txt", a=RAMP).folder / "b.txt"), RAMP.reshape(2, 12))


@pytest.mark.parametrize("components", [1, 3, 4])
def test_png_scales_reals(copier, components):
    samples = np.random.default_rng(3).uniform(-0.2, 1.2, (5, 7, components)).astype(np.float32)
    samples[0, 0, 0] = np.nan
    program = copier("image(2)[]" if components == 1 else f"image(2)[{components}]")
    pixels = read_png(program.run("-o", "b.PNG", a=samples).folder / "b.PNG")
    assert np.array_equal(pixels, np.rint(np.nan_to_num(samples).clip(0, 1) * np.float32(255)))


@pytest.mark.parametrize(
    "dtype, top, depth", [("uint8", 255, 1), ("uint16", 9, 2), ("int32", 255, 1), ("int32", 999, 2)]
)
def test_png_keeps_integers(plane, dtype, top, depth):
    pixels = read_png(plane.run("-o", "b.png", a=np.array([[0, 1], [2, top]], dtype)).folder / "b.png")
    assert pixels.itemsize == depth and pixels[..., 0].tolist() == [[0, 1], [2, top]]


def test_strand_outputs_have_their_types_and_kinds(viz):
    run = viz.run("""
        strand s(int y, int x) {
            output bool b = x > y;
            output int[1] one = {x};
            output int[2] pair = {x, y};
            output vec3 v = [x, y, 0];
            output mat2 m = [[x, y], [2, 3]];
            output tensor[2,3] t = zeros[2,3];
            update { stabilize; }
        }
        create_array { s(y, x) | y in 0..2, x in 0..4 }""")
    described = {
        name: tuple(read_nrrd_fields(run.folder / name)[field] for field in ["type", "sizes", "kinds"])
        for name in run.files()
    }
    assert described == {
        "b.nrrd": ("unsigned char", "5 3", "space space"),
        "one.nrrd": ("int", "5 3", "space space"),
        "pair.nrrd": ("int", "2 5 3", "list space space"),
        "v.nrrd": ("float", "3 5 3", "3-vector space space"),
        "m.nrrd": ("float", "4 5 3", "2D-matrix space space"),
        "t.nrrd": ("float", "6 5 3", "list space space"),
    }
    assert run["m"][1, 4].tolist() == [4, 1, 2, 3]
    assert "space directions" not in read_nrrd_fields(run.folder / "v.nrrd")


def test_a_top_level_value_is_a_sequence_of_one(viz):
    run = viz.run("output real r; output vec2 v; main { r = 0.1; v = [1, 2]; }", flags=["--double"])
    assert run["r"].tolist() == [0.1] and run["v"].tolist() == [[1, 2]]


def test_saving_follows_links_and_keeps_permissions(plane, tmp_path):
    target, link = tmp_path / "target.nrrd", tmp_path / "link.nrrd"
    link.symlink_to("target.nrrd")
    plane.run("-o", link, a=RAMP[0])
    target.chmod(0o640)
    plane.run("-o", link, a=RAMP[1])
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert np.array_equal(parse_nrrd(target.read_bytes())[1], RAMP[1])
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_an_output_may_replace_its_own_input(plane, file):
    samples = np.arange(10000, dtype=np.uint8).reshape(100, 100)
    plane.run("-o", file, a=write_nrrd(file, samples))
    assert np.array_equal(parse_nrrd(file.read_bytes())[1], samples)


def test_a_pipe_is_written_directly(plane, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        plane.run("-o", pipe, a=RAMP[0])
        assert np.array_equal(parse_nrrd(reader.read())[1], RAMP[0])
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["b.nrrd", "b.txt", "b.png"])
@pytest.mark.parametrize("size", [10, 300])
def test_a_failed_write_leaves_the_old_file(viz, plane, file, name, size):
    write_nrrd(file, np.random.default_rng(4).integers(0, 256, (size, size), np.uint8))
    old = file.with_name(name)
    old.write_text("old")
    message = execute(["prlimit", "--fsize=100", plane.path, "-a", file, "-o", name], viz.folder).refusal()
    assert f"cannot write {name}: File too large" in message
    assert old.read_text() == "old" and sorted(viz.folder.iterdir()) == [old, file]
