"""Fields by their definition, in NumPy. The kernels come from their own formulas, not from tables of coefficients."""

import functools
import itertools
import math

import numpy as np
from numpy.polynomial import Polynomial


@functools.cache
def bspline_piece(degree, piece):
    """The centred B-spline on [piece, piece + 1], as a sum of truncated powers."""
    half = (degree + 1) // 2
    terms = [
        (-1) ** k * math.comb(degree + 1, k) * Polynomial([half - k, 1]) ** degree for k in range(piece + half + 1)
    ]
    return sum(terms) / math.factorial(degree)


@functools.cache
def catmull_rom_piece(piece):
    """The cubic that is 1 at 0 and 0 at the other integers, with central differences for slopes."""
    t = Polynomial([-piece, 1])
    slopes = {-1: 0.5, 1: -0.5}
    return (
        int(piece == 0) * (2 * t**3 - 3 * t**2 + 1)
        + int(piece == -1) * (3 * t**2 - 2 * t**3)
        + slopes.get(piece, 0) * (t**3 - 2 * t**2 + t)
        + slopes.get(piece + 1, 0) * (t**3 - t**2)
    )


# Each kernel's support, and its polynomial on [piece, piece + 1].
KERNELS = {
    "tent": (1, lambda piece: bspline_piece(1, piece)),
    "ctmr": (2, catmull_rom_piece),
    "bspln3": (2, lambda piece: bspline_piece(3, piece)),
    "bspln5": (3, lambda piece: bspline_piece(5, piece)),
}

PAD_MODES = {"clamp": "edge", "wrap": "wrap", "mirror": "symmetric", "reflect": "reflect"}


def bordered(size, border, indices):
    margin = int(np.abs(indices).max()) + 1
    return np.pad(np.arange(size), margin, PAD_MODES[border])[indices + margin]


def convolve(samples, kernel, index, orders, border="clamp"):
    """A derivative in index space, at the rows of `index`. Both it and `orders` have x first."""
    support, piece_of = KERNELS[kernel]
    whole = np.floor(index).astype(int)
    taps = np.arange(1 - support, support + 1)
    # Each point's block of samples, z first, is contracted with its weights along one axis after another.
    places, weights = [], []
    for axis, order in reversed(list(enumerate(orders))):
        at = bordered(samples.shape[len(places)], border, whole[:, axis, None] + taps)
        places.append(np.expand_dims(at, [1 + other for other in range(len(orders)) if other != len(places)]))
        weights.append([piece_of(-int(tap)).deriv(order)(index[:, axis] - whole[:, axis] - tap) for tap in taps])
    block = samples[tuple(places)].astype(float)
    for weight in weights:
        block = np.einsum("tp,pt...->p...", weight, block)
    return block


def jet(samples, kernel, origin, directions, points, order, border="clamp"):
    """All derivatives of one order in world space, with their indices last, flattened for each point."""
    to_index = np.linalg.inv(np.transpose(directions))
    index, dimension = (points - origin) @ to_index.T, len(origin)
    total = 0
    for axes in itertools.product(range(dimension), repeat=order):
        part = convolve(samples, kernel, index, [axes.count(axis) for axis in range(dimension)], border)
        for axis in axes:
            part = np.multiply.outer(part, to_index[axis])
        total = total + part
    return total.reshape(len(points), -1)
