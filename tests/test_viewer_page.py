"""The viewer's page, in a headless Chromium. Each test leaves a screenshot, page.png, in its folder."""

import os
import re

import numpy as np
import pytest

from support import ROOT, execute, read_png, write_nrrd
from viewing import Browser, wait_for

Keys = pytest.importorskip("selenium.webdriver", reason="scripts/test installs it").Keys

SIDE = 96
BALLS = {1: (-0.25, 0, 0.25), 2: (0.2, -0.2, -0.2)}  # centres by value, in lengths of the volume from its middle
RADIUS = 0.15
PICTURE = "#stage .picture"


@pytest.fixture(scope="module")
def browser(view, tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def start(view, browser, tmp_path):
    """Views a file or a source, and opens its page."""
    viewers = []

    def start(source, *arguments):
        if isinstance(source, str):
            (tmp_path / "prog.viz").write_text(source)
        viewers.append(view(tmp_path, "prog.viz" if isinstance(source, str) else source, *arguments))
        browser.open(viewers[-1].url)
        return viewers[-1]

    yield start
    with viewers[0]:
        browser.driver.save_screenshot(str(tmp_path / "page.png"))
        browser.driver.get("about:blank")
    assert browser.faults() == []


def field(name, kind="text"):
    return f'[data-input="{name}"] input[type="{kind}"]'


def covered(picture):
    return np.abs(picture.astype(int) - picture[0, 0]).max(axis=2) > 12


def centroid(mask):
    """To the right of the middle and above it."""
    y, x = np.argwhere(mask).mean(axis=0) - (np.array(mask.shape) - 1) / 2
    return x, -y


def start_renderer(start, folder, *, knots, colours):
    """The example, on two balls of different values, from a distance at which it shows one length of the volume."""
    places = (np.stack(np.indices((40, 40, 40))[::-1], axis=-1) - 19.5) / 40
    volume = sum(
        value * np.clip(0.5 + 20 * (RADIUS - np.linalg.norm(places - centre, axis=-1)), 0, 1)
        for value, centre in BALLS.items()
    )
    write_nrrd(folder / "two balls.nrrd", volume.astype(np.float32))
    padding = 12 - len(knots)
    transfer = ["-knots", *knots, *[knots[-1]] * padding, "-colours", *np.ravel(colours + [colours[-1]] * padding)]
    camera = ["-eye", 0, -1, 0, "-at", 0, 0, 0, "-width", SIDE, "-height", SIDE]
    return start(ROOT / "examples/volume-render.viz", "-volume", "two balls.nrrd", *camera, *transfer)


def test_dragging_orbits_and_the_wheel_zooms(start, browser, tmp_path):
    start_renderer(start, tmp_path, knots=[0, 1.2, 1.2], colours=[[1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 1, 1]])
    x, y, z = SIDE * np.array(BALLS[2])
    first = browser.picture()
    assert centroid(covered(first)) == pytest.approx((x, z), abs=0.5)

    # The picture's height is half a turn.
    height = browser.find(PICTURE).rect["height"]
    browser.script(
        """window.widths = [];
        document.addEventListener("frame", () => widths.push(document.querySelector(arguments[0]).width));""",
        PICTURE,
    )
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    browser.mouse("Pressed", *browser.place(PICTURE), button="left", buttons=1)
    browser.mouse("Moved", *browser.place(PICTURE, 0.5 + 1 / 6), button="left", buttons=1)
    browser.settle()
    widths = browser.script("return widths")
    assert widths[0] < SIDE == widths[-1], "a draft comes first, and the whole picture when the pointer rests"
    browser.mouse("Released", *browser.place(PICTURE, 0.5 + 1 / 6), button="left")
    x, y = x * cos - y * sin, x * sin + y * cos
    assert centroid(covered(browser.picture())) == pytest.approx((x, z), abs=0.5)
    browser.drag(browser.place(PICTURE), 0, height / 6)
    y, z = y * cos - z * sin, y * sin + z * cos
    assert centroid(covered(browser.picture())) == pytest.approx((x, z), abs=0.5)

    browser.drag(browser.place(PICTURE), -height * x / SIDE, height * z / SIDE, shift=True)
    area = covered(browser.picture()).sum()
    assert centroid(covered(browser.picture())) == pytest.approx((0, 0), abs=0.5)
    browser.wheel(PICTURE, -np.log(2) / 0.0012)
    assert covered(browser.picture()).sum() == pytest.approx(4 * area, rel=0.03)

    browser.press("#stage", Keys.HOME)
    assert (browser.picture() == first).all()
    browser.press("#stage", "-")
    assert centroid(covered(browser.picture())) == pytest.approx(np.array(centroid(covered(first))) / 1.2, abs=0.5)
    browser.press("#stage", Keys.ARROW_RIGHT)
    assert float(browser.text(field("eye"))) == pytest.approx(-1.2 * np.sin(np.pi * 24 / height), abs=0.002)


def test_editing_the_transfer_function(start, browser, tmp_path):
    start_renderer(start, tmp_path, knots=[0, 0.5, 0.5, 2], colours=[[1, 0, 0, a] for a in (0, 0, 1, 1)])

    def balls():
        """The colour in the middle of each, or None where there is none."""
        picture = browser.picture()
        places = [(int(SIDE * (0.5 - z)), int(SIDE * (0.5 + x))) for x, _, z in BALLS.values()]
        return ["rgb"[picture[place].argmax()] if covered(picture)[place] else None for place in places]

    def point(number):
        return f'.plot button[aria-label^="Point {number}:"]'

    assert balls() == ["r", "r"]
    bars = browser.script("""
        const canvas = document.querySelector(".plot canvas");
        const column = (x) => canvas.getContext("2d").getImageData(x, 0, 1, canvas.height).data;
        const painted = (x) => column(x).filter((byte, i) => i % 4 == 3 && byte).length / canvas.height;
        return [painted(1), painted(0.15 * canvas.width)];
    """)
    assert bars[0] > 0.9 and bars[1] < 0.5, "most samples are 0"

    # The plot spans the values 0 to 2, and the point pushes the one above it along.
    width = browser.find(".plot").rect["width"]
    browser.drag(browser.place(point(2)), width / 2, 0)
    assert float(browser.text("#transfer .value")) == pytest.approx(1.5, abs=0.01)
    assert balls() == [None, "r"]
    browser.press(point(3), Keys.SHIFT, *[Keys.ARROW_LEFT] * 20)
    assert float(browser.text("#transfer .value")) == pytest.approx(0.5, abs=0.01)
    assert balls() == ["r", "r"]

    # The top right point turns green, and then a new one, at the value 1, keeps the first ball red.
    browser.click(point(4))
    browser.script("""
        const picker = document.querySelector("#transfer [type=color]");
        picker.value = "#00ff00";
        for (const kind of ["input", "change"]) picker.dispatchEvent(new Event(kind));""")
    browser.enter("#transfer .value", "0.6")
    assert balls() == ["g", "g"]
    browser.drag(browser.place(".plot", 0.9, 0.5), 0, 0, moves=0)
    assert browser.find(point(5)).get_attribute("aria-label") == "Point 5: value 1.8, opacity 0.25"
    browser.press(point(5), Keys.DELETE)
    browser.enter("#transfer .opacity", "0")
    browser.press(point(3), Keys.DELETE)
    assert balls() == [None, None]
    browser.click('[aria-label="Reset the transfer function"]')
    assert balls() == ["r", "r"]


def test_the_saved_picture_is_what_the_command_line_makes(start, browser, viz, tmp_path):
    start_renderer(start, tmp_path, knots=["nan"], colours=[["nan"] * 4])
    assert browser.find('.plot button[aria-label^="Point 4:"]'), "the editor starts from the program's choice"
    before = browser.picture()
    browser.drag(browser.place(PICTURE), 70, 30)
    browser.drag(browser.place('.plot button[aria-label^="Point 3:"]'), 10, -25)
    browser.enter(field("shadows"), "0.3")
    assert (browser.picture() != before).any()
    browser.click("#save")
    saved = browser.downloads / "volume-render.png"
    wait_for(lambda: saved.exists() and b"IEND" in saved.read_bytes()[-12:])
    assert (read_png(saved)[..., :3] == browser.picture()).all()

    browser.click("#show-command")
    environment = {"PATH": f"{viz.path.parent}:{os.environ['PATH']}", "VIZC_CACHE": tmp_path / "cache"}
    execute(["sh", "-c", browser.text("#command-text")], tmp_path, environment=environment).succeeded()
    assert (read_png(tmp_path / "volume-render.png") == browser.picture()).all()


def test_the_manuals_renderer_works_with_diderots_names(start, browser, tmp_path):
    source = re.search(r"```viz\n(.*?)```", (ROOT / "docs/viewer.md").read_text("utf-8"), re.S)[1]
    for names in "eye camEye", "at camAt", "up camUp", "fov camFOV", "width iresU", "height iresV":
        source = re.sub(rf"\b{names.split()[0]}\b", names.split()[1], source)
    write_nrrd(tmp_path / "block.nrrd", np.full((3, 3, 3), 1200, np.int16), origin=[0, -1, -1], directions=np.eye(3))
    start(source, "-volume", "block.nrrd", "-camEye", 0, -40, 0, "-iresU", SIDE, "-iresV", SIDE)
    assert browser.find('.plot button[aria-label^="Point 4:"]')

    # The block's middle lies 1 to the right of where the camera looks, until half a turn takes it to the left.
    offset = SIDE / 2 / (40 * np.tan(np.pi / 12))
    assert centroid(covered(browser.picture())) == pytest.approx((offset, 0), abs=0.5)
    browser.wheel(PICTURE, -np.log(2) / 0.0012)
    assert browser.text(field("camEye")) == "0"
    assert np.tan(np.radians(float(browser.text(field("camFOV"))) / 2)) == pytest.approx(np.tan(np.pi / 12) / 2, 0.01)
    browser.drag(browser.place(PICTURE, 0.01), browser.find(PICTURE).rect["height"], 0)
    assert centroid(covered(browser.picture())) == pytest.approx((-2 * offset, 0), abs=0.7)


MARKUP = "<img src=x onerror=document.title=1> & 'more'"
FLAG = f"""
input real level ("{MARKUP}, from 0 to 1") = 0.2;
input int bar = 2;
input bool inverted = false;
input vec3 colour = [0, 0, 1];
input string title = "plain";
output image(2)[3] picture;
main {{
    print(title, " ", 8 / bar);
    picture = [ colour if x < bar else (1 - level if inverted else level) * [1, 1, 1] | y in 0..3, x in 0..9 ];
}}
"""


def test_each_kind_of_input_has_a_control(start, browser):
    start(FLAG)

    def assert_flag(bar, colour, level):
        row = [colour] * bar + [[level] * 3] * (10 - bar)
        assert np.abs(browser.picture() - 255 * np.array([row] * 4)).max() <= 0.501

    assert_flag(2, [0, 0, 1], 0.2)
    browser.drag(browser.place(field("level", "range"), 0.2), 500, 0)
    assert browser.text(field("level")) == "1"
    assert_flag(2, [0, 0, 1], 1)
    browser.press(field("level", "range"), *[Keys.ARROW_LEFT] * 20)
    browser.press(field("bar", "range"), Keys.ARROW_RIGHT)
    assert_flag(3, [0, 0, 1], 0.9)
    browser.press(field("inverted", "checkbox"), Keys.SPACE)
    browser.enter(field("colour"), "0.4")
    browser.press(field("bar"), Keys.ARROW_UP)
    assert_flag(4, [0.4, 0, 1], 0.1)
    assert browser.text(field("colour", "color")) == "#6600ff"

    browser.enter(field("bar"), "4.5")
    assert browser.find(field("bar")).get_attribute("aria-invalid") == "true"
    assert_flag(4, [0.4, 0, 1], 0.1)

    browser.enter(field("title"), MARKUP)
    assert browser.text("#printed-text") == f"{MARKUP} 2"
    assert browser.text('[data-input="level"] .description').startswith(MARKUP)
    assert browser.script("return document.images.length") == 0
    browser.click("#show-command")
    words = execute(["sh", "-c", "printf '%s\\n' " + browser.text("#command-text")], ROOT).stdout.splitlines()
    assert words[words.index("-title") + 1] == MARKUP

    browser.driver.refresh()
    browser.settle()
    assert_flag(4, [0.4, 0, 1], 0.1)
    browser.click("#reset-all")
    assert_flag(2, [0, 0, 1], 0.2)


def test_errors_show_beside_the_last_good_picture(start, browser, tmp_path):
    viewer, source = start(FLAG), tmp_path / "prog.viz"
    browser.enter(field("level"), "0.6")
    good = browser.picture()
    assert good[0, -1].tolist() == [153] * 3

    browser.enter(field("bar"), "0")
    assert browser.text("#problem-text").startswith("prog.viz:9: ") and "zero" in browser.text("#problem-text")
    assert (browser.picture() == good).all()
    browser.enter(field("bar"), "2")
    assert browser.text("#problem-text") == ""

    viewer.edit(source, FLAG.replace("8 / bar", "<b>bold</b>"))
    wait_for(lambda: "prog.viz:9:23: error:" in browser.text("#problem-text"))
    assert "<b>bold</b>" in browser.text("#problem-text")
    assert (browser.picture() == good).all()
    browser.driver.save_screenshot(str(tmp_path / "broken.png"))

    viewer.edit(source, "input real green = 0.5;" + FLAG.replace("[1, 1, 1]", "[1, green, 0]"))
    wait_for(lambda: browser.picture()[0, -1].tolist() in ([153, 76, 0], [153, 77, 0]))
    browser.settle()
    assert (browser.text("#problem-text"), browser.text(field("level"))) == ("", "0.6")
    assert browser.text(field("green")) == "0.5"


def test_a_narrow_screen_and_the_keyboard_reach_every_control(start, browser, tmp_path):
    browser.resize(360, 700)
    try:
        start_renderer(start, tmp_path, knots=["nan"], colours=[["nan"] * 4])
        browser.driver.save_screenshot(str(tmp_path / "narrow.png"))
        assert browser.script("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        count = browser.script("""
            window.unreached = new Set([...document.querySelectorAll("button, input, select, #stage")]
                .filter((control) => control.checkVisibility() && !control.disabled));
            addEventListener("focusin", ({target}) => unreached.delete(target));
            return unreached.size;""")
        assert count > 30
        browser.driver.find_element("tag name", "body").send_keys(Keys.TAB * count)
        assert browser.script("return [...unreached].map((control) => control.outerHTML)") == []
        assert browser.script("return document.querySelector('#stage').getBoundingClientRect().top") >= 0
        unnamed = """return [...document.querySelectorAll("button, input, select")]
            .filter((control) => !(control.textContent || control.ariaLabel || control.labels.length)).length"""
        assert browser.script(unnamed) == 0
    finally:
        browser.resize(1100, 760)


def spots(picture):
    """The bright part of a shape, without its box."""
    return picture.max(axis=2) > 110


def test_particles_step_play_and_pause(start, browser):
    start("""
        input int last = 8;
        strand Bead(int id) {
            output vec2 pos = [id, id % 2];
            int age = 0;
            update {
                if (id == 0) pos += [0, 0.125];
                age += 1;
                if (age == last) stabilize;
            }
        }
        create_collection { Bead(id) | id in 0..2 }
    """)
    assert browser.text("#step-count") == "step 8, the last · 0 active · 3 stable"

    def climb():
        """How far the left bead has come from the right one's height to the middle one's."""
        y, x = np.nonzero(spots(browser.picture()))
        left, middle, right = (y[(x - x.min()) * 3 // (np.ptp(x) + 1) == third].mean() for third in range(3))
        return (right - left) / (right - middle)

    assert climb() == pytest.approx(1, abs=0.01)
    browser.click("#restart")
    assert climb() == pytest.approx(0, abs=0.01)
    browser.press("#step", Keys.ENTER, Keys.ENTER, Keys.ENTER)
    assert browser.text("#step-count") == "step 3 · 3 active · 0 stable"
    assert climb() == pytest.approx(3 / 8, abs=0.01)
    browser.click("#back")
    assert climb() == pytest.approx(2 / 8, abs=0.01)
    browser.click("#play")
    assert climb() == pytest.approx(1, abs=0.01)

    # These beads never stop.
    browser.click("#restart")
    browser.enter(field("last"), "-1")
    browser.find("#play").click()
    wait_for(lambda: int(browser.text("#step-count").split()[1]) > 9)
    browser.click("#play")
    step = int(browser.text("#step-count").split()[1])
    browser.press("#look", "a table")
    assert browser.text("tbody tr td:last-child") == f"{step / 8:g}"
    browser.find("#end").click()
    wait_for(browser.find("#stop").is_displayed)
    browser.click("#stop")
    browser.click("#restart")
    assert browser.text("tbody tr td:last-child") == "0"


def test_a_volume_has_slices_with_a_window_and_a_level(start, browser):
    start("""
        auto values = [ x + 10 * y + 100 * z | z in 0..4, y in 0..7, x in 0..9 ];
        output image(3)[] ramp = placed(values, [5, 0, 0], [1, 1, 2]);
    """)
    z, y, x = np.indices((5, 8, 10))
    ramp = x + 10 * y + 100 * z

    def assert_shows(plane, level, window):
        assert np.abs(browser.picture()[..., 0] - 255 * np.clip(0.5 + (plane - level) / window, 0, 1)).max() <= 0.501

    assert_shows(ramp[2], 479 / 2, 479)
    browser.enter("#look-options .level", "330")
    browser.enter("#look-options .width", "50")
    browser.wheel(PICTURE, -100)
    assert_shows(ramp[3], 330, 50)
    browser.mouse("Moved", *browser.place(PICTURE, 0.25, 0.8))
    assert browser.text("#readout") == "[2, 6, 3] = 362  at (7, 6, 6)"
    browser.drag(browser.place(PICTURE), 200 * np.log(2), 0)
    assert_shows(ramp[3], 330, float(browser.text("#look-options .width")))
    assert float(browser.text("#look-options .width")) == pytest.approx(100, abs=1)

    browser.press("#stage", Keys.HOME)
    browser.press("#look-options select", "x")
    browser.press("#stage", Keys.PAGE_DOWN)
    assert_shows(ramp[::-1, :, 4], 479 / 2, 479)
    box = browser.find(PICTURE).rect
    assert box["width"] / box["height"] == pytest.approx(8 / 10, rel=0.01)


def test_a_mesh_is_orbited_and_coloured(start, browser):
    start("""
        mesh square = make_mesh({[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]}, QUAD, {0, 1, 2, 3});
        output mesh sheet = with_point_field(square, "pressure", {101325.0, 101325.0, 101326.0, 101326.0});
        output mesh cross = make_mesh({[-1, 0, 0], [1, 0, 0], [0, 0, -1], [0, 0, 1]}, LINE, {0, 1, 2, 3});
    """)
    picture = browser.picture()
    rows = np.nonzero(covered(picture)[:, picture.shape[1] // 2])[0]
    (red, green, blue), bottom = picture[rows[3], picture.shape[1] // 2], picture[rows[-4], picture.shape[1] // 2]
    assert min(red, green) > 2 * int(blue) and bottom[1] < min(
        bottom[0], bottom[2]
    ), "viridis runs from purple to yellow"

    # Seen from a distance d, a square of side 1 that is turned by t has the area d² cos t / (d² - sin² t / 4)².
    browser.press("#look-options select", "plain")
    area = spots(browser.picture()).sum()
    browser.drag(browser.place(PICTURE), min(browser.picture().shape[:2]) / 4, 0)
    d = np.sqrt(0.5) / np.sin(np.pi / 12)
    assert spots(browser.picture()).sum() / area == pytest.approx(np.sqrt(0.5) / (1 - 1 / (8 * d * d)) ** 2, rel=0.01)

    browser.click("#outputs button:last-child")
    red, _, blue = np.moveaxis(browser.picture().astype(int), 2, 0)
    (red_height, red_width), (blue_height, blue_width) = (
        np.ptp(np.argwhere(more > less + 60), axis=0) for more, less in ((red, blue), (blue, red))
    )
    assert red_height < 3 < 100 < red_width and blue_width < 3 < 100 < blue_height, "x is red, and z blue"
