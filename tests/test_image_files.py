"""NIfTI, MetaImage, TIFF and .npy files. scripts/check-data-files compares real files with other tools."""

import bz2
import gzip
import io
import re
import zlib
from dataclasses import dataclass

import numpy as np
import pytest
from image_formats import (
    META_TYPES,
    description,
    imagej,
    meta_header,
    nifti,
    nifti_header,
    npy,
    ome,
    parse_meta,
    parse_nifti,
    parse_tiff,
    tiff,
)
from libraries import is_sanitized
from numpy.testing import assert_allclose, assert_array_equal

from support import execute, nrrd_header, read_nrrd_fields, write_nrrd

RAMP = np.arange(24).reshape(2, 3, 4)
SHORTS = (RAMP * 1001).astype("<i2")
VECTORS = np.arange(72, dtype="<f4").reshape(2, 3, 4, 3)
VOLUME, VECTOR_VOLUME, PLANE = "image(3)[]", "image(3)[3]", "image(2)[]"
# A quarter turn about z, with spacings of 2, 3 and 4. Each row is an axis.
ORIGIN, AXES = np.array([10, -20, 30.5]), np.array([[0, 2, 0], [-3, 0, 0], [0, 0, 4]])
SFORM = np.column_stack([AXES.T, ORIGIN]).ravel().tolist()
QFORM = {"pixdim": [1, 2, 3, 4, 1, 1, 1, 1], "qform": [0, 0, 0.5**0.5, *ORIGIN]}
TO_LPS = np.array([-1, -1, 1])


@dataclass
class Image:
    samples: np.ndarray
    origin: list
    axes: list
    frame: str | None


