"""Times `vizc view` while a headless Chromium drags the volume-rendering example. docs/viewer.md has the method."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))

from support import read_nrrd, write_nrrd  # noqa: E402
from viewing import Browser, Viewer  # noqa: E402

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
    """The phantom, resampled to a cube of samples that it fills."""
    scan = folder / "phantom.nrrd"
    command = [vizc, "run", ROOT / "examples/phantom.viz", "-resolution", str(2 * VOLUME_SIDE), "-o", scan]
    subprocess.run(command, check=True)
    samples = read_nrrd(scan)
    picks = [np.linspace(0, size - 1, VOLUME_SIDE).round().astype(int) for size in samples.shape]
    steps = np.array(samples.shape[::-1]) * [1, 1, 1.1] / VOLUME_SIDE
    write_nrrd(folder / "cube.nrrd", np.ascontiguousarray(samples[np.ix_(*picks)]), directions=np.diag(steps))
    return folder / "cube.nrrd"


def spread(numbers: list[float], unit: str) -> str:
    return f"{statistics.median(numbers):.1f} {unit} ({min(numbers):.1f} to {max(numbers):.1f})"


def added_milliseconds(frames: list[Any]) -> str:
    added = sorted(frame["end"] - frame["start"] - 1000 * frame["runSeconds"] for frame in frames)
    return f"{statistics.median(added):.1f} ms (95% within {added[int(0.95 * len(added))]:.1f})"


def report(drags: list[Any], wholes: list[Any]) -> None:
    drafts = [[frame for frame in drag["frames"] if frame["end"] <= drag["release"]] for drag in drags]
    rates = [1000 * len(frames) / (drag["release"] - drag["start"]) for frames, drag in zip(drafts, drags, strict=True)]
    every_draft = [frame for frames in drafts for frame in frames]
    assert all(drag["frames"][-1]["side"] == PICTURE_SIDE for drag in drags)
    rows = {
        "Frames a second while dragging": spread(rates, "a second"),
        "Side of a draft": f"{statistics.median(frame['side'] for frame in every_draft):.0f} pixels",
        "From letting go to the whole picture": spread([d["frames"][-1]["end"] - d["release"] for d in drags], "ms"),
        "The program's time for a whole picture": spread([1000 * frame["runSeconds"] for frame in wholes], "ms"),
        "Added by the viewer to a draft": added_milliseconds(every_draft),
        "Added by the viewer to a whole picture": added_milliseconds(wholes),
    }
    print("| Measure | Median |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vizc", type=Path, default=ROOT / "build/bin/vizc")
    parser.add_argument("--runs", type=int, default=5, help="how many drags")
    parser.add_argument("--seconds", type=float, default=4, help="of each drag")
    options = parser.parse_args()
    vizc = options.vizc.resolve()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arguments = [ROOT / "examples/volume-render.viz", "-volume", make_volume(vizc, folder)]
        sides = ["-width", PICTURE_SIDE, "-height", PICTURE_SIDE]
        with Viewer(vizc, folder, [*arguments, *sides], {}) as viewer, Browser(folder) as browser:
            browser.resize(1100, 800)
            browser.open(viewer.url)
            drags = [browser.driver.execute_async_script(DRAG, options.seconds) for _ in range(options.runs)]
            report(drags, browser.driver.execute_async_script(RETYPE, 4 * options.runs))


if __name__ == "__main__":
    main()
