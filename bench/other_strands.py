"""The programs in strands/, which have no tuned twin. Each is timed beside itself with one lane and no skipping."""

from functools import partial
from pathlib import Path

import nrrd
import numpy as np
from agreement import close_number, same_bits
from limits import file_bytes, shares_of_limits
from measure import Words, execute
from report import Report
from shared_workloads import WORKLOADS, make_command
from standings import Standing
from workshop import FOLDER, ROOT, Benchmark, Workshop, fresh_output, viz_contender

ARGUMENTS: dict[str, Words] = {
    "shadows": ["-vol", "ct.nrrd"],
    "colours": ["-vol", "ct.nrrd", "-table", "colours.nrrd"],
    "anisotropy": ["-tensors", "tensors.nrrd"],
    "flowmap": ["-flow", "flow.nrrd"],
    "paths": ["-vol", "tubes.nrrd", "-seeds", "seeds.nrrd"],
    "fluid": ["-seeds", "seeds.nrrd"],
    "occlusion": ["-vol", "ct.nrrd"],
    "vessels": ["-vol", "tubes.nrrd"],
    "sheet": ["-vol", "tubes.nrrd", "-seeds", "seeds.nrrd"],
    "panorama": ["-vol", "ct.nrrd"],
    "photons": ["-vol", "ct.nrrd"],
    "texture": ["-vol", "ct.nrrd"],
}
MEAN_TOLERANCE = 1e-4


def write_colours() -> None:
    values = 10 * np.arange(256)
    colours = [np.interp(values, (1200, 2200), ends) for ends in ((0.9, 1), (0.2, 0.95), (0.2, 0.8))]
    table = np.stack([*colours, np.interp(values, (1200, 1500, 2200), (0, 0.05, 0.4))], axis=1).astype(np.float32)
    nrrd.write(FOLDER / "colours.nrrd", table, "space dimension: 1", "space origin: (0)", "space directions: none (10)")


def mean_size(output: Path) -> float:
    return float(np.nanmean(np.abs(nrrd.read(output)), dtype=float))


def measure(name: str, shop: Workshop, report: Report) -> None:
    execute(make_command("ct.nrrd"), FOLDER)
    write_colours()
    source, arguments = ROOT / f"bench/strands/{name}.viz", ARGUMENTS[name]
    executable = shop.compile_viz(source)
    plain_executable = shop.compile_viz(source, "--lanes=1", "--skip-pass=skip", suffix="plain")
    serial, parallel, plain_output = (fresh_output(f"{name}-{part}") for part in ("1", "2", "plain"))
    one, two, plain = timings = shop.race(
        [
            viz_contender(executable, arguments, 1, serial),
            viz_contender(executable, arguments, 2, parallel),
            viz_contender(plain_executable, arguments, 1, plain_output, "Viz, one lane"),
        ]
    )
    report.timings(timings)
    report.figure("speed-up over one lane", plain.cpu / one.cpu)
    report.figure("speed-up on 2 threads, steps alone", one.steps / two.steps)
    shares = shares_of_limits(shop, source, arguments, file_bytes(*arguments, serial), one.cpu)
    report.stand(Standing("Other strands", name, one.cpu, one.peak_bytes, "one lane", [plain.cpu / one.cpu], shares))
    report.check(
        "result against one lane's", close_number("mean", mean_size(serial), mean_size(plain_output), MEAN_TOLERANCE)
    )
    report.check("bits on 1 and 2 threads", same_bits(serial, parallel))


def benchmarks() -> dict[str, Benchmark]:
    return {name: partial(measure, name) for name in ARGUMENTS} if WORKLOADS else {}