class Files:
    """Programs that copy a file of some type, in a test's folder."""

    def __init__(self, copier, folder):
        self.copier, self.folder = copier, folder

    def put(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def path(self, given):
        """Bytes go in a file whose name says nothing."""
        return self.put("given", given) if isinstance(given, bytes) else given

    def read(self, given, kind=VOLUME):
        run = self.copier(kind).run(a=self.path(given))
        fields = read_nrrd_fields(run.folder / "b.nrrd")
        rows = re.findall(r"\((.*?)\)", fields["space origin"] + fields["space directions"])
        origin, *axes = [[float(x) for x in row.split(",")] for row in rows]
        return Image(run["b"], origin, axes, fields.get("space"))

    def write(self, given, name, *options, kind=VOLUME):
        return (self.copier(kind).run("-o", name, *options, a=self.path(given)).folder / name).read_bytes()

    def refusal(self, given, kind=VOLUME):
        message = self.copier(kind).fail(a=self.path(given))
        assert message.count("\n") == 1
        return message

    def scan(self, samples=SHORTS, space="RAS", origin=ORIGIN):
        return write_nrrd(self.folder / "scan.nrrd", samples, space=space, origin=origin, directions=AXES)


@pytest.fixture
def files(copier, tmp_path):
    return Files(copier, tmp_path)


MAKERS = {
    "nii": nifti,
    "nii2": lambda a: nifti(a, 2),
    "nii.gz": lambda a: gzip.compress(nifti(a)),
    "mha": lambda a: meta_header(a) + a.tobytes(),
    "mha, zlib": lambda a: meta_header(a, CompressedData=True) + zlib.compress(a.tobytes()),
    "tif": lambda a: tiff(a[..., None]),
    "tif, tiles": lambda a: tiff(a[..., None], big=True, tile=(16, 16), deflated=True),
    "npy": npy,
    "npy, Fortran": lambda a: npy(np.asfortranarray(a), (2, 0)),
}


@pytest.mark.parametrize("form", MAKERS)
def test_every_sample_type_in_both_byte_orders(files, form):
    for code in META_TYPES:
        limits = np.finfo(code) if code[0] == "f" else np.iinfo(code)
        samples = RAMP.astype(code)
        samples[0, 0] = [limits.min, limits.max, *([np.nan, -np.inf] if code[0] == "f" else [0, 1])]
        for order in "<>":
            found = files.read(MAKERS[form](samples.astype(order + code))).samples
            assert found.dtype == code
            assert_array_equal(found, samples)


@pytest.mark.parametrize("form", MAKERS)
def test_a_file_that_is_cut_off_is_refused(files, form):
    content = MAKERS[form](SHORTS)
    for length in [20, len(content) // 2, len(content) - 12]:
        assert "cannot read" in files.refusal(content[:length])


@pytest.mark.parametrize("form", ["nii", "nii.gz", "mha", "tif", "npy, Fortran"])
def test_data_of_many_pieces(files, form):
    samples = np.random.default_rng(1).integers(0, 1000, (33, 70, 99)).astype(">i4")
    assert_array_equal(files.read(MAKERS[form](samples)).samples, samples)


def test_gzip_data_may_be_several_streams_and_run_long(files):
    content = nifti(SHORTS) + b"more"
    assert_array_equal(files.read(gzip.compress(content[:100]) + gzip.compress(content[100:])).samples, SHORTS)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("fields", "origin", "axes"),
    [
        (QFORM | {"codes": [1, 2], "qform": [0] * 6, "sform": SFORM}, ORIGIN, AXES),
        (QFORM | {"codes": [1, 0]}, ORIGIN, AXES),
        (QFORM | {"codes": [1, 0], "pixdim": [-1, 2, 3, 4, 1, 1, 1, 1]}, ORIGIN, AXES * [1, 1, -1]),
        (QFORM | {"sform": SFORM, "pixdim": [1, 2, -3, 0, 1, 1, 1, 1]}, [0, 0, 0], np.diag([2, 3, 1])),
    ],
)
def test_nifti_takes_the_sform_then_the_qform_then_the_spacing(files, version, fields, origin, axes):
    image = files.read(nifti(SHORTS, version, **fields))
    assert_allclose([image.origin, *image.axes], [origin, *axes], atol=1e-5)
    assert image.frame == ("right-anterior-superior" if "codes" in fields else None)


@pytest.mark.parametrize(("slope", "expected"), [(0.5, SHORTS / 2 - 7), (0, SHORTS), (np.nan, SHORTS)])
def test_nifti_scaling(files, slope, expected):
    assert_array_equal(files.read(nifti(SHORTS, scaling=[slope, -7])).samples, expected)


def test_nifti_components(files):
    planes = np.moveaxis(VECTORS, 3, 0)
    for stored in [planes, planes[:, None]]:
        assert_array_equal(files.read(nifti(stored), VECTOR_VOLUME).samples, VECTORS)
    colours = VECTORS.astype("u1")
    content = nifti_header(SHORTS, datatype=128, scaling=[2, 0]) + colours.tobytes()
    assert_array_equal(files.read(content, VECTOR_VOLUME).samples, colours)
    tensor = np.array([11, 12, 22, 13, 23, 33], "f4").reshape(6, 1, 1, 1, 1)
    found = files.read(nifti(tensor, intent=1005), "image(3)[3,3]").samples
    assert found.ravel().tolist() == [11, 12, 13, 12, 22, 23, 13, 23, 33]


@pytest.mark.parametrize("magic", [b"ni1", b""], ids=["NIfTI", "Analyze"])
@pytest.mark.parametrize(("header", "data"), [("a.hdr", "a.img"), ("A.HDR", "A.IMG"), ("a.hdr", "a.img.gz")])
def test_a_pair_reads_by_either_name(files, magic, header, data):
    paths = [files.put(header, nifti_header(SHORTS, magic=magic, offset=0)[:348])]
    assert data.removesuffix(".gz") in files.refusal(paths[0])
    paths.append(files.put(data, gzip.compress(SHORTS.tobytes()) if data.endswith("gz") else SHORTS.tobytes()))
    for path in paths:
        assert_array_equal(files.read(path).samples, SHORTS)


def test_samples_come_from_the_file_that_was_named(files):
    files.put("a.nii", nifti(0 * SHORTS))
    assert_array_equal(files.read(files.put("a.nii.gz", gzip.compress(nifti(SHORTS)))).samples, SHORTS)


@pytest.mark.parametrize("form", ["nii", "mha", "tif"])
def test_last_axes_of_size_1_come_and_go(files, form):
    assert_array_equal(files.read(MAKERS[form](SHORTS[:1]), PLANE).samples, SHORTS[0])
    assert_array_equal(files.read(MAKERS[form](SHORTS[:1] if form == "tif" else SHORTS[0])).samples, SHORTS[:1])
    assert "4 x 3 x 2" in files.refusal(MAKERS[form](SHORTS), PLANE)


def test_metaimage_data_files(files):
    data = SHORTS.tobytes()
    (files.folder / "raw data").mkdir()
    for name, content in [("raw data/all", b"abc" + data), ("s08", data[:24]), ("s10", data[24:])]:
        files.put(name, content)
    for content in [
        meta_header(SHORTS, "raw data/all", HeaderSize=3),
        b"\xef\xbb\xbf" + meta_header(SHORTS, "raw data\\all ", HeaderSize=-1).replace(b"\n", b"\r\n"),
        meta_header(SHORTS, "LIST 2D") + b"s08\ns10",
        meta_header(SHORTS, "s%02d 8 10 2"),
        meta_header(SHORTS, BinaryData=False) + " ".join(map(str, SHORTS.flat)).encode(),
    ]:
        assert_array_equal(files.read(content).samples, SHORTS)
    assert "s12" in files.refusal(meta_header(SHORTS, "s%02d 10 12 2"))
    assert "not a regular file" in files.refusal(meta_header(SHORTS, "raw data"))


def test_a_nrrd_header_as_editors_save_it(files):
    files.put("data", SHORTS.tobytes())
    header = nrrd_header(SHORTS, data_file=".\\data")
    for content in [b"\xef\xbb\xbf" + header, header.replace(b"\n", b" \t\r\n"), header.replace(b": ", b":").strip()]:
        assert_array_equal(files.read(content).samples, SHORTS)


@pytest.mark.parametrize("layout", [{}, {"rows": 2, "deflated": True}, {"tile": (16, 32)}])
def test_tiff_layouts(files, layout):
    colours = np.random.default_rng(2).integers(0, 4096, (2, 19, 37, 3)).astype("u2")
    for is_planar in [False, True]:
        assert_array_equal(files.read(tiff(colours, is_planar=is_planar, **layout), VECTOR_VOLUME).samples, colours)
    for bits in [1, 4, 12]:
        narrow = colours[..., :1] % 2**bits
        assert_array_equal(files.read(tiff(narrow, bits=bits, **layout)).samples, narrow[..., 0])


@pytest.mark.parametrize("make", [MAKERS["tif"], npy])
def test_halves_become_floats(files, make):
    halves = np.arange(2**16, dtype="u2").view("f2").reshape(2, 128, 256)
    assert_array_equal(files.read(make(halves)).samples, halves.astype("f4"))


def test_a_tiff_palette_gives_colours_unless_scalars_are_declared(files):
    palette = np.random.default_rng(3).integers(0, 256, (3, 256))
    content = tiff(RAMP[..., None].astype("u1"), tags={262: (3, [3]), 320: (3, (palette * 257).ravel().tolist())})
    assert_array_equal(files.read(content, VECTOR_VOLUME).samples, palette.T[RAMP])
    assert_array_equal(files.read(content).samples, RAMP)


@pytest.mark.parametrize("listed", [None, 1])
def test_imagej_gives_spacing_and_channels(files, listed):
    resolution = {282: (5, [4, 1]), 283: (5, [1, 2])}
    assert files.read(tiff(SHORTS[..., None], tags=resolution)).axes == np.eye(3).tolist()
    pages = np.moveaxis(VECTORS, 3, 1).reshape(6, 3, 4, 1)
    content = tiff(pages, listed=listed, tags=resolution | imagej(images=6, channels=3, slices=2, spacing=1.5))
    image = files.read(content, VECTOR_VOLUME)
    assert_array_equal(image.samples, VECTORS)
    assert image.axes == np.diag([0.25, 2, 1.5]).tolist()


@pytest.mark.parametrize("order", ["CZT", "ZCT", "ZTC", "TZC"])
def test_ome_gives_spacing_and_channels_in_any_order(files, order):
    planes = np.moveaxis(VECTORS, 3, int(order.index("C") < order.index("Z"))).reshape(6, 3, 4, 1)
    sizes = 'SizeZ="2" SizeC="3" SizeT="1" PhysicalSizeX="0.25" PhysicalSizeY="2" PhysicalSizeZ="1500"'
    tags = ome((f'DimensionOrder="XY{order}" {sizes} PhysicalSizeZUnit="nm"', "<TiffData/>"))
    image = files.read(tiff(planes, tags=tags), VECTOR_VOLUME)
    assert_array_equal(image.samples, VECTORS)
    assert image.axes == np.diag([0.25, 2, 1.5]).tolist()


def test_ome_takes_only_its_first_image_s_planes_that_are_in_the_file(files):
    def plane(directory, z, t, uuid):
        return f'<TiffData IFD="{directory}" FirstZ="{z}" FirstT="{t}"><UUID>urn:uuid:{uuid}</UUID></TiffData>'

    series = 'DimensionOrder="XYZCT" SizeZ="2" SizeC="1" SizeT="2"'
    elsewhere = plane(0, 0, 0, 2) + plane(1, 1, 0, 2)
    tags = ome((series, elsewhere), (series, elsewhere + plane(2, 0, 1, 1) + plane(0, 1, 1, 1)), (series, ""))
    pages = [SHORTS[1, :, :, None], np.ones((1, 1, 1), SHORTS.dtype), SHORTS[0, :, :, None]]
    assert_array_equal(files.read(tiff(pages, tags=tags)).samples, SHORTS)


@pytest.mark.parametrize("listed", [None, 1])
def test_tifffile_gives_channels_and_pages_without_directories(files, listed):
    tags = description(f'{{"shape": [3, 2, 3, 4], "axes": "CZYX", "truncated": {"true" if listed else "false"}}}')
    content = tiff(np.moveaxis(VECTORS, 3, 0).reshape(6, 3, 4, 1), listed=listed, tags=tags)
    assert_array_equal(files.read(content, VECTOR_VOLUME).samples, VECTORS)


@pytest.mark.parametrize("axes", ["", ', "axes": "QZYX"', ', "axes": "czyx"'])
def test_a_fourth_axis_from_tifffile_is_the_components_under_any_name(files, axes):
    content = tiff(np.moveaxis(VECTORS, 3, 0).reshape(6, 3, 4, 1), tags=description(f'{{"shape": [3, 2, 3, 4]{axes}}}'))
    assert_array_equal(files.read(content, VECTOR_VOLUME).samples, VECTORS)


@pytest.mark.parametrize("rows", [1, 3])
def test_tifffile_s_last_axis_may_be_a_pixel_s_samples(files, rows):
    content = tiff(VECTORS[:, :rows], tags=description(f'{{"shape": [2, {rows}, 4, 3], "axes": "ZYXC"}}'))
    assert_array_equal(files.read(content, VECTOR_VOLUME).samples, VECTORS[:, :rows])


def test_a_metamorph_stack_has_one_directory_for_all_its_planes(files):
    assert_array_equal(files.read(tiff(SHORTS[..., None], listed=1, tags={33629: (5, [1, 1] * 2)})).samples, SHORTS)


def test_the_channels_and_frames_of_a_hyperstack_are_its_components(files):
    series = np.arange(216, dtype="u1").reshape(3, 2, 3, 3, 4)  # t, z, c, y, x
    content = tiff(series.reshape(18, 3, 4, 1), tags=imagej(images=18, channels=3, slices=2, frames=3))
    assert_array_equal(files.read(content, "image(3)[3,3]").samples.ravel(), series.transpose(1, 3, 4, 0, 2).ravel())


def test_npy_components_and_sequences(files):
    matrices = np.arange(216, dtype="f4").reshape(2, 3, 4, 3, 3)
    for kind, array in [
        (VECTOR_VOLUME, VECTORS),
        ("image(3)[3,3]", matrices),
        ("vec3[]", VECTORS[0, 0]),
        ("vec3[]", VECTORS[0, 0, :0]),
    ]:
        for stored in [array, np.asfortranarray(array)]:
            found = np.load(io.BytesIO(files.write(npy(stored), "b.npy", kind=kind)))
            assert found.shape == array.shape
            assert_array_equal(found, array)
    assert_array_equal(files.read(npy(RAMP > 9)).samples, RAMP > 9)


def test_one_scan_is_one_field_in_any_format(viz, files):
    program = viz.compile("""
        input image(3)[3] first;
        input image(3)[3] second;
        input vec3 x;
        main { print(anatomical_frame(second), (tent ⊛ first)(x), (tent ⊛ second)(x)); }""")
    ras = files.put("ras", nifti(np.moveaxis(VECTORS, 3, 0)[:, None], codes=[0, 1], sform=SFORM, intent=1006))
    header = meta_header(
        VECTORS[..., 0],
        ElementNumberOfChannels=3,
        Offset="-10 20 30.5",
        TransformMatrix="0 -1 0 1 0 0 0 0 1",
        ElementSpacing="2 3 4",
    )
    lps = files.put("lps", header + (VECTORS * TO_LPS).astype("f4").tobytes())
    x = ORIGIN + np.array([1, 1, 0.5]) @ AXES
    assert program.run(first=ras, second=lps, x=list(x)).stdout == "RAS[33,34,35][33,34,35]"
    assert program.run(first=lps, second=ras, x=list(x * TO_LPS)).stdout == "LPS[-33,-34,35][-33,-34,35]"


@pytest.mark.parametrize("name", ["b.nii", "b.NII.GZ"])
def test_nifti_is_written_in_ras(files, name):
    content = files.write(files.scan(VECTORS, "LPS"), name, kind=VECTOR_VOLUME)
    fields, data = parse_nifti(content)
    assert content.startswith(b"\x1f\x8b") == name.endswith("GZ")
    assert (fields["size"], fields["dim"][:6], fields["codes"]) == ([348], [5, 4, 3, 2, 1, 3], [1, 1])
    assert_array_equal(np.reshape(fields["sform"], (3, 4)), TO_LPS[:, None] * np.reshape(SFORM, (3, 4)))
    assert_allclose(fields["qform"], [0, 0, -(0.5**0.5), *ORIGIN * TO_LPS], atol=1e-6)
    assert_array_equal(np.frombuffer(data, "f4"), np.moveaxis(VECTORS * TO_LPS, 3, 0).ravel())


def test_nifti_2_holds_what_nifti_1_cannot(files):
    fields, _ = parse_nifti(files.write(files.scan(origin=[0, 5846925.25, 0]), "b.nii"))
    assert (fields["size"], fields["sform"][7]) == ([540], 5846925.25)
    assert parse_nifti(files.write(npy(np.zeros((1, 1, 40000), "u1")), "b.nii"))[0]["dim"][1] == 40000


@pytest.mark.parametrize("encoding", ["raw", "zlib"])
def test_metaimage_is_written_in_lps(files, encoding):
    fields, data = parse_meta(files.write(files.scan(), "b.mhd", "--encoding", encoding))
    assert (data, fields["CompressedData"]) == (SHORTS.tobytes(), [str(encoding == "zlib")])
    texts = [
        " ".join(fields[name]) for name in ["DimSize", "ElementType", "Offset", "TransformMatrix", "ElementSpacing"]
    ]
    assert texts == ["4 3 2", "MET_SHORT", "-10 20 30.5", "0 -1 0 1 0 0 0 0 1", "2 3 4"]


def test_nrrd_is_written_as_gzip_on_request(files):
    header, _, data = files.write(files.scan(), "b.nrrd", "--encoding=zlib").partition(b"\n\n")
    assert b"encoding: gzip" in header and gzip.decompress(data) == SHORTS.tobytes()


@pytest.mark.parametrize(("count", "greatest"), [(1, 255), (70_001, 255), (3_000_000, 255), (3_000_000, 0)])
def test_noise_and_zeros_of_any_length_survive_compression(files, count, greatest):
    samples = np.random.default_rng(count).integers(0, greatest, (1, 1, count), "u1", endpoint=True)
    data = files.write(npy(samples), "b.nrrd", "--encoding=zlib").partition(b"\n\n")[2]
    assert gzip.decompress(data) == samples.tobytes()


def test_tiff_is_written_as_an_imagej_stack(files):
    content = files.write(files.scan(VECTORS), "b.tiff", kind=VECTOR_VOLUME)
    pages = parse_tiff(content)
    assert b"".join(content[page[273][0] :][: page[279][0]] for page in pages) == VECTORS.tobytes()
    assert [pages[1][tag] for tag in [256, 257, 258, 339]] == [[4], [3], [32] * 3, [3] * 3]
    assert [pages[0][tag][1] / pages[0][tag][0] for tag in [282, 283]] == [2, 3]
    assert {b"images=2", b"spacing=4"} <= set(bytes(pages[0][270]).split())


@pytest.mark.parametrize("name", ["b.nii", "b.nii.gz", "b.mha", "b.tif", "b.npy"])
def test_a_failed_write_leaves_the_old_file(files, name):
    scan, old = files.scan(), files.put(name, b"old")
    command = ["prlimit", "--fsize=100", files.copier(VOLUME).path, "-a", scan, "-o", name]
    assert "File too large" in execute(command, files.folder).refusal()
    assert old.read_bytes() == b"old" and set(files.folder.iterdir()) == {scan, old}


def test_what_a_format_cannot_hold_is_refused(files):
    for name in ["b.pvtu", "b.pvtp", "b.pvts", "b.pvtr", "b.pvti"]:
        assert "never an index" in files.copier(VOLUME).fail("-o", name, a=SHORTS)
    assert "use .nii" in files.copier(VOLUME).fail("-o", "b.hdr", a=SHORTS)
    assert "use .nrrd or .npy" in files.copier("vec3[]").fail("-o", "b.tif", a=VECTORS[0, 0])


@pytest.mark.parametrize("options", [[], ["--memory", "512K"]])
def test_compressed_data_that_runs_long_is_checked_to_its_end(files, options):
    samples = np.random.default_rng(4).integers(0, 9, (64, 64, 128)).astype("i2")
    content = nifti(samples)
    for parts in [[content], [content + bytes(99_999)], [content[: 352 + 2**18], content[352 + 2**18 :]]]:
        packed = b"".join(gzip.compress(part, 1) for part in parts)
        assert_array_equal(files.copier(VOLUME).run(*options, a=files.path(packed))["b"], samples)
        for damaged in [packed[:-8] + bytes(4) + packed[-4:], packed[:-8]]:
            assert "corrupt" in files.copier(VOLUME).fail(*options, a=files.path(damaged))


def test_checking_a_stream_that_runs_long_has_a_bound(files):
    packer = zlib.compressobj(wbits=31)
    start, zeros = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in [nifti(SHORTS), bytes(2**20)])
    assert "over 1 GiB more" in files.refusal(start + zeros * 1100)


