"""What skipping empty space costs where there is none: in noise, with every ray inside the volume from end to end."""

from functools import partial

import nrrd
import numpy as np
from agreement import same_bits
from measure import Words
from report import Report
from shared_workloads import WORKLOADS
from workshop import FOLDER, Benchmark, Workshop, fresh_output, viz_contender

VIEW: Words = ["-eye", 70, 50, 30, "-depth", 92, "-width", 320, "-height", 320]

# Each is a program, the range of its samples, and more arguments. In `solid` every sample is shaded, and rays never get
# opaque. In `speckled` none is, which makes the loop cheap, but each block has a sample that might be.
CASES: dict[str, tuple[str, tuple[int, int], Words]] = {
    "skip-solid": ("dvr", (1200, 2000), ["-density", "0.001"]),
    "skip-speckled": ("dvr", (0, 1200), []),
    "skip-mip": ("mip", (0, 2000), []),
}


def measure(name: str, shop: Workshop, report: Report) -> None:
    program, (low, high), more = CASES[name]
    volume = FOLDER / "skipping-input.nrrd"
    placing = ("space dimension: 3", "space origin: (-128,-128,-128)", "space directions: (1,0,0) (0,1,0) (0,0,1)")
    nrrd.write(volume, np.random.default_rng(0).integers(low, high, [256] * 3, np.int16), *placing)
    builds = {"skipping": (), "plain": ("--skip-pass=skip",)}
    outputs = [fresh_output(label) for label in builds]
    executables = [shop.compile_viz(WORKLOADS[program].source, *flags, suffix=label) for label, flags in builds.items()]
    skipping, plain = timings = shop.race(
        [
            viz_contender(executable, ["-vol", volume, *VIEW, *more], 1, output, label)
            for executable, output, label in zip(executables, outputs, builds, strict=True)
        ]
    )
    report.timings(timings)
    report.figure("CPU time over that with no skipping", skipping.cpu / plain.cpu, at_most=1.05)
    report.check("bits with and without skipping", same_bits(*outputs))


def benchmarks() -> dict[str, Benchmark]:
    return {name: partial(measure, name) for name in CASES} if WORKLOADS else {}
