"""Times `vizc view` while a headless Chromium drags the volume-rendering example. docs/viewer.md has the method."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from measure import execute
from report import Report
from workshop import PROGRAMS, ROOT

sys.path.append(str(ROOT / "tests"))

from viewing import Browser, Viewer

DRAG_SECONDS = 4
VOLUME_SIDE = 256
PICTURE_SIDE = 512

# The page moves its own pointer once for each frame of the screen, since a driver's messages would take a core's time.
DRAG = """
const [seconds, done] = arguments;
const stage = document.querySelector("#stage"), box = stage.getBoundingClientRect();
const frames = [];
const note = ({detail}) => frames.push({...detail, side: stage.querySelector(".picture").width});
const send = (kind, time) => stage.dispatchEvent(new PointerEvent(kind, {
    pointerId: 1, buttons: 1, clientX: box.x + 0.25 * time, clientY: box.y + 60 * Math.sin(time / 500)}));
const start = performance.now();
document.addEventListener("frame", note);
send("pointerdown", 0);
const move = () => {
    const time = performance.now() - start;
    send("pointermove", time);
    if (time < 1000 * seconds) return requestAnimationFrame(move);
    const release = performance.now();
    send("pointerup", time);
    document.addEventListener("frame", function refined({detail}) {
        if (detail.isDraft) return;
        document.removeEventListener("frame", note);
        document.removeEventListener("frame", refined);
        done({frames, start, release});
    });
};
move();
"""

# Each whole picture is asked for by typing a new value, once the one before has been drawn.
RETYPE = """
const [count, done] = arguments;
const field = document.querySelector('[data-input="shadows"] [type="text"]'), frames = [];
const type = () => {
    field.value = 0.5 + frames.length / 1000;
    field.dispatchEvent(new Event("change"));
};
document.addEventListener("frame", function note({detail}) {
    if (frames.push(detail) < count) return setTimeout(type, 50);
    document.removeEventListener("frame", note);
    done(frames);
});
type();
"""


def make_volume(vizc: Path, folder: Path) -> Path:
    execute([vizc, "run", ROOT / "examples/phantom.viz", "-resolution", 2 * VOLUME_SIDE, "-o", "scan.nrrd"], folder)
    execute([vizc, "run", PROGRAMS / "cube.viz", "-scan", "scan.nrrd", "-side", VOLUME_SIDE], folder)
    return folder / "cube.nrrd"


def report_overhead(report: Report, what: str, frames: list[Any]) -> None:
    added = [frame["end"] - frame["start"] - 1000 * frame["runSeconds"] for frame in frames]
    report.figure(f"added by the viewer to {what}", median(added), " ms", at_most=15)
    report.figure("    for 9 in 10, at most", quantiles(added, n=10)[-1], " ms")


def report_frames(report: Report, drags: list[Any], wholes: list[Any]) -> None:
    drafts = [[frame for frame in drag["frames"] if frame["end"] <= drag["release"]] for drag in drags]
    rates = [1000 * len(frames) / (drag["release"] - drag["start"]) for frames, drag in zip(drafts, drags, strict=True)]
    every_draft = [frame for frames in drafts for frame in frames]
    lasts = [drag["frames"][-1] for drag in drags]
    waits = [last["end"] - drag["release"] for last, drag in zip(lasts, drags, strict=True)]
    report.figure("frames a second, in the slowest drag", min(rates), "", at_least=20)
    report.figure("side of a draft", median(frame["side"] for frame in every_draft), " px")
    report.figure("side of the picture after a drag", min(last["side"] for last in lasts), " px", at_least=PICTURE_SIDE)
    report.figure("from letting go to that picture", median(waits), " ms")
    report.figure("the program's time for such a picture", median(1000 * f["runSeconds"] for f in wholes), " ms")
    report_overhead(report, "a draft", every_draft)
    report_overhead(report, "a whole picture", wholes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vizc", type=Path, default=ROOT / "build/bin/vizc", help="the compiler to measure")
    parser.add_argument("--runs", type=int, default=5, choices=range(1, 100), metavar="N", help="how many drags")
    options = parser.parse_args()
    vizc = options.vizc.resolve()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    report = Report(options.runs)
    report.begin("viewer: times here are medians")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arguments = [ROOT / "examples/volume-render.viz", "-volume", make_volume(vizc, folder)]
        sides = ["-width", PICTURE_SIDE, "-height", PICTURE_SIDE]
        with Viewer(vizc, folder, [*arguments, *sides], {}) as viewer, Browser(folder) as browser:
            browser.resize(1100, 800)
            browser.open(viewer.url)
            drags = [browser.driver.execute_async_script(DRAG, DRAG_SECONDS) for _ in range(options.runs)]
            report_frames(report, drags, browser.driver.execute_async_script(RETYPE, 6 * options.runs))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