def test_a_matrix_is_unpacked_only_if_the_file_gives_its_order(files):
    six, seven = (np.arange(count, dtype="f4").reshape(count, 1, 1, 1) for count in (6, 7))
    series = nrrd_header(seven, kinds="space space space list") + b"\n" + seven.tobytes()
    for content in [nifti(six), npy(six.T)]:
        assert "declare an image(3)[6]" in files.refusal(content, "image(3)[3,3]")
    for content in [nifti(seven), nifti(seven, intent=1005), meta_header(seven) + seven.tobytes(), series]:
        assert "7" in files.refusal(content, "image(3)[3,3]")
    content = meta_header(six[0], ElementNumberOfChannels=6) + six.tobytes()
    assert files.read(content, "image(3)[3,3]").samples.ravel().tolist() == [0, 1, 2, 1, 3, 4, 2, 4, 5]


def test_ome_in_a_code_page_is_read_and_broken_xml_is_refused(files):
    def stack(name):
        pixels = f'DimensionOrder="XYCZT" Name="{name}" SizeZ="2" SizeC="3" PhysicalSizeZ="5" PhysicalSizeZUnit="µm"'
        text = bytes(ome((pixels, ""))[270][1]).decode().encode("latin-1")
        return tiff(np.moveaxis(VECTORS, 3, 1).reshape(6, 3, 4, 1), tags={270: (2, list(text))})

    image = files.read(stack("5 µm"), VECTOR_VOLUME)
    assert_array_equal(image.samples, VECTORS)
    assert image.axes == np.diag([1, 1, 5]).tolist()
    assert "OME metadata is not valid XML" in files.refusal(stack("R&D"))


