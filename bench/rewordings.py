"""Jobs that differ from a plain one only in border, type or index, and so should take about as long."""

import nrrd
import numpy as np
from report import Report
from workshop import FOLDER, Benchmark, Workshop, fresh_output, viz_contender

STEPS = """input image(3)[] data;
output image(3)[] result;
main {{
    int n = size(data)[0];
    result = data;
    foreach (step in 1..100) {{
        auto u = {image};
        result = [ u[x, y - 1, z] + u[x, y, z + 1] + u[{left}, y, z] - 2 * u[{right}, y, z]
                 | z in 0..n - 1, y in 0..n - 1, x in 0..n - 1 ];
    }}
}}"""
PROJECTIONS = """input image(3)[] data;
output image(2)[] result;
main {{
    int n = size(data)[0];
    result = [ 0 | j in 0..0, i in 0..0 ];
    foreach (step in 1..10) result = [ max{{ step * data[{index}] | k in 0..n - 1 }} | j in 0..n - 1, i in 0..n - 1 ];
}}"""


def steps(image: str = "result", left: str = "x - 1", right: str = "x + 1") -> str:
    return STEPS.format(image=image, left=left, right=right)


# By the side of their cube. The first is the plain one, and a number is the most multiples of its time.
FAMILIES: dict[int, dict[str, tuple[str, float | None]]] = {
    100: {
        "clamp": (steps(), None),
        "wrap": (steps("wrap(result)"), 1.5),
        "mirror": (steps("mirror(result)"), 1.5),
        "pad": (steps("pad(result, 0)"), 1.5),
        "shorts": (steps("result.as(int16)"), None),
        "remainders": (steps(left="(x + n - 1) % n", right="(x + 1) % n"), None),
    },
    256: {
        "along y": (PROJECTIONS.format(index="i, k, j"), None),
        "along z": (PROJECTIONS.format(index="i, j, k"), 1.5),
    },
}


def measure(shop: Workshop, report: Report) -> None:
    volume, source = FOLDER / "rewordings-input.nrrd", FOLDER / "rewording.viz"
    for side, family in FAMILIES.items():
        nrrd.write(volume, np.zeros([side] * 3, np.float32))
        contenders = []
        for label, (text, _) in family.items():
            source.write_text(text, "utf-8")
            executable = shop.compile_viz(source, suffix=label.replace(" ", "-"))
            contenders.append(viz_contender(executable, ["-data", volume], 1, fresh_output("rewording"), label))
        plain, *others = timings = shop.race(contenders)
        report.timings(timings)
        for other in others:
            label = other.contender.label
            report.figure(f"{label}: time over the plain one's", other.steps / plain.steps, at_most=family[label][1])


def benchmarks() -> dict[str, Benchmark]:
    return {"rewordings": measure}
