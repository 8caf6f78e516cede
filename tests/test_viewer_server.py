"""The viewer's server and its engine, through HTTP."""

import os
import signal
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support import execute, nrrd_header, write_nrrd
from viewing import wait_for

GUARDED = """
input image(2)[] scan;
input string log = "log.txt";
input real gain = 1;
input int turns = 0;
output image(2)[] scaled;
main {
    if (turns != 0) save(turns, log);
    int n = 0;
    while (n != turns) n = (n + 1) % 1000;
    scaled = [ gain * scan[p] + n | p in voxels(scan) ];
}
"""
SCAN = np.arange(12, dtype=np.int16).reshape(3, 4)


def samples(viewer, output="scaled", **request):
    answer = viewer.ask("show", look={"output": output, "kind": "samples"}, **request)
    return answer["blocks"]["samples"].reshape(answer["grid"]["height"], -1).tolist()


def table(viewer, output, **request):
    return viewer.ask("show", look={"output": output, "kind": "table"}, **request)["table"]["rows"]


@pytest.fixture(scope="module")
def guarded(view, module_viz):
    write_nrrd(module_viz.folder / "scan.nrrd", SCAN)
    with view(module_viz.folder, module_viz.write(GUARDED), "-scan", "scan.nrrd", "-gain", 2) as viewer:
        yield viewer


@pytest.fixture
def viewer(guarded):
    """Whatever a test does, the server must then still work."""
    yield guarded
    assert samples(guarded) == (2 * SCAN).tolist()