@pytest.mark.parametrize(("unit", "y", "z"), [("micron", 1000, 0.2), ("\\u00B5m", 1000, 0.2), ("pixel", 1, 200)])
def test_imagej_spacing_is_in_the_unit_of_x(files, unit, y, z):
    tags = imagej(images=2, slices=2, unit=unit, yunit="mm", zunit="nm", spacing=200)
    assert_allclose(files.read(tiff(SHORTS[..., None], tags=tags)).axes, np.diag([1, y, z]))


def test_a_nrrd_slice_may_leave_its_plane_by_a_rounding(files):
    def tilted(z):
        return nrrd_header(SHORTS[0], space="LPS", space_directions=f"(1,0,{z}) (0,1,0)") + b"\n" + SHORTS[0].tobytes()

    assert files.read(tilted(6e-17), PLANE).axes == [[1, 0], [0, 1]]
    assert "3-D space" in files.refusal(tilted(0.01), PLANE)


def test_an_unused_nifti_axis_may_have_the_size_0(files):
    assert_array_equal(files.read(nifti(SHORTS, dim=[4, 4, 3, 2, 0, 0, 0, 0])).samples, SHORTS)


def test_plain_nifti_vectors_are_in_lps_as_itk_writes_them(files):
    planes = np.moveaxis(VECTORS, 3, 0)[:, None]
    for codes, signs in [([0, 1], TO_LPS), ([0, 0], 1)]:
        content = nifti(planes, codes=codes, sform=SFORM, intent=1007)
        assert_array_equal(files.read(content, VECTOR_VOLUME).samples, VECTORS * signs)
    picture = files.write(npy(VECTORS[0]), "b.nii", kind="image(2)[3]")
    assert_array_equal(files.read(picture, "image(2)[3]").samples, VECTORS[0])


