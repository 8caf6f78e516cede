"""The stencil jobs in Halide, scheduled by hand. Each is compiled for one size, and given its result's memory."""

import importlib
import itertools
import math
from collections.abc import Callable
from typing import Any

from nrrd import Reals

hl: Any = importlib.import_module("halide")
Func = Any
Expr = Any

HEAT_STEPS = 10
LANES = hl.get_jit_target_from_environment().natural_vector_size(hl.Float(32))
x, y, z, band = (hl.Var(name) for name in ("x", "y", "z", "band"))


class Stencil:
    """A pipeline's input, for a cube of samples."""

    def __init__(self, volume: Reals) -> None:
        self.side = len(volume)
        self.input = hl.ImageParam(hl.Float(32), 3)
        self.fix_layout(self.input)

    def fix_layout(self, buffer: Any) -> None:
        for axis in range(3):
            buffer.dim(axis).set_bounds(0, self.side).set_stride(self.side**axis)

    def inside(self, index: Expr) -> Expr:
        return hl.clamp(hl.likely(index), 0, self.side - 1)

    def padded(self) -> Func:
        return define(self.input[self.inside(x), hl.clamp(y, 0, self.side - 1), hl.clamp(z, 0, self.side - 1)])

    def compile(self, result: Func) -> Callable[[Reals, Reals], Reals]:
        """Threads take bands of rows and move along z, so that the planes in use stay in the cache."""
        result.split(y, band, y, min(32, self.side // 2)).reorder(x, y, z, band).vectorize(x, LANES).parallel(band)
        self.fix_layout(result.output_buffer())
        call = result.compile_to_callable([self.input])

        def run(source: Reals, target: Reals) -> Reals:
            call(hl.Buffer(source), hl.Buffer(target))
            return target

        return run

    def compile_sliding(self, result: Func, padded: Func) -> Callable[[Reals, Reals], Reals]:
        """Each plane of a band is padded once, into a ring of planes, so that no tap needs a test."""
        padded.store_at(result, band).compute_at(result, z).vectorize(x, LANES, hl.TailStrategy.RoundUp)
        return self.compile(result)


def define(value: Expr) -> Func:
    function = hl.Func()
    function[x, y, z] = value
    return function


def heat(volume: Reals) -> Callable[[], Reals]:
    stencil = Stencil(volume)
    u = stencil.padded()
    around = u[x - 1, y, z] + u[x + 1, y, z] + u[x, y - 1, z] + u[x, y + 1, z] + u[x, y, z - 1] + u[x, y, z + 1]
    step = stencil.compile(define(hl.f32(0.25) * u[x, y, z] + hl.f32(0.125) * around))
    buffers = [volume.copy(), volume.copy()]

    def run() -> Reals:
        current = volume
        for i in range(HEAT_STEPS):
            current = step(current, buffers[i % 2])
        return current

    return run


def gaussian(volume: Reals) -> Callable[[], Reals]:
    bell = [math.exp(-k * k / 8) for k in range(7)]
    weights = [hl.f32(height / (2 * sum(bell) - 1)) for height in bell]

    def blur(tap: Callable[[int], Expr]) -> Func:
        return define(sum((weights[k] * (tap(-k) + tap(k)) for k in range(1, 7)), weights[0] * tap(0)))

    stencil = Stencil(volume)
    u = stencil.padded()
    along_y = blur(lambda k: u[x, y + k, z])
    along_z = blur(lambda k: along_y[x, y, z + k])
    row = define(along_z[stencil.inside(x), y, z])
    result = blur(lambda k: row[x + k, y, z])
    # The ring's planes are padded so that they do not compete for the same sets of the cache.
    along_y.store_at(result, band).compute_at(result, z).vectorize(x, LANES).align_storage(x, 17 * LANES)
    along_z.compute_at(result, y).vectorize(x, LANES)
    row.compute_at(result, y).vectorize(x, LANES, hl.TailStrategy.RoundUp)
    run, target = stencil.compile(result), volume.copy()
    return lambda: run(volume, target)


def bilateral(volume: Reals) -> Callable[[], Reals]:
    stencil = Stencil(volume)
    u, box = stencil.padded(), hl.RDom([(-2, 5)] * 3)
    value = u[x + box.x, y + box.y, z + box.z]
    change, offset = value - u[x, y, z], hl.f32(box.x * box.x + box.y * box.y + box.z * box.z)
    weight = hl.exp(hl.f32(-0.5) * offset - hl.f32(2) * change * change)
    sums = define((hl.f32(0), hl.f32(0)))
    sums[x, y, z] = (sums[x, y, z][0] + weight * value, sums[x, y, z][1] + weight)
    result = define(sums[x, y, z][0] / sums[x, y, z][1])
    sums.compute_at(result, x).vectorize(x).update().vectorize(x).unroll(box.x)
    run, target = stencil.compile_sliding(result, u), volume.copy()
    return lambda: run(volume, target)


def median(volume: Reals) -> Callable[[], Reals]:
    """Forgetful selection: the least and the greatest of the samples in hand make way for the next."""
    stencil = Stencil(volume)
    u = stencil.padded()
    waiting = [u[x + i, y + j, z + k] for k, j, i in itertools.product((-1, 0, 1), repeat=3)]
    held = [waiting.pop() for _ in range(14)]
    while waiting:
        held.append(waiting.pop())
        last = len(held) - 1
        pairs = [(i, last - i) for i in range(len(held) // 2)]
        pairs += [pair for i in range(1, last // 2 + 1) for pair in ((0, i), (last - i, last))]
        for low, high in pairs:
            held[low], held[high] = hl.min(held[low], held[high]), hl.max(held[low], held[high])
        held = held[1:-1]
    run, target = stencil.compile_sliding(define(held[0]), u), volume.copy()
    return lambda: run(volume, target)