def test_it_listens_on_loopback_only(viewer):
    tables = [Path("/proc/net") / name for name in ("tcp", "tcp6")]
    rows = [line.split() for path in tables if path.exists() for line in path.read_text().splitlines()]
    listening = [row[1] for row in rows if row[1].endswith(f":{viewer.port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{viewer.port:04X}"]


@pytest.mark.parametrize("name", ["", "main.js", "state", "show", "describe", "cancel"])
def test_a_request_needs_the_token_and_the_viewers_own_host_and_origin(viewer, name):
    body = b"{}" if name in ("show", "describe", "cancel") else None
    token, own = viewer.base.strip("/"), f"127.0.0.1:{viewer.port}"
    assert len(token) == 32
    wrong = token[:-1] + ("0" if token[-1] != "0" else "1")
    for path in f"/{name}", f"//{name}", f"/{wrong}/{name}", f"/{token[:-1]}/{name}", f"/{name}?{token}":
        assert viewer.request(path, body)[0] == 403
    for host in "example.com", f"example.com:{viewer.port}", "localhost.example.com", "127.0.0.1:1@example.com", "":
        assert viewer.request(viewer.base + name, body, Host=host)[0] == 403
    for origin in "http://example.com", "null", "http://127.0.0.1:1", f"https://{own}", f"http://{own}.example.com":
        assert viewer.request(viewer.base + name, body, Origin=origin)[0] == 403
    assert viewer.request(viewer.base + name, body, Origin=f"http://{own}")[0] == 200
    # The near end of a tunnel.
    assert viewer.request(viewer.base + name, body, Host="localhost:9000", Origin="http://localhost:9000")[0] == 200


def test_it_serves_no_file_but_the_pages(viewer, module_viz):
    source = module_viz.folder / "prog.viz"
    for name in (
        "prog.viz",
        "scan.nrrd",
        source,
        "../viz/prelude.viz",
        "..%2fviz%2fprelude.viz",
        "%2e%2e/viz/prelude.viz",
    ):
        assert viewer.request(f"{viewer.base}{name}")[0] in (403, 404)
    for name in "./main.js", "main.js/", "main.js.", f"../..{source}":
        assert viewer.request(viewer.base + name)[0] in (403, 404)
    for method in "PUT", "DELETE", "OPTIONS", "PROPFIND", "POST":
        assert viewer.request(viewer.base + "main.js", b"", method)[0] == 405
    assert viewer.request(viewer.base + "show")[0] == 405
    assert viewer.request(viewer.base[:-1])[0] == 307


def test_the_page_may_load_nothing_from_elsewhere(viewer):
    connection = viewer.connect()
    connection.request("GET", viewer.base)
    assert connection.getresponse().getheader("Content-Security-Policy").startswith("default-src 'self';")
    connection.close()


def test_a_body_must_be_small_and_give_its_length(viewer):
    assert viewer.request(viewer.base + "show", b"{}".ljust(2**20))[0] == 200
    for length in 2**20 + 1, 2**40:
        assert viewer.request(viewer.base + "show", b"", **{"Content-Length": str(length)})[0] == 413
    assert viewer.request(viewer.base + "show", b"", **{"Transfer-Encoding": "chunked"})[0] == 411


@pytest.mark.parametrize("name", ["scan", "log", "scaled", "o", "-output", "GAIN"])
def test_the_page_sets_no_path(viewer, name):
    assert viewer.post("show", settings={name: ["other.nrrd"]})[0] == 403


def test_a_bad_request_gets_a_message(viewer):
    for body in b"", b"{", b"[]", b"[" * 100_000, b'{"settings": 1}', b'{"look": {"output": "no"}}', b"\0\xff":
        assert viewer.request(viewer.base + "show", body)[0] == 400
    for words in [], ["1", "2"], [1], "1", None:
        assert viewer.post("show", settings={"gain": words})[0] == 400
    assert viewer.post("show", settings={"gain": ["x"]}) == (422, b"gain (real): 'x' is not a number")
    assert viewer.post("show", look={"output": "scaled", "kind": "shape"})[0] == 422
    look = {"output": "scaled", "kind": "samples", "axis": 1e300, "index": -5, "component": 99}
    assert viewer.ask("show", look=look, steps=-1)["blocks"]["samples"].tolist() == (2 * SCAN).ravel().tolist()


def run_forever(viewer, pool):
    """Starts a run that never ends, and gives its future once it is under way."""
    mark = viewer.log.with_name("log.txt")
    mark.unlink(missing_ok=True)
    future = pool.submit(viewer.post, "show", settings={"turns": ["-1"]})
    wait_for(mark.exists)
    return future


def test_a_newer_request_cancels_the_running_one(viewer):
    with ThreadPoolExecutor() as pool:
        endless = run_forever(viewer, pool)
        assert samples(viewer, settings={"gain": ["3"]}) == (3 * SCAN).tolist()
        assert endless.result()[0] == 409
        endless = run_forever(viewer, pool)
        assert viewer.post("cancel")[0] == 200
        assert endless.result()[0] == 409
        statuses = set(pool.map(lambda gain: viewer.post("show", settings={"gain": [str(gain)]})[0], range(40)))
        assert {200} <= statuses <= {200, 409}


def test_a_dropped_connection_does_not_stop_the_server(viewer):
    body = '{"settings": {"turns": ["-1"]}}'
    head = f"POST {viewer.base}show HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    page = f"GET {viewer.base}main.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
    for text in "", "\1\2 nonsense\r\n\r\n", head[:20], head, head + body[:5], page * 20, head + body:
        for resets in 0, 1:
            with socket.create_connection(("127.0.0.1", viewer.port)) as connection:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
                connection.sendall(text.encode())
    # The abandoned request may yet arrive, and cancel one of these.
    wait_for(lambda: all(viewer.post("show")[0] == 200 for _ in range(20)))


def is_engine(process):
    try:
        return b"\0--engine\0" in Path(f"/proc/{process}/cmdline").read_bytes()
    except OSError:
        return False


def engines_of(viewer):
    """The server's other children are compilers, which come and go."""
    lists = Path(f"/proc/{viewer.process.pid}/task").glob("*/children")
    return {int(word) for path in lists for word in path.read_text().split() if is_engine(word)}


def test_a_crash_costs_one_picture(viewer):
    with ThreadPoolExecutor() as pool:
        endless = run_forever(viewer, pool)
        (engine,) = engines_of(viewer)
        os.kill(engine, signal.SIGKILL)
        assert endless.result() == (422, b"the program's process ended: Killed")


KEEPER = """
import "factor";
struct Row { string name; int count; }
input image(2)[] scan;
input Row[] rows;
input mesh sheet;
real[] offsets = load_sequence("offsets.txt");
output image(2)[] scaled = [ FACTOR * scan[p] + offsets[1] | p in voxels(scan) ];
output Row[] copied = rows;
output mesh same = sheet;
"""


def test_saving_recompiles_and_loaded_data_stays_loaded(view, tmp_path):
    files = {
        "rows.csv": "name,count\nfirst,1\nsecond,2\n",
        "offsets.txt": "0\n100\n",
        "sheet.obj": "v 0 0 0\nv 2 0 0\nv 0 4 0\nf 1 2 3\n",
    }
    for name, text in (files | {"prog.viz": KEEPER}).items():
        (tmp_path / name).write_text(text)
    write_nrrd(tmp_path / "scan.nrrd", SCAN, encoding="gzip")
    with view(tmp_path, "prog.viz", "-scan", "scan.nrrd", "-rows", "rows.csv", "-sheet", "sheet.obj") as viewer:
        assert "factor" in viewer.state()["errors"]
        assert viewer.post("show")[0] == 422
        assert viewer.edit(tmp_path / "factor.viz", "const int FACTOR = 2;")["errors"] == ""
        assert samples(viewer) == (2 * SCAN + 100).tolist()

        for name in [*files, "scan.nrrd"]:
            (tmp_path / name).unlink()
        assert viewer.edit(tmp_path / "factor.viz", "const int FACTOR = ;")["errors"].count("factor.viz:1:") == 1
        assert samples(viewer) == (2 * SCAN + 100).tolist()
        assert viewer.edit(tmp_path / "factor.viz", "const int FACTOR = 3;")["errors"] == ""
        assert samples(viewer) == (3 * SCAN + 100).tolist()
        assert table(viewer, "copied") == [["first", "1"], ["second", "2"]]
        assert viewer.ask("show", look={"output": "same", "kind": "shape"})["shape"]["extent"] == [2, 4, 0]

        write_nrrd(tmp_path / "scan.nrrd", -SCAN)
        assert samples(viewer) == (100 - 3 * SCAN).tolist()
        (engine,) = engines_of(viewer)
    assert not Path(f"/proc/{engine}").exists()


def test_a_detached_data_file_is_read_again_once_it_has_changed(view, viz):
    (viz.folder / "scan.nhdr").write_bytes(nrrd_header(SCAN, data_file="scan.raw"))
    SCAN.tofile(viz.folder / "scan.raw")
    (-SCAN).tofile(viz.folder / "new.raw")
    with view(viz.folder, viz.write(GUARDED), "-scan", "scan.nhdr") as viewer:
        assert samples(viewer) == SCAN.tolist()
        (viz.folder / "new.raw").replace(viz.folder / "scan.raw")
        assert samples(viewer) == (-SCAN).tolist()


SHAPES = """
input image(3)[] scan;
input real guess = nan;
vec3[] corners = { [x, y, z] | z in 0..2, y in 0..1, x in 0..1 };
output mesh block = mesh(scan);
output mesh bricks = with_cell_field(make_mesh(corners, HEXAHEDRON, {0, 1, 3, 2, 4, 5, 7, 6, 4, 5, 7, 6, 8, 9, 11, 10}),
                                     "number", {10, 20});
output mesh odds = make_mesh(corners, {TETRA, WEDGE, PYRAMID, POLYLINE, VERTEX}, {0, 4, 10, 15, 18, 19},
                             {0, 1, 2, 4, 4, 5, 6, 8, 9, 10, 0, 1, 3, 2, 7, 0, 4, 8, 11});
output vec3[] far = {[1e7, 0, 0], [nan, 0, 0], [1e7 + 1, 0, 0]};
output real[] weights = {5, 6, 7};
output image(2)[2] flow = [ [3 * x, 4 * x] | y in 0..0, x in 0..9999 ];
output int[] counted = 1..450;
initialize { if (isnan(guess)) guess = 0.25; }
"""


def test_what_each_kind_of_output_shows(view, viz):
    scan = np.concatenate([np.zeros(40), np.arange(20)]).astype(np.uint8).reshape(3, 4, 5)
    write_nrrd(viz.folder / "scan.nrrd", scan)
    with view(viz.folder, "--double", viz.write(SHAPES), "-scan", "scan.nrrd") as viewer:

        def shape(output):
            answer = viewer.ask("show", look={"output": output, "kind": "shape"})
            blocks = answer["blocks"]
            corners = blocks["positions"].reshape(-1, 3)[blocks["triangles"].reshape(-1, 3)]
            sides = corners[:, 1:] - corners[:, :1]
            return answer, blocks, np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2

        assert shape("block")[2].sum() == 2 * (4 * 3 + 4 * 2 + 3 * 2)
        _, blocks, areas = shape("bricks")
        numbers = blocks["values"][blocks["triangles"][::3]]
        assert (areas[numbers == 10].sum(), areas[numbers == 20].sum(), len(areas)) == (5, 5, 20)
        _, blocks, areas = shape("odds")
        assert areas.sum() == pytest.approx((3 + 3**0.5) / 2 + (3 + 2**0.5) + (2 + 2**0.5))
        assert (len(blocks["lines"]), len(blocks["points"])) == (4, 1)
        answer, blocks, _ = shape("far")
        assert (answer["shape"]["centre"][0], blocks["positions"][::3].tolist()) == (1e7 + 0.5, [-0.5, 0.5])
        assert (answer["shape"]["colourings"], blocks["values"].tolist()) == (["weights"], [5, 7])

        assert samples(viewer, "flow") == [list(range(0, 50_000, 15))]
        last_page = viewer.ask("show", look={"output": "counted", "kind": "table", "first": 9999})["table"]
        assert last_page["rows"] == [[str(n)] for n in range(401, 451)]
        answer = viewer.ask("show", wantsHistogram=True)
        assert answer["histogram"] == {"range": [-0.5, 19.5], "counts": np.bincount(scan.ravel()).tolist()}
        assert answer["values"] == {"guess": ["0.25"]}
        assert viewer.state()["command"] == ["vizc", "run", "--double", "prog.viz"]


WALKERS = """
input real pace = 1;
strand Walker(int id) {
    vec2 pos = [id, 0];
    output vec2[] path = {};
    output int met = 0;
    update {
        met = length(sphere(1.5));
        path = path @ pos;
        pos += [0, pace];
        print(id);
    }
}
create_collection { Walker(id) | id in 0..2 }
"""


@pytest.mark.parametrize("target", ["parallel", "mock-device"])
def test_strands_go_to_any_step_within_the_limit(view, viz, target):
    with view(viz.folder, f"--target={target}", viz.write(WALKERS), "-l", 5) as viewer:
        for steps, pace, reached in (0, 1, 0), (2, 1, 2), (3, 1, 3), (1, 1, 1), (1, 2, 1), (9, 2, 5), (4, 2, 4):
            rows = table(viewer, "pos", steps=steps, settings={"pace": [str(pace)]})
            assert rows == [[str(x), str(reached * pace)] for x in range(3)]
        answer = viewer.ask("show", look={"output": "path", "kind": "shape"})
        assert (answer["steps"], answer["hasEnded"], answer["printed"]) == (5, True, "012" * 5)
        assert len(answer["blocks"]["lines"]) == 3 * 4 * 2
        assert answer["blocks"]["values"].tolist() == [1] * 8 + [2] * 8 + [1] * 8


def test_a_bad_command_line_ends_with_a_message(viewer, module_viz):
    def refusal(*arguments):
        return module_viz.command("view", *arguments).refusal()

    assert "cannot read missing.viz" in refusal("missing.viz")
    assert "-scan (image(2)[]) must be given" in refusal("prog.viz")
    assert "cannot read missing.nrrd" in refusal("prog.viz", "-scan", "missing.nrrd")
    assert "--port takes a number" in refusal("--port=65536", "prog.viz")
    assert "may be in use" in refusal("--port", viewer.port, "prog.viz", "-scan", "scan.nrrd")
    assert "-gain real" in module_viz.command("view", "prog.viz", "--help").succeeded().stdout


def test_an_ordinary_program_does_not_link_the_server(view, viz):
    libraries = execute(["ldd", viz.compile("main { }").path, viz.path], viz.folder).succeeded().stdout
    assert "libc.so" in libraries and "civetweb" not in libraries and "cjson" not in libraries