def test_a_data_file_is_found_by_its_name_on_windows(files):
    (files.folder / "Raw").mkdir()
    for name in ["head.raw", "Raw/part.raw"]:
        files.put(name, SHORTS.tobytes())
    for name in ["HEAD.RAW", r"C:\scans\Head.raw", r"raw\PART.raw"]:
        for content in [meta_header(SHORTS, name), nrrd_header(SHORTS, data_file=name)]:
            assert_array_equal(files.read(content).samples, SHORTS)
    assert "No such file" in files.refusal(meta_header(SHORTS, "elsewhere/head.raw"))
    files.put("Head.raw", b"")
    assert "letter case" in files.refusal(meta_header(SHORTS, "HEAD.RAW"))
    assert_array_equal(files.read(meta_header(SHORTS, "head.raw")).samples, SHORTS)


def test_bzip2_data_that_runs_long_is_checked_to_its_end(files):
    header = nrrd_header(SHORTS, encoding="bzip2", byte_skip=3) + b"\n"
    packed = bz2.compress(b"abc" + SHORTS.tobytes() + b"more")
    assert_array_equal(files.read(header + packed).samples, SHORTS)
    assert "corrupt" in files.refusal(header + packed[:10] + bytes(4) + packed[14:])


def test_a_deflated_strip_that_runs_long_is_checked_to_its_end(files):
    content = tiff(SHORTS[:1, ..., None], deflated=True, tags={257: (4, [2])})
    assert_array_equal(files.read(content).samples, SHORTS[:1, :2])
    checksum = zlib.compress(SHORTS[0].tobytes())[-4:]
    assert "corrupt" in files.refusal(content.replace(checksum, bytes(4)))


@pytest.fixture(scope="module")
def doubler(module_viz):
    return module_viz.compile("input image(3)[] a; output image(3)[] b = [ 2 * a[p] | p in voxels(a) ]; main { }")


@pytest.mark.parametrize("name", ["b.nrrd", "b.mha", "b.nii", "b.npy", "b.tif"])
def test_an_output_beyond_the_budget_is_the_same_under_zlib(doubler, name):
    u = np.random.default_rng(0).random((50, 20, 30), np.float32)
    runs = [doubler.run("--memory", memory, "--encoding=zlib", "-o", name, a=u) for memory in ("1G", "64K")]
    assert len({(run.folder / name).read_bytes() for run in runs}) == 1


HUGE = np.broadcast_to(np.uint8(0), (2000, 2000, 2000))
PAGE = SHORTS[:1, ..., None]
BAD_FILES = {
    "truncated": nifti_header(HUGE),
    "needs at least": gzip.compress(nifti_header(HUGE)),
    "too large": nifti_header(SHORTS, 2, dim=[3, 2**40, 2**40, 2**40, 1, 1, 1, 1]),
    "the size -4": nifti(SHORTS, dim=[3, -4, 3, 2, 1, 1, 1, 1]),
    "FLOAT128": nifti(SHORTS, datatype=1536),
    "vox_offset": nifti(SHORTS, offset=np.nan),
    "singular": nifti(SHORTS, codes=[0, 1]),
    "8000000000": meta_header(HUGE),
    "DimSize needs 3 numbers": meta_header(SHORTS, DimSize="4 3"),
    "MET_STRING": meta_header(SHORTS, ElementType="MET_STRING"),
    "'Tube'": meta_header(SHORTS, ObjectType="Tube"),
    "no ElementDataFile": meta_header(SHORTS, ""),
    "too short": tiff(PAGE, deflated=True, tags={256: (4, [10**9])}),
    "pages of 100000 x 20000": tiff(
        np.zeros((1, 1, 100_000, 1), "u1"),
        rows=1,
        tags={257: (4, [20_000]), 273: (4, [16] * 20_000), 279: (4, [100_000] * 20_000)},
    ),
    "compression, number 34712": tiff(PAGE, tags={259: (3, [34712])}),
    "planarconfig": tiff(VECTORS.reshape(6, 4, 3, 1), tags=description('{"shape": [2, 3, 4, 3], "axes": "ZYXC"}')),
    "more axes": tiff(
        np.moveaxis(SHORTS.reshape(2, 3, 2, 2), 1, 3),
        is_planar=True,
        tags=description('{"shape": [2, 3, 2, 2], "axes": "CZYX"}'),
    ),
    "sparse": tiff(PAGE, deflated=True, tags={273: (4, [0]), 279: (4, [0])}),
    "page 2": tiff([PAGE[0], PAGE[0, :2]]),
    "2 of its 3 pages": tiff(SHORTS[..., None], tags=imagej(images=3)),
    "1 of its 2000000000 pages": tiff(PAGE, tags=ome(('DimensionOrder="XYZCT" SizeZ="2000000000"', ""))),
    "one plane twice": tiff(
        [PAGE[0]] * 3,
        tags=ome(
            ('DimensionOrder="XYZCT" SizeZ="3"', '<TiffData IFD="0"/><TiffData IFD="1"/><TiffData IFD="2" FirstZ="2"/>')
        ),
    ),
    "48000000000": tiff(PAGE, tags=imagej(images=2 * 10**9)),
    "corrupt": tiff(PAGE, tags={259: (3, [8])}),
    "16000000000": npy(SHORTS).replace(b"(2, 3, 4), }         ", b"(2000, 2000, 2000), }"),
    "'<U4'": npy(np.array(["four"])),
    "structured": npy(np.zeros(2, [("x", "f4")])),
    "compressed by gzip": gzip.compress(npy(SHORTS)),
    "ZIP archive": b"PK\3\4" + bytes(26),
    "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(8),
    "JPEG": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
    "DICOM": bytes(128) + b"DICM",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause_in_little_memory(viz, files, cause):
    limit = [] if is_sanitized(viz) or viz.target else ["prlimit", f"--data={100 << 20}"]
    command = [*limit, files.copier(VOLUME).path, "-n", 1, "-a", files.path(BAD_FILES[cause])]
    message = execute(command, files.folder).refusal()
    assert cause in message and message.count("\n") == 1


def test_only_a_tiff_file_loads_libtiff(files):
    for form, expected in [("npy", False), ("tif", True)]:
        run = files.copier(VOLUME).run(a=files.path(MAKERS[form](SHORTS)), environment={"LD_DEBUG": "files"})
        assert ("libtiff" in run.stderr) == expected
